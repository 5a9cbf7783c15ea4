package spatial

import (
	"math"
	"math/bits"
)

// narrowSurelyGo is Index.narrow until it meets a block with a lane in doubt. It counts the probes before that one.
func narrowSurelyGo(blocks []contents, probes []probe, chosen []uint32, c *circle) (done int) {
	for done, which := range chosen {
		p := &probes[which]
		eights := blocks[p.number].rough[:(bits.Len64(p.lanes)+7)/8]
		inside, least := uint64(0), uint32(math.MaxUint32)
		for i := len(eights) - 1; i >= 0; i-- {
			for lane := 7; lane >= 0; lane-- {
				excess := c.excess(eights[i].x[lane], eights[i].y[lane])
				inside, least = inside<<1|uint64(excess>>31), min(least, excess)
			}
		}
		if least <= c.doubt {
			return done
		}
		p.lanes &= inside
	}
	return len(chosen)
}

// roughBox holds every rough place whose exact one is in the Box that it was rounded from.
type roughBox struct{ minX, minY, maxX, maxY float32 }

func (b *Box) rough() roughBox {
	return roughBox{float32(b.Min[0]), float32(b.Min[1]), float32(b.Max[0]), float32(b.Max[1])}
}

// inBoxGo sets a bit for each lane that is in box.
func inBoxGo(rough *roughLanes, box *roughBox) (mask uint64) {
	for lane := range lanes {
		x, y := rough[lane/8].x[lane%8], rough[lane/8].y[lane%8]
		if box.minX <= x && x <= box.maxX && box.minY <= y && y <= box.maxY {
			mask |= 1 << lane
		}
	}
	return mask
}
