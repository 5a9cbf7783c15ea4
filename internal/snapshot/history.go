package snapshot

import (
	"math/bits"

	"github.com/sightline/sightline/internal/dense"
)

// HistoryTicks is how far back changes are known tick by tick. An older baseline costs more bits and more time.
const HistoryTicks = 16

// Stirred is the slots whose public columns changed over some ticks. The sets of the newest tick span every slot.
type Stirred struct {
	// Any changed somehow. Rest changed in more than the fields of the position.
	Any, Rest dense.Bits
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
	s.Any, s.Rest = append(s.Any[:0], newer.Any...), append(s.Rest[:0], newer.Rest...)
	for i, word := range older.Any {
		s.Any[i] |= word
		s.Rest[i] |= older.Rest[i]
	}
	s.recount()
}

func (s *Stirred) recount() {
	count := 0
	for _, word := range s.Any {
		count += bits.OnesCount64(word)
	}
	s.Count = count
}

func (s *Stirred) fit(pages int) {
	dense.Reach((*[]uint64)(&s.Any), uint32(pages-1))
	dense.Reach((*[]uint64)(&s.Rest), uint32(pages-1))
}

func (s *Stirred) restart(pages int) {
	if s.Count > 0 {
		clear(s.Any)
		clear(s.Rest)
	}
	s.fit(pages)
}

// notePublic records a change that every holder of the slot is sent alike.
func (s *Snapshot) notePublic(slot Slot) {
	s.PublicChangedAt[slot] = uint32(s.Tick)
	s.Recent(s.Tick).Any[slot/64] |= 1 << (slot % 64)
}

func (s *Snapshot) noteRest(column int, slot Slot) {
	if s.RestChangedAt[slot] != uint32(s.Tick) || !s.Nodes[slot].Newborn {
		s.RestChanges = append(s.RestChanges, RestChange{slot, uint32(column), s.RestChangedAt[slot]})
	}
	s.RestChangedAt[slot] = uint32(s.Tick)
	s.Recent(s.Tick).Rest[slot/64] |= 1 << (slot % 64)
}
