package spatial

import "iter"

// Blocks visits the bounds of a layer's blocks, with the number of items in each, for drawing the index.
// They tile the whole plane, so the outer ones reach to ±math.MaxFloat64.
func (ix *Index) Blocks(layer Layer) iter.Seq2[Box, int] {
	return func(yield func(Box, int) bool) {
		if in := ix.spaces[layer]; in != nil {
			in.search(wholePlane, func(b *block) bool { return yield(b.bounds, b.count()) })
		}
	}
}
