package spatial

import (
	"iter"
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

// Hint is the block that held the whole of an earlier query. The zero value is none.
type Hint uint32

// WithinHinted is Within for a query that is repeated at about the same place. While its circle lies in one block, it
// does not search the tree, so its cost does not grow with the index. Any hint gives the right answer.
func (ix *Index) WithinHinted(hint *Hint, layer Layer, centre Point, radius float64, visit func(id uint32) bool) {
	if !centre.Finite() || !ValidRadius(radius) {
		return
	}
	c := newCircle(ground(centre), radius)
	if at := dense.At(ix.sites, uint32(*hint)); at.leaf != nil && at.space.layer == layer &&
		ix.blocks[*hint].bounds.surrounds(boxAround(centre, radius+at.space.largestSize)) {
		ix.visitReached(uint32(*hint), &c, visit)
	} else if in := ix.spaces[layer]; in != nil {
		in.search(boxAround(centre, radius+in.largestSize), func(number uint32) bool {
			*hint = Hint(number)
			return ix.visitReached(number, &c, visit)
		})
	}
}

func (ix *Index) visitReached(number uint32, c *circle, visit func(id uint32) bool) bool {
	for lane := range dense.Ones(ix.reached(number, ix.blocks[number].live, c)) {
		if !visit(ix.contents[number].ids[lane]) {
			return false
		}
	}
	return true
}

// InBox visits the items whose centres are in box, in no useful order, until visit returns false.
func (ix *Index) InBox(layer Layer, box Box, visit func(id uint32) bool) {
	in, rough := ix.spaces[layer], box.rough()
	if in == nil {
		return
	}
	in.search(box, func(number uint32) bool {
		for lane := range dense.Ones(ix.blocks[number].live & inBox(&ix.contents[number].rough, &rough)) {
			if id := ix.contents[number].ids[lane]; box.contains(ix.places[id].x, ix.places[id].y) && !visit(id) {
				return false
			}
		}
		return true
	})
}

// Blocks visits the bounds of a layer's blocks, with the number of items in each, for drawing the index.
// They tile the whole plane, so the outer ones reach to ±math.MaxFloat64.
func (ix *Index) Blocks(layer Layer) iter.Seq2[Box, int] {
	return func(yield func(Box, int) bool) {
		if in := ix.spaces[layer]; in != nil {
			in.search(wholePlane, func(number uint32) bool { return yield(ix.blocks[number].bounds, ix.blocks[number].count()) })
		}
	}
}
