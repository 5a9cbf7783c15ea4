package replication

import (
	"github.com/sightline/sightline/internal/cache"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/snapshot"
	"github.com/sightline/sightline/internal/wire"
)

// This file gives the same bits as writeUpdate, but puts the common updates together in a register: a move of a position
// that is only its axes, one other difference that Prepare has encoded, or both.

// compose fills list with the records of slots, and with 0 for those that did not change.
func (c *records) compose(s *System, window *snapshot.Stirred, slots []slot) {
	c.others = dense.Spare(c.others[:0], len(slots))
	far := s.Snap.Large()
	if far && len(slots) < window.Count {
		cache.FetchEach(window.Travels, slots)
		cache.FetchEach(s.Snap.Lows, slots)
	}
	m := moveBatch{
		shapesByAxes[s.Snap.Schema.Axes], dense.Uncheck(window.Rest), dense.Uncheck(window.Travels), dense.Uncheck(s.Snap.Lows),
		dense.Uncheck(c.list), dense.Uncheck(c.others),
	}
	others := c.others[:shapeMoves(&m, slots)]
	for i := 0; i < len(others) && far; i++ {
		cache.Fetch(&s.lastRest[slots[others[i]]])
	}
	rare := others[:0]
	for _, i := range others {
		if c.list[i] = s.composeOne(window, slots[i], c.base); c.list[i] == 0 {
			if rare = append(rare, i); far {
				cache.Fetch(&c.bySlot[slots[i]])
				s.Snap.FetchForUpdate(slots[i])
			}
		}
	}
	for _, i := range rare {
		c.list[i] = c.share(s.Snap, slots[i], s.shortMove(window, slots[i]))
	}
}

// shortMove returns 0 unless a slot has moved, and not far.
func (s *System) shortMove(window *snapshot.Stirred, at slot) record {
	if !window.Placed.Has(at) || window.Travels[at] >= shortTravels {
		return 0
	}
	return shapesByAxes[s.Snap.Schema.Axes].record(window.Travels[at], s.Snap.Lows[at])
}

// composeOne returns 0 for an update that is none of the common ones. window is what changed since base.
func (s *System) composeOne(window *snapshot.Stirred, at slot, base uint64) record {
	move := s.shortMove(window, at)
	if move == 0 && window.Placed.Has(at) {
		return 0
	}
	if !window.Rest.Has(at) {
		return move
	}
	rest := s.lastRest[at]
	if rest.record == 0 || s.Snap.IsAfter(rest.previous, base) {
		return 0
	}
	// The first bit is 0, for no plain move. So is the position's index, and the last bit, for no further column.
	bits, length := rest.record.bits()<<1, rest.record.length()+2
	if move != 0 {
		indexWidth := wire.WidthFor(len(s.Snap.Schema.Public) + 1)
		bits, length = (move.bits()-1|(bits|1)<<move.length())<<indexWidth, length+indexWidth+move.length()
	}
	if length > wire.MaxPut {
		return 0
	}
	return newRecord(bits, length)
}
