package sightline

import "errors"

// IsGhost reports whether e is a read-only copy of an entity that another worker of a cluster simulates. Writes to a ghost
// are undone, so use [Tell] to change it.
func (s *Sim) IsGhost(e Entity) bool { return s.side.IsGhost(e) }

// isDistant is on the path of every Set, so a game without a cluster does not make the call.
func (s *Sim) isDistant(e Entity) bool { return s.hasBorders && s.side.IsDistant(e) }

var errDistant = errors.New("it is too far away to be a ghost, so the write is dropped: use Tell")
