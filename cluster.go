package sightline

import "errors"

// IsGhost reports whether another worker of a cluster simulates e. What this side writes to it is undone: use [Tell].
func (s *Sim) IsGhost(e Entity) bool { return s.side.IsGhost(e) }

var errDistant = errors.New("it is too far away to be a ghost, so the write is dropped: use Tell")
