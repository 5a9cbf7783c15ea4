package spatial

import (
	"math"

	"github.com/sightline/sightline/internal/dense"
)

// ValidRadius reports whether radius is finite and not negative. Any other finds nothing.
func ValidRadius(radius float64) bool { return radius >= 0 && radius <= math.MaxFloat64 }

// Within visits the items whose ground distance from centre is at most radius plus their own size, in no useful
// order, until visit returns false. A centre that is not finite finds nothing.
func (ix *Index) Within(layer Layer, centre Point, radius float64, visit func(id uint32) bool) {
	ix.WithinHinted(new(Hint), layer, centre, radius, visit)
}

func (ix *Index) visitReached(b *block, centre Point, radius float64, visit func(id uint32) bool) bool {
	for lane := range dense.Ones(ix.reached(b, centre, radius)) {
		if !visit(b.id[lane]) {
			return false
		}
	}
	return true
}

// InBox visits the items whose centres are in box, in no useful order, until visit returns false.
func (ix *Index) InBox(layer Layer, box Box, visit func(id uint32) bool) {
	in := ix.spaces[layer]
	if in == nil {
		return
	}
	in.search(box, func(b *block) bool {
		for lane := range dense.Ones(b.live) {
			if box.contains(b.x[lane], b.y[lane]) && !visit(b.id[lane]) {
				return false
			}
		}
		return true
	})
}

// boxAround is a little wide, to hold every point that rounding could bring within reach.
func boxAround(centre Point, reach float64) Box {
	reach = reach*(1+1e-9) + 1e-150
	if math.IsInf(reach*reach, 0) {
		return wholePlane
	}
	return Box{[2]float64{centre.X - reach, centre.Y - reach}, [2]float64{centre.X + reach, centre.Y + reach}}
}

func (ix *Index) reached(b *block, centre Point, radius float64) uint64 {
	return ix.withSized(b, b.within(centre, radius*radius), centre, radius)
}

// withSized adds the discs that reach into a circle to the centres that are in it.
func (ix *Index) withSized(b *block, mask uint64, centre Point, radius float64) uint64 {
	for lane := range dense.Ones(b.sized &^ mask) {
		if reach := radius + ix.sizes[b.id[lane]]; sumOfSquares(b.x[lane]-centre.X, b.y[lane]-centre.Y) <= reach*reach {
			mask |= 1 << lane
		}
	}
	return mask
}
