package visibility

import (
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/snapshot"
)

// This file is for replays, whose answers come from a recording. Their System is never committed.

// Seat gives a player a viewer, which others may share.
func (s *System) Seat(p *snapshot.Player, v *Viewer) { *dense.Reach(&s.viewers.byIndex, p.Index) = v }

// Settle makes Gained and Lost part of what the viewer holds.
func (v *Viewer) Settle() {
	for _, at := range v.Lost {
		v.holds.Delete(at)
	}
	for _, at := range v.Gained {
		*v.holds.Put(at) = hold{is: true, was: true}
	}
}

// DroppedMemories reports that DropMemories has ended some since the last commit.
func (v *Viewer) DroppedMemories() bool { return v.memories.dropped }

// Withheld reports a piece that does not go with its root.
func (s *System) Withheld(at slot) bool { return s.misplacements.withheld.Has(at) }
