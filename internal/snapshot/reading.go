package snapshot

import "math"

// This file reads plain components for sending, whether or not they have cells. Each slot must have the column.

// Room holds what is read of a position that has no cell.
type Room struct {
	words     [3]uint64
	changedAt [1]uint64
}

// Words returns a word for each field.
func (s *Snapshot) Words(c *Column, slot Slot, room *Room) []uint64 {
	if !c.cellless {
		words, _ := c.Cell(slot).fields(c.Plan)
		return words
	}
	words := s.AxisWords(slot)
	room.words[0], room.words[1], room.words[2] = words.X, words.Y, words.Height
	return room.words[:s.Schema.Axes]
}

// ChangedAfter reports whether a field did.
func (s *Snapshot) ChangedAfter(c *Column, slot Slot, base uint64) bool {
	if c.cellless {
		return s.placedAfter(slot, base)
	}
	return c.Cell(slot).trail().changedAt > base
}

// Since needs a component that changed after base. travel bounds how far any field now is from any value that it has
// had since then. changedAt is past base for each field after the first Plan.Together that may have changed.
//
// It reads only the ticks after base, so it tells nothing of a time when the receiver could not see the entity.
func (s *Snapshot) Since(c *Column, slot Slot, base uint64, room *Room) (travel uint64, changedAt []uint64) {
	if !c.cellless {
		_, changedAt = c.Cell(slot).fields(c.Plan)
		return c.Cell(slot).trail().travel(base), changedAt
	}
	sum := newTravel(LongTravel, 1)
	if s.Tick-base <= HistoryTicks {
		sum = 0
		for tick := base + 1; tick <= s.Tick; tick++ {
			if then := s.Recent(tick); then.Placed.Has(slot) {
				sum = Travel(addTravels(uint64(sum), uint64(then.Travels[slot])))
			}
		}
	}
	if room.changedAt[0], travel = 0, sum.Steps(); sum.Rose() {
		room.changedAt[0] = s.Tick
	}
	if travel >= LongTravel {
		travel = math.MaxUint64
	}
	return travel, room.changedAt[:]
}

// PublicChangedAfter reports whether any public column of a slot did.
func (s *Snapshot) PublicChangedAfter(slot Slot, base uint64) bool {
	return s.placedAfter(slot, base) || s.RestChangedAfter(slot, base)
}

// RestChangedAfter is PublicChangedAfter for all but the fields of the position.
func (s *Snapshot) RestChangedAfter(slot Slot, base uint64) bool {
	return s.IsAfter(s.stamps[slot].rest, base)
}

func (s *Snapshot) placedAfter(slot Slot, base uint64) bool {
	return s.Recent(s.Tick).Placed.Has(slot) && base < s.Tick || s.IsAfter(s.stamps[slot].stopped, base)
}

// IsAfter reports whether the low bits of a tick lie after base and not after now. Once in 2^32 ticks an old stamp
// does so again, which costs one needless update.
func (s *Snapshot) IsAfter(low uint32, base uint64) bool {
	return uint64(low-uint32(base)-1) < s.Tick-base
}
