package spatial

import (
	"math"
	"slices"

	"github.com/sightline/sightline/internal/dense"
)

// sparse is the count at which a block gives its ground to its neighbours.
const sparse = lanes / 5

// A space is one layer. Its blocks tile the whole plane, so no block can appear near a viewer unless one that the
// viewer already knows changes.
type space struct {
	layer       Layer
	tree        tree // of *block
	largestSize float64
}

// A node records a cut, so that it can be undone. Searches go through the R-tree instead, which stays balanced.
type node struct {
	parent *node
	sides  [2]*node // below and above the cut
	axis   int
	block  *block // in a leaf
}

var wholePlane = Box{[2]float64{-math.MaxFloat64, -math.MaxFloat64}, [2]float64{math.MaxFloat64, math.MaxFloat64}}

// forTree clamps a box, so that the areas that the R-tree works out stay finite.
func (b *Box) forTree() (low, high [2]float64) {
	const edge = 1e100
	for axis := range 2 {
		low[axis], high[axis] = min(max(b.Min[axis], -edge), edge), min(max(b.Max[axis], -edge), edge)
	}
	return low, high
}

func (s *space) search(box Box, visit func(*block) bool) {
	low, high := box.forTree()
	treeOf[*block](s.tree).Search(low, high, func(_, _ [2]float64, b *block) bool { return visit(b) })
}

func (s *space) blockAt(x, y float64) (found *block) {
	s.search(Box{[2]float64{x, y}, [2]float64{x, y}}, func(b *block) bool {
		found = b
		return !b.bounds.contains(x, y)
	})
	return found
}

func (b *block) enterTree(bounds Box) {
	b.bounds = bounds
	low, high := bounds.forTree()
	treeOf[*block](b.space.tree).Insert(low, high, b)
}

func (b *block) leaveTree() {
	low, high := b.bounds.forTree()
	treeOf[*block](b.space.tree).Delete(low, high, b)
	b.version++
}

func (ix *Index) spaceFor(layer Layer) *space {
	in := ix.spaces[layer]
	if in == nil {
		if ix.spaces == nil {
			ix.spaces, ix.blocks = map[Layer]*space{}, []*block{nil}
		}
		in = &space{layer: layer, tree: newTree[*block]()}
		ix.spaces[layer] = in
		ix.newBlock(in, wholePlane, ix.newNode(node{}))
	}
	return in
}

func (ix *Index) newBlock(in *space, bounds Box, leaf *node) *block {
	if len(ix.spare) == 0 { // several at once, since an index goes on splitting for a while after it is filled
		made := make([]block, 1+len(ix.blocks)/16)
		for i := range made {
			made[i].number = uint32(len(ix.blocks))
			ix.blocks, ix.spare = append(ix.blocks, &made[i]), append(ix.spare, &made[i])
		}
	}
	b := dense.Pop(&ix.spare)
	b.space, b.leaf, leaf.block = in, leaf, b
	b.enterTree(bounds)
	return b
}

func (ix *Index) newNode(value node) *node {
	if len(ix.spareNodes) == 0 {
		made := make([]node, 2+len(ix.blocks)/8)
		for i := range made {
			ix.spareNodes = append(ix.spareNodes, &made[i])
		}
	}
	n := dense.Pop(&ix.spareNodes)
	*n = value
	return n
}

// split moves the upper half of a full block to a new one. Both halves include the cut itself, so even 64 items on
// one point divide evenly.
func (ix *Index) split(b *block) (upper *block) {
	axis := 0
	if slices.Max(b.y[:])-slices.Min(b.y[:]) > slices.Max(b.x[:])-slices.Min(b.x[:]) {
		axis = 1
	}
	along := b.coordinates(axis)
	sorted := *along
	slices.Sort(sorted[:])
	median := sorted[lanes/2]
	below, above := b.bounds, b.bounds
	below.Max[axis], above.Min[axis] = median, median

	fork, leaves := b.leaf, [2]*node{ix.newNode(node{parent: b.leaf, block: b}), ix.newNode(node{parent: b.leaf})}
	fork.sides, fork.axis, fork.block, b.leaf = leaves, axis, nil, leaves[0]
	b.leaveTree()
	b.enterTree(below)
	upper = ix.newBlock(b.space, above, leaves[1])

	tiesThatStay := lanes/2 - slices.Index(sorted[:], median)
	for lane, at := range along {
		if at == median && tiesThatStay > 0 {
			tiesThatStay--
		} else if at >= median {
			id, sized := ix.vacate(b, lane)
			ix.occupy(upper, id, b.x[lane], b.y[lane], sized)
		}
	}
	return upper
}

// dissolve undoes the cut that made a block: those across the cut grow over its ground, and take its items.
func (ix *Index) dissolve(b *block) {
	fork := b.leaf.parent
	if fork == nil && b.live != 0 {
		return
	}
	b.leaveTree()
	if fork == nil {
		delete(ix.spaces, b.space.layer)
	} else {
		side := slices.Index(fork.sides[:], b.leaf)
		rest := fork.sides[1-side]
		rest.growOver(b.bounds, fork.axis, side)
		ix.spareNodes = append(ix.spareNodes, fork)
		if rest.parent = fork.parent; rest.parent != nil {
			rest.parent.sides[slices.Index(rest.parent.sides[:], fork)] = rest
		}
	}
	ix.spareNodes = append(ix.spareNodes, b.leaf)
	b.leaf = nil
	ix.retired = append(ix.retired, b)
	for lane := range dense.Ones(b.live) {
		ix.transfer(b, lane, b.x[lane], b.y[lane])
	}
}

// growOver stretches the blocks on one side of n along axis, to the far edge of ground.
func (n *node) growOver(ground Box, axis, side int) {
	for n.block == nil {
		if n.axis != axis {
			n.sides[1-side].growOver(ground, axis, side)
		}
		n = n.sides[side]
	}
	bounds := n.block.bounds
	if side == 0 {
		bounds.Min[axis] = ground.Min[axis]
	} else {
		bounds.Max[axis] = ground.Max[axis]
	}
	n.block.leaveTree()
	n.block.enterTree(bounds)
}
