package replication

import (
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/snapshot"
)

// moveShape is how a position's axes are written at one class of width, with or without the height. Each axis is masked
// where it lies in the Lows, and multiplied into its place in the record, which is then shapeShift too high.
type moveShape struct {
	masks, scales [3]uint64
	// frame is the record without the axes: the bit for a plain move, the class, the height's flag, and the length.
	frame uint64
	_     uint64
}

// moveShapes has the shape for each travel that is not long. That of no travel gives no record.
type moveShapes struct {
	shapes [2 * len(lowWidths)]moveShape
	of     [shortTravels]uint8
}

const (
	shortTravels = 2 * snapshot.LongTravel
	// shapeShift is enough that every axis goes up, and little enough that the longest record still fits.
	shapeShift = 15
)

var shapesByAxes = [...]*moveShapes{2: newMoveShapes(2), 3: newMoveShapes(3)}

func newMoveShapes(axes uint) *moveShapes {
	m := &moveShapes{}
	for travel := snapshot.Travel(1); travel < shortTravels; travel++ {
		class := widthClass(travel.Steps())
		width, head := lowWidths[class], class+2
		ground, start := head+2*width, uint64(1)<<(head-1)-1
		starts, shape := []uint{head, head + width}, moveShape{frame: uint64(newRecord(start, ground+axes-2))}
		if m.of[travel] = uint8(1 + 2*class); travel.Rose() {
			m.of[travel]++
			starts, shape.frame = append(starts, ground+1), uint64(newRecord(start|1<<ground, ground+1+width))
		}
		for axis, at := range starts {
			lowest := uint(axis) * snapshot.LowBits
			shape.masks[axis], shape.scales[axis] = (1<<width-1)<<lowest, 1<<(shapeShift+bitsShift+at-lowest)
		}
		m.shapes[m.of[travel]] = shape
	}
	return m
}

func (m *moveShapes) record(travel snapshot.Travel, lows snapshot.Lows) record {
	s, l := dense.Uncheck(m.shapes[:]).At(uint32(m.of[travel])), uint64(lows)
	return record((l&s.masks[0]*s.scales[0]+l&s.masks[1]*s.scales[1]+l&s.masks[2]*s.scales[2])>>shapeShift + s.frame)
}

// moveBatch is what making the records of many moves reads and writes.
type moveBatch struct {
	shapes  *moveShapes
	rest    dense.Unchecked[uint64]
	travels dense.Unchecked[snapshot.Travel]
	lows    dense.Unchecked[snapshot.Lows]
	list    dense.Unchecked[record]
	others  dense.Unchecked[uint32]
}

// shapeMoves fills list for the slots that changed in nothing but a short move, the most common case of all. It lists
// the places of the others, and counts them.
func shapeMoves(m *moveBatch, slots []slot) (others uint32) {
	for i, at := range slots {
		if *m.rest.At(at / 64)&(1<<(at%64)) == 0 && *m.travels.At(at) < shortTravels {
			*m.list.At(uint32(i)) = m.shapes.record(*m.travels.At(at), *m.lows.At(at))
		} else {
			*m.others.At(others) = uint32(i)
			others++
		}
	}
	return others
}
