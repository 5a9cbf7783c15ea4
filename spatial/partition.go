package spatial

import (
	"slices"

	"github.com/sightline/sightline/internal/boxtree"
	"github.com/sightline/sightline/internal/dense"
)

// sparse is the count at which a block gives its ground to its neighbours.
const sparse = lanes / 5

// partition is how the plane is cut into blocks.
type partition struct {
	spaces     map[Layer]*space
	retired    []uint32 // blocks that views still read until the step ends
	spare      []uint32
	spareNodes []*node
}

// A space is one layer. Its blocks tile the whole plane, so no block can appear near a viewer unless one that the
// viewer already knows changes.
type space struct {
	layer       Layer
	tree        boxtree.Tree[uint32] // of block numbers
	root        *node
	largestSize float64
}

// A site is a block's part in the partition.
type site struct {
	leaf  *node // nil once retired
	space *space
}

// A node records a cut, so that it can be undone.
type node struct {
	sides  [2]*node // below and above the cut
	cut    float64
	block  uint32 // in a leaf
	axis   uint8
	parent *node
}

func (s *space) search(box Box, visit func(number uint32) bool) {
	low, high := box.forTree()
	boxtree.Of(s.tree).Search(low, high, func(_, _ [2]float64, number uint32) bool { return visit(number) })
}

// blockFor follows the cuts, which is quick unless they have come to lie in a long chain. The R-tree stays balanced.
func (ix *Index) blockFor(in *space, id uint32) (found uint32) {
	const deepest = 40
	at := ix.places[id]
	n, along, lots := in.root, [2]float64{at.x, at.y}, uint64(id)*0x9e3779b97f4a7c15
	for range deepest {
		if n.block != 0 {
			return n.block
		}
		var side uint64
		if along[n.axis%2] > n.cut {
			side = 1
		}
		if along[n.axis%2] == n.cut { // either will do, and a heap on one point must spread over both
			side, lots = lots>>63, lots<<1
		}
		n = n.sides[side]
	}
	in.search(Box{[2]float64{at.x, at.y}, [2]float64{at.x, at.y}}, func(number uint32) bool {
		found = number
		return !ix.blocks[number].bounds.contains(at.x, at.y)
	})
	return found
}

func (ix *Index) enterTree(number uint32, bounds Box) {
	ix.blocks[number].bounds = bounds
	low, high := bounds.forTree()
	boxtree.Of(ix.sites[number].space.tree).Insert(low, high, number)
}

func (ix *Index) leaveTree(number uint32) {
	low, high := ix.blocks[number].bounds.forTree()
	boxtree.Of(ix.sites[number].space.tree).Delete(low, high, number)
	ix.blocks[number].version++
}

func (ix *Index) spaceFor(layer Layer) *space {
	in := ix.spaces[layer]
	if in == nil {
		if ix.spaces == nil {
			ix.spaces = map[Layer]*space{}
			ix.addBlock()
		}
		in = &space{layer: layer, tree: boxtree.New[uint32](), root: ix.newNode(node{})}
		ix.spaces[layer] = in
		ix.newBlock(in, wholePlane, in.root)
	}
	return in
}

func (ix *Index) addBlock() {
	last := uint32(len(ix.blocks))
	dense.Reach(&ix.blocks, last)
	dense.Reach(&ix.contents, last)
	dense.Reach(&ix.formerIDs, last)
	dense.Reach(&ix.sites, last)
}

func (ix *Index) newBlock(in *space, bounds Box, leaf *node) (number uint32) {
	number = uint32(len(ix.blocks))
	if len(ix.spare) > 0 {
		number = dense.Pop(&ix.spare)
	} else {
		ix.addBlock()
	}
	ix.sites[number], leaf.block = site{leaf, in}, number
	ix.enterTree(number, bounds)
	return number
}

func (ix *Index) newNode(value node) *node {
	if len(ix.spareNodes) == 0 { // several at once, since an index goes on splitting for a while after it is filled
		made := make([]node, 2+len(ix.blocks)/8)
		for i := range made {
			ix.spareNodes = append(ix.spareNodes, &made[i])
		}
	}
	n := dense.Pop(&ix.spareNodes)
	*n = value
	return n
}

// widerAxis returns the axis along which the items of a full block spread more, and where each is along it.
func (ix *Index) widerAxis(number uint32) (axis uint8, along [lanes]float64) {
	var x, y [lanes]float64
	for lane := range lanes {
		at := ix.placeAt(number, lane)
		x[lane], y[lane] = at.x, at.y
	}
	if slices.Max(y[:])-slices.Min(y[:]) > slices.Max(x[:])-slices.Min(x[:]) {
		return 1, y
	}
	return 0, x
}

// split moves the upper half of a full block to a new one. Both halves include the cut itself, so even 64 items on
// one point divide evenly.
func (ix *Index) split(number uint32) (upper uint32) {
	axis, along := ix.widerAxis(number)
	sorted := along
	slices.Sort(sorted[:])
	median := sorted[lanes/2]
	below, above := ix.blocks[number].bounds, ix.blocks[number].bounds
	below.Max[axis], above.Min[axis] = median, median

	fork := ix.sites[number].leaf
	fork.sides = [2]*node{ix.newNode(node{parent: fork, block: number}), ix.newNode(node{parent: fork})}
	fork.axis, fork.cut, fork.block = axis, median, 0
	ix.sites[number].leaf = fork.sides[0]
	ix.leaveTree(number)
	ix.enterTree(number, below)
	upper = ix.newBlock(ix.sites[number].space, above, fork.sides[1])

	tiesThatStay := lanes/2 - slices.Index(sorted[:], median)
	for lane, at := range along {
		if at == median && tiesThatStay > 0 {
			tiesThatStay--
		} else if at >= median {
			ix.occupy(upper, ix.vacate(spotOf(number, lane)))
		}
	}
	return upper
}

// dissolve undoes the cut that made a block: those across the cut grow over its ground, and take its items.
func (ix *Index) dissolve(number uint32) {
	b, leaf := ix.blocks[number], ix.sites[number].leaf
	fork := leaf.parent
	if fork == nil && b.live != 0 {
		return
	}
	ix.leaveTree(number)
	if fork == nil {
		delete(ix.spaces, ix.sites[number].space.layer)
	} else {
		side := slices.Index(fork.sides[:], leaf)
		rest := fork.sides[1-side]
		ix.growOver(rest, b.bounds, fork.axis, side)
		ix.spareNodes = append(ix.spareNodes, fork)
		rest.parent = fork.parent
		if rest.parent != nil {
			rest.parent.sides[slices.Index(rest.parent.sides[:], fork)] = rest
		} else {
			ix.sites[number].space.root = rest
		}
	}
	ix.sites[number].leaf, ix.spareNodes, ix.retired = nil, append(ix.spareNodes, leaf), append(ix.retired, number)
	for lane := range dense.Ones(b.live) {
		ix.transfer(spotOf(number, lane))
	}
}

// growOver stretches the blocks on one side of n along axis, to the far edge of freed.
func (ix *Index) growOver(n *node, freed Box, axis uint8, side int) {
	for n.block == 0 {
		if n.axis != axis {
			ix.growOver(n.sides[1-side], freed, axis, side)
		}
		n = n.sides[side]
	}
	bounds := ix.blocks[n.block].bounds
	if side == 0 {
		bounds.Min[axis] = freed.Min[axis]
	} else {
		bounds.Max[axis] = freed.Max[axis]
	}
	ix.leaveTree(n.block)
	ix.enterTree(n.block, bounds)
}
