package replication

import (
	"github.com/sightline/sightline/internal/cache"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/snapshot"
	"github.com/sightline/sightline/internal/wire"
)

// This file gives the same bits as writeUpdate, but puts the common updates together in a register: a move of a position
// that is only its axes, one other difference that Prepare has encoded, or both.

// moveShape is how two ground axes are written at one class of width, after the bit that announces a plain move.
type moveShape struct {
	mask, xScale, yScale uint64
	// frame is the record without the axes: that bit, the class, and the length, as yet without a height's flag.
	frame uint64
}

var moveShapes = func() (shapes [len(lowWidths) - 1]moveShape) {
	for class := range shapes {
		width, head := lowWidths[class], uint(class)+2
		shapes[class] = moveShape{1<<width - 1, 1 << (bitsShift + head), 1 << (bitsShift + head + width), uint64(newRecord(1<<(head-1)-1, head+2*width))}
	}
	return shapes
}()

var classOfShortTravel = func() (classes [snapshot.LongTravel]uint8) {
	for travel := range classes {
		classes[travel] = uint8(widthClass(uint64(travel)))
	}
	return classes
}()

func (s *moveShape) record(x, y uint64) record {
	return record((x&s.mask*s.xScale + y&s.mask*s.yScale) + s.frame)
}

// assemble fills list with the records of slots.
func (c *records) assemble(s *System, window *snapshot.Stirred) {
	c.others = dense.Spare(c.others[:0], len(c.slots))
	others := c.others[:c.assembleShortMoves(s.Snap, window)]
	for i := 0; i < len(others) && len(s.Snap.Nodes) > snapshot.FitsInCache; i++ {
		at := c.slots[others[i]]
		if cache.Fetch(&s.lastRest[at]); window.Placed.Has(at) {
			s.Snap.Columns[0].FetchCell(at)
		}
	}
	for _, i := range others {
		if c.list[i] = c.assembleOne(s, window, c.slots[i]); c.list[i] == 0 {
			c.list[i] = c.share(s.Snap, c.slots[i])
		}
	}
}

// assembleShortMoves takes the most common case of all in a loop without calls. It lists the places of the others, and
// counts them.
func (c *records) assembleShortMoves(snap *snapshot.Snapshot, window *snapshot.Stirred) (count uint32) {
	glances, rest, list := dense.Uncheck(snap.Glances), dense.Uncheck(window.Rest), dense.Uncheck(c.list)
	base, newest, heightFlag := c.base, c.base == snap.Tick-1, record(snap.Schema.Axes-2)
	for i, at := range c.slots {
		if *rest.At(at / 64)&(1<<(at%64)) == 0 {
			glance, travel := glances.At(at), uint32(0)
			if newest {
				travel = glance.LastStride()
			} else {
				travel = glance.Travel(base)
			}
			if travel < snapshot.LongTravel {
				*list.At(uint32(i)) = moveShapes[classOfShortTravel[travel]&3].record(glance.Ground()) + heightFlag
				continue
			}
		}
		c.others[count] = int32(i)
		count++
	}
	return count
}

// assembleOne returns 0 for an update that is none of the common ones.
func (c *records) assembleOne(s *System, window *snapshot.Stirred, at slot) record {
	var move record
	if window.Placed.Has(at) && s.Snap.Columns[0].HasCell(at) {
		if cell := s.Snap.AxesCells().At(at); cell.ChangedAt > c.base {
			if move = anyMove(cell, c.base, s.Snap.Schema.Axes); move == 0 {
				return 0
			}
		}
	}
	if !window.Rest.Has(at) {
		return move
	}
	rest := s.lastRest[at]
	if rest.record == 0 || isAfter(rest.previous, c.base, s.Snap.Tick) {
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

// anyMove returns 0 for one that goes whole.
func anyMove(cell *snapshot.AxesCell, base uint64, axes int) record {
	class := widthClass(cell.Travel(base))
	if class >= uint(len(moveShapes)) {
		return 0
	}
	move := moveShapes[class].record(cell.X, cell.Y)
	if cell.HeightChangedAt > base {
		move += record((cell.Height&moveShapes[class].mask<<1|1)<<move.length()<<bitsShift) + record(lowWidths[class])
	}
	return move + record(axes-2)
}
