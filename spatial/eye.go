package spatial

import "slices"

// Eye remembers the blocks around one viewer, so that the R-tree is asked only now and then.
// The zero value is ready for use.
type Eye struct {
	near   []nearBlock
	space  *space
	anchor Point
	reach  float64
}

type nearBlock struct{ number, version uint32 }

// eyeMargin is how much farther than needed an eye gathers blocks, as a share of its reach.
const eyeMargin = 1.0 / 8

func (e *Eye) covers(ix *Index, layer Layer, at Point, radius float64) bool {
	if e.space == nil || e.space.layer != layer || e.reach != radius+e.space.largestSize {
		return false
	}
	if slack := 0.9 * eyeMargin * e.reach; !(at.GroundDistanceSquared(e.anchor) <= slack*slack) {
		return false
	}
	return ix.unchanged(e.near)
}

func (ix *Index) unchanged(blocks []nearBlock) bool {
	for _, near := range blocks {
		if ix.blocks[near.number].version != near.version {
			return false
		}
	}
	return true
}

func (e *Eye) gather(ix *Index, layer Layer, at Point, radius float64, scratch []nearBlock) []nearBlock {
	e.space, e.near, scratch = ix.spaces[layer], e.near[:0], scratch[:0]
	if e.space == nil {
		return scratch
	}
	e.anchor, e.reach = at, radius+e.space.largestSize
	wide := e.reach * (1 + eyeMargin)
	e.space.search(boxAround(at, wide), func(b *block) bool {
		nearX, _ := b.bounds.spanFrom(0, at.X)
		nearY, _ := b.bounds.spanFrom(1, at.Y)
		if sumOfSquares(nearX, nearY) <= wide*wide {
			scratch = append(scratch, nearBlock{b.number, b.version})
		}
		return true
	})
	e.near = append(roomy(e.near, len(scratch)), scratch...)
	return scratch
}

// roomy empties a slice and makes room for count elements, with enough to spare that it seldom grows again.
func roomy[T any](slice []T, count int) []T {
	if cap(slice) < count {
		return slices.Grow(slice[:0], 2*count+8)
	}
	return slice[:0]
}
