package replication

import (
	"github.com/sightline/sightline/internal/cache"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/snapshot"
	"github.com/sightline/sightline/internal/wire"
)

// This file gives the same bits as writeUpdate, but puts the common updates together in a register: a move of a position
// that is only its axes, one other difference that Prepare has encoded, or both.

// moveShape is how the axes are written at one class of width, with or without the height.
type moveShape struct {
	mask, xScale, yScale, heightScale uint64
	// frame is the record without the axes: the bit for a plain move, the class, the height's flag, and the length.
	frame uint64
}

// moveShapes has the shape for each travel that is not long.
type moveShapes struct {
	shapes [2 * (len(lowWidths) - 1)]moveShape
	of     [shortTravels]uint8
}

const shortTravels = 2 * snapshot.LongTravel

var shapesByAxes = [...]*moveShapes{2: newMoveShapes(2), 3: newMoveShapes(3)}

func newMoveShapes(axes uint) *moveShapes {
	m := &moveShapes{}
	for travel := range snapshot.Travel(shortTravels) {
		class := widthClass(travel.Steps())
		width, head := lowWidths[class], class+2
		ground, start := head+2*width, uint64(1)<<(head-1)-1
		shape := moveShape{1<<width - 1, 1 << (bitsShift + head), 1 << (bitsShift + head + width), 0, uint64(newRecord(start, ground+axes-2))}
		if m.of[travel] = uint8(2 * class); travel.Rose() {
			m.of[travel]++
			shape.heightScale, shape.frame = 1<<(bitsShift+ground+1), uint64(newRecord(start|1<<ground, ground+1+width))
		}
		m.shapes[m.of[travel]] = shape
	}
	return m
}

func (m *moveShapes) record(travel snapshot.Travel, lows snapshot.Lows) record {
	s, x := &m.shapes[m.of[travel]%uint8(len(m.shapes))], uint64(lows)
	return record(x&s.mask*s.xScale + x>>snapshot.LowBits&s.mask*s.yScale + x>>(2*snapshot.LowBits)&s.mask*s.heightScale + s.frame)
}

// assemble fills list with the records of slots.
func (c *records) assemble(s *System, window *snapshot.Stirred) {
	c.others = dense.Spare(c.others[:0], len(c.slots))
	others := c.others[:shapesByAxes[s.Snap.Schema.Axes].assembleMoves(c.slots, dense.Uncheck(c.list), dense.Uncheck(c.others),
		dense.Uncheck(window.Rest), dense.Uncheck(window.Travels), dense.Uncheck(s.Snap.Lows))]
	far := len(s.Snap.Nodes) > snapshot.FitsInCache
	for i := 0; i < len(others) && far; i++ {
		cache.Fetch(&s.lastRest[c.slots[others[i]]])
	}
	rare := others[:0]
	for _, i := range others {
		if c.list[i] = s.assembleOne(window, c.slots[i], c.base); c.list[i] == 0 {
			if rare = append(rare, i); far {
				cache.Fetch(&c.bySlot[c.slots[i]])
				s.Snap.FetchForUpdate(c.slots[i])
			}
		}
	}
	for _, i := range rare {
		c.list[i] = c.share(s.Snap, c.slots[i])
	}
}

// assembleMoves takes the most common case of all in a loop without calls. It lists the places of the others, and
// counts them.
func (m *moveShapes) assembleMoves(slots []slot, list dense.Unchecked[record], others dense.Unchecked[uint32],
	rest dense.Unchecked[uint64], travels dense.Unchecked[snapshot.Travel], lows dense.Unchecked[snapshot.Lows],
) (count uint32) {
	for i, at := range slots {
		// Which they are cannot be foreseen, so the others go through the motions as slot 0, which never moves.
		other := uint32(0)
		if *rest.At(at / 64)&(1<<(at%64)) != 0 {
			other = 1
		}
		at &= other - 1
		travel := *travels.At(at)
		if travel >= shortTravels {
			travel, other = 0, 1
		}
		*list.At(uint32(i)), *others.At(count) = m.record(travel, *lows.At(at)), uint32(i)
		count += other
	}
	return count
}

// assembleOne returns 0 for an update that is none of the common ones. window is what changed since base.
func (s *System) assembleOne(window *snapshot.Stirred, at slot, base uint64) record {
	var move record
	if window.Placed.Has(at) {
		if window.Travels[at] >= shortTravels {
			return 0
		}
		move = shapesByAxes[s.Snap.Schema.Axes].record(window.Travels[at], s.Snap.Lows[at])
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
