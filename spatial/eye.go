package spatial

import (
	"slices"

	"github.com/sightline/sightline/internal/dense"
)

// Eye remembers the blocks around one viewer, so that the R-tree is asked only now and then.
// The zero value is ready for use.
type Eye struct {
	near          []nearBlock // by number
	space         *space
	anchor        Point
	radius, reach float64
}

// A nearBlock is, from its highest bits: a block's number, whether the edge of an eye's circle may cross it, and its version.
type nearBlock uint64

const onRim nearBlock = 1 << 32

func (ix *Index) near(number uint32) nearBlock {
	return nearBlock(number)<<33 | nearBlock(ix.blocks[number].version)
}

func (n nearBlock) number() uint32 { return uint32(n >> 33) }

func (ix *Index) unchanged(blocks []nearBlock) bool {
	var differ uint32
	for _, near := range blocks {
		differ |= ix.blocks[near.number()].version ^ uint32(near)
	}
	return differ == 0
}

// eyeMargin is how far an eye may go before it gathers again, as a share of its reach.
const eyeMargin = 1.0 / 8

func (e *Eye) covers(ix *Index, layer Layer, at Point, radius float64) bool {
	if e.space == nil || e.space.layer != layer || e.radius != radius || e.reach != radius+e.space.largestSize {
		return false
	}
	const forRounding = 0.99
	slack := forRounding * eyeMargin * e.reach
	return at.GroundDistanceSquared(e.anchor) <= slack*slack && ix.unchanged(e.near)
}

func (e *Eye) gather(ix *Index, layer Layer, at Point, radius float64, scratch []nearBlock) []nearBlock {
	e.space, e.near, scratch = ix.spaces[layer], e.near[:0], scratch[:0]
	if e.space == nil {
		return scratch
	}
	e.anchor, e.radius, e.reach = at, radius, radius+e.space.largestSize
	wide, narrow := e.reach*(1+eyeMargin), max(0, radius-e.reach*eyeMargin)
	e.space.search(boxAround(at, wide), func(number uint32) bool {
		if near, far := ix.blocks[number].bounds.squaresFrom(at); far < narrow*narrow {
			scratch = append(scratch, ix.near(number))
		} else if near <= wide*wide {
			scratch = append(scratch, ix.near(number)|onRim)
		}
		return true
	})
	slices.Sort(scratch)
	e.near = append(dense.Roomy(e.near, len(scratch)), scratch...)
	return scratch
}
