package snapshot

import (
	"math/bits"
	"unsafe"

	"github.com/sightline/sightline/internal/dense"
)

// HistoryTicks is how far back changes are known tick by tick. An older baseline costs more bits and more time.
const HistoryTicks = 16

// Stirred is the slots whose public columns changed over some ticks. The sets of the newest tick span every slot
// that there was at its commit.
type Stirred struct {
	// Placed changed in the position, Rest in more than the fields of the position, and Any in either.
	Placed, Rest, Any dense.Bits
	// Travels is by slot, and is 0 for all but the Placed.
	Travels []Travel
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

// stamps are the low bits of ticks, apart from the Nodes and narrow, to stay in the cache.
type stamps struct {
	stopped uint32 // the last move before a tick without one, so that a steady mover costs nothing
	rest    uint32 // the last change of anything else that is public
}

// Recent returns what changed in one of the last HistoryTicks ticks.
func (s *Snapshot) Recent(tick uint64) *Stirred { return &s.history[tick%HistoryTicks] }

// travelsOf returns those of a page, four to a word.
func (s *Stirred) travelsOf(page int) *[pageSlots / 4]uint64 {
	return (*[pageSlots / 4]uint64)(unsafe.Pointer(&s.Travels[page*pageSlots]))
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
	dense.Reach(&s.Travels, uint32(pages*pageSlots-1))
}

func (s *Stirred) restart(pages int) {
	if s.Count > 0 {
		for page, placed := range s.Placed {
			if placed != 0 {
				s.Placed[page], *s.travelsOf(page) = 0, [pageSlots / 4]uint64{}
			}
		}
		clear(s.Rest)
		s.Count = 0
	}
	s.fit(pages)
}

// beginTick starts the history of a tick. A cluster's node that has fallen behind skips some, in which nothing changed.
func (s *Snapshot) beginTick(tick uint64) {
	if tick > s.Tick+1 {
		s.stampStopped(s.Tick, nil)
	}
	for begun := tick - min(tick-s.Tick, HistoryTicks) + 1; begun <= tick; begun++ {
		s.Recent(begun).restart(len(s.kinOf))
	}
	s.Tick = tick
}

func (s *Snapshot) endTick() {
	s.Recent(s.Tick).sumUp()
	s.stampStopped(s.Tick-1, s.Recent(s.Tick).Placed)
}

func (s *Snapshot) stampStopped(tick uint64, goneOn dense.Bits) {
	if s.Recent(tick).Count == 0 {
		return
	}
	for page, placed := range s.Recent(tick).Placed {
		for bit := range dense.Ones(placed &^ dense.At(goneOn, uint32(page))) {
			s.stamps[page*pageSlots+bit].stopped = uint32(tick)
		}
	}
}

func (s *Snapshot) notePlaced(slot Slot) { s.Recent(s.Tick).Placed[slot/64] |= 1 << (slot % 64) }

// noteRest leaves the newborn out of the history, since no receiver has a baseline from before a birth.
func (s *Snapshot) noteRest(column int, slot Slot) {
	if stamp := &s.stamps[slot].rest; *stamp != uint32(s.Tick) || !s.Nodes[slot].Newborn {
		s.RestChanges = append(s.RestChanges, RestChange{slot, uint32(column), *stamp})
		*stamp = uint32(s.Tick)
		s.Recent(s.Tick).Rest[slot/64] |= 1 << (slot % 64)
	}
}
