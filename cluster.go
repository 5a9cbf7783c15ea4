package sightline

import "errors"

// IsGhost reports whether another worker of a cluster simulates e. What this side writes to it is undone: use [Tell].
func (s *Sim) IsGhost(e Entity) bool { return s.borders.IsGhost(e) }

// elsewhere reports an entity that another worker may simulate: a ghost, or one that is too far away to be one.
func (s *Sim) elsewhere(e Entity) bool { return s.borders.IsDistant(e) || s.borders.IsGhost(e) }

var errDistant = errors.New("it is too far away to be a ghost, so the write is dropped: use Tell")
