package sightline

import "errors"

// IsGhost reports whether another worker of a cluster simulates e. What this side writes to it is undone: use [Tell].
func (s *Sim) IsGhost(e Entity) bool { return s.side.IsGhost(e) }

// isDistant is on the path of every Set, so a game without a cluster does not make the call.
func (s *Sim) isDistant(e Entity) bool { return s.hasBorders && s.side.IsDistant(e) }

var errDistant = errors.New("it is too far away to be a ghost, so the write is dropped: use Tell")
