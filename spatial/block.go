package spatial

import "math/bits"

// lanes is how many items a block holds: one for each bit of a mask.
const lanes = 64

// Box is a rectangle on the ground, edges included.
type Box struct{ Min, Max [2]float64 }

func (b *Box) contains(x, y float64) bool {
	return b.Min[0] <= x && x <= b.Max[0] && b.Min[1] <= y && y <= b.Max[1]
}

// spanFrom returns how near to at, and how far from it, the box reaches along one axis. It is written with branches
// because min and max on floats are slow in Go: they must look for NaN.
func (b *Box) spanFrom(axis int, at float64) (near, far float64) {
	near, far = b.Min[axis]-at, b.Max[axis]-at
	if -near > far {
		near, far = -far, -near
	}
	if near < 0 {
		near = 0
	}
	return near, far
}

// A block holds the items inside its bounds as columns, so that one kernel call tests them all.
type block struct {
	bounds   Box
	live     uint64 // the lanes in use
	replaced uint64 // the lanes that were emptied in this step
	sized    uint64 // the lanes whose items have a size
	number   uint32 // unique in the index, and small
	version  uint32 // rises when the bounds change or the block is retired

	x, y  [lanes]float64
	id    [lanes]uint32
	was   [lanes]uint32 // for replaced lanes, the id at the start of the step
	leaf  *node         // nil once retired
	space *space
	_     [48]byte // to a whole number of cache lines
}

func (b *block) count() int { return bits.OnesCount64(b.live) }

// within returns the lanes whose squared distance from at is at most limit.
func (b *block) within(at Point, limit float64) uint64 {
	if mask, sure := b.byBounds(at, limit); sure {
		return mask
	}
	return b.byLanes(at, limit)
}

// byBounds is within for a block that lies wholly inside or outside. Rounding never reverses an order, so it agrees
// with the kernel exactly.
func (b *block) byBounds(at Point, limit float64) (mask uint64, sure bool) {
	nearX, farX := b.bounds.spanFrom(0, at.X)
	nearY, farY := b.bounds.spanFrom(1, at.Y)
	if sumOfSquares(nearX, nearY) > limit || b.live == 0 {
		return 0, true
	}
	return b.live, sumOfSquares(farX, farY) <= limit
}

func (b *block) byLanes(at Point, limit float64) uint64 {
	return b.live & maskWithin(&b.x, &b.y, (bits.Len64(b.live)+7)/8, at.X, at.Y, limit)
}

func (b *block) coordinates(axis int) *[lanes]float64 {
	if axis == 0 {
		return &b.x
	}
	return &b.y
}
