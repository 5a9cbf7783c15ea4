package snapshot

import (
	"math/bits"

	"github.com/sightline/sightline/internal/dense"
)

// HistoryTicks is how far back changes are known tick by tick. An older baseline costs more bits and more time.
const HistoryTicks = 16

// Stirred is the slots whose public columns changed over some ticks. The sets of the newest tick span every slot
// that there was at its commit.
type Stirred struct {
	// Placed changed in the position, Rest in more than the fields of the position, and Any in either.
	Placed, Rest, Any dense.Bits
	// Count is the size of Any.
	Count int
}

// RestChange is a change of a slot's public columns other than a move.
type RestChange struct {
	Slot Slot
	// Column is the index of the one that changed, or 0 if one came or went. Previous holds the low bits of the tick of
	// the change before.
	Column, Previous uint32
}

// Recent returns what changed in one of the last HistoryTicks ticks.
func (s *Snapshot) Recent(tick uint64) *Stirred { return &s.history[tick%HistoryTicks] }

// Union makes s hold both newer and older.
func (s *Stirred) Union(newer, older *Stirred) {
	s.Placed, s.Rest = append(s.Placed[:0], newer.Placed...), append(s.Rest[:0], newer.Rest...)
	for i := 0; i < len(older.Placed) && older.Count > 0; i++ {
		s.Placed[i] |= older.Placed[i]
		s.Rest[i] |= older.Rest[i]
	}
	s.sumUp()
}

func (s *Stirred) sumUp() {
	either, rest, count := dense.Spare(s.Any[:0], len(s.Placed))[:len(s.Placed)], s.Rest[:len(s.Placed)], 0
	for i, placed := range s.Placed {
		either[i] = placed | rest[i]
		count += bits.OnesCount64(either[i])
	}
	s.Any, s.Count = either, count
}

func (s *Stirred) fit(pages int) {
	dense.Reach((*[]uint64)(&s.Placed), uint32(pages-1))
	dense.Reach((*[]uint64)(&s.Rest), uint32(pages-1))
}

func (s *Stirred) restart(pages int) {
	if s.Count > 0 {
		clear(s.Placed)
		clear(s.Rest)
	}
	s.fit(pages)
}

func (s *Snapshot) notePlaced(slot Slot) {
	s.PublicChangedAt[slot] = uint32(s.Tick)
	s.Recent(s.Tick).Placed[slot/64] |= 1 << (slot % 64)
}

func (s *Snapshot) noteRest(column int, slot Slot) {
	if s.RestChangedAt[slot] != uint32(s.Tick) || !s.Nodes[slot].Newborn {
		s.RestChanges = append(s.RestChanges, RestChange{slot, uint32(column), s.RestChangedAt[slot]})
	}
	s.PublicChangedAt[slot], s.RestChangedAt[slot] = uint32(s.Tick), uint32(s.Tick)
	s.Recent(s.Tick).Rest[slot/64] |= 1 << (slot % 64)
}
