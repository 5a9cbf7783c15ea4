package spatial

// Hint is the block that held the whole of an earlier query. The zero value is none.
type Hint uint32

// WithinHinted is Within for a query that is repeated at about the same place. While its circle lies in one block, it
// does not search the tree, so its cost does not grow with the index. Any hint gives the right answer.
func (ix *Index) WithinHinted(hint *Hint, layer Layer, centre Point, radius float64, visit func(id uint32) bool) {
	if *hint != 0 && int(*hint) < len(ix.blocks) && ValidRadius(radius) {
		if b := ix.blocks[*hint]; b.leaf != nil && b.space.layer == layer && b.bounds.surrounds(boxAround(centre, radius+b.space.largestSize)) {
			ix.visitReached(b, centre, radius, visit)
			return
		}
	}
	if in := ix.spaces[layer]; in != nil && centre.Finite() && ValidRadius(radius) {
		in.search(boxAround(centre, radius+in.largestSize), func(b *block) bool {
			*hint = Hint(b.number)
			return ix.visitReached(b, centre, radius, visit)
		})
	}
}

// surrounds leaves out the edges, which a block shares with its neighbours. It is false for NaN.
func (b *Box) surrounds(inner Box) bool {
	return b.Min[0] < inner.Min[0] && inner.Max[0] < b.Max[0] && b.Min[1] < inner.Min[1] && inner.Max[1] < b.Max[1]
}
