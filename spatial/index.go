package spatial

import (
	"fmt"
	"math"
	"math/bits"

	"github.com/sightline/sightline/internal/dense"
)

// Index finds moving items by place. Its R-tree holds blocks of up to 64 items rather than the items themselves, so
// that most moves are two stores. It needs no world bounds and no cell size.
//
// The zero value is empty. Queries may run together while nothing writes.
type Index struct {
	spaces     map[Layer]*space
	spots      []spot    // by id
	sizes      []float64 // by id, for the sized lanes
	blocks     []*block  // by number
	thinned    []*block  // those with replaced lanes
	retired    []*block  // still read by views until the step ends
	spare      []*block
	spareNodes []*node
}

// spot is where an item is kept: its block's number times lanes, plus its lane. Block 0 does not exist.
type spot uint32

func (ix *Index) locate(at spot) (*block, int) { return ix.blocks[at/lanes], int(at % lanes) }

// Has reports whether id is in the index.
func (ix *Index) Has(id uint32) bool { return dense.At(ix.spots, id) != 0 }

// Size returns the size of an item that is in the index.
func (ix *Index) Size(id uint32) float64 { return dense.At(ix.sizes, id) }

// HasSizes is false if no item has ever had a size.
func (ix *Index) HasSizes() bool { return len(ix.sizes) > 0 }

// Put adds an item, or changes it. Ids start at 1, and memory follows the largest. An item with a size is a disc of
// that radius. If Put fails, the item is no longer in the index.
func (ix *Index) Put(id uint32, layer Layer, at Point, size float64) error {
	ix.Remove(id)
	if id == 0 || !at.Finite() || !(size >= 0) || math.IsInf(size, 0) {
		return fmt.Errorf("spatial: item %d at %v of size %v: want an id from 1, a finite place and a size from 0",
			id, at, size)
	}
	in := ix.spaceFor(layer)
	if size != ix.Size(id) {
		*dense.Reach(&ix.sizes, id) = size
	}
	in.largestSize = max(in.largestSize, size)
	ix.insert(in, id, at.X, at.Y, size > 0)
	return nil
}

// Move is the fast way to change only an item's place. It reports false, and does nothing, if the item is not in the
// index or the place is not finite.
func (ix *Index) Move(id uint32, to Point) bool {
	at := dense.At(ix.spots, id)
	if at == 0 {
		return false
	}
	b, lane := ix.locate(at)
	switch {
	case b.bounds.contains(to.X, to.Y):
		b.x[lane], b.y[lane] = to.X, to.Y
	case to.Finite():
		ix.transfer(b, lane, to.X, to.Y)
	default:
		return false
	}
	return true
}

// MoveAll calls Move for each of ids, with the place at the same index of to, but is faster.
func (ix *Index) MoveAll(ids []uint32, to []Point) {
	to = to[:len(ids)]
	for i := 0; i < len(ids); i++ {
		if i += ix.moveWithinBlocks(ids[i:], to[i:]); i < len(ids) {
			ix.Move(ids[i], to[i])
		}
	}
}

// moveWithinBlocks goes on until an item leaves its block. It makes no call, so that its state stays in registers.
func (ix *Index) moveWithinBlocks(ids []uint32, to []Point) (done int) {
	spots, blocks := ix.spots, dense.Uncheck(ix.blocks)
	for to = to[:len(ids)]; done < len(ids); done++ {
		if at := dense.At(spots, ids[done]); at != 0 {
			b, x, y := *blocks.At(uint32(at / lanes)), to[done].X, to[done].Y
			if !b.bounds.contains(x, y) {
				break
			}
			b.x[at%lanes], b.y[at%lanes] = x, y
		}
	}
	return done
}

// Remove does nothing if id is not in the index.
func (ix *Index) Remove(id uint32) {
	if ix.Has(id) {
		ix.vacate(ix.locate(ix.spots[id]))
	}
}

// Settle merges the blocks that have become sparse. Call it once per step, after the changes and before the queries.
func (ix *Index) Settle() {
	for i := 0; i < len(ix.thinned); i++ {
		if b := ix.thinned[i]; b.leaf != nil && b.count() <= sparse {
			ix.dissolve(b)
		}
	}
}

// EndStep forgets what changed. Call it once per step, after every View has been brought up to date.
func (ix *Index) EndStep() {
	for _, b := range ix.thinned {
		b.replaced = 0
	}
	ix.spare = append(ix.spare, ix.retired...)
	ix.thinned, ix.retired = ix.thinned[:0], ix.retired[:0]
}

func (ix *Index) insert(in *space, id uint32, x, y float64, sized bool) {
	b := in.blockAt(x, y)
	if b.count() == lanes {
		if upper := ix.split(b); !b.bounds.contains(x, y) {
			b = upper
		}
	}
	ix.occupy(b, id, x, y, sized)
}

func (ix *Index) transfer(from *block, lane int, x, y float64) {
	id, sized := ix.vacate(from, lane)
	ix.insert(from.space, id, x, y, sized)
}

// occupy takes the lowest free lane, which keeps the kernel's runs short.
func (ix *Index) occupy(b *block, id uint32, x, y float64, sized bool) {
	lane := bits.TrailingZeros64(^b.live)
	b.live |= 1 << lane
	if sized {
		b.sized |= 1 << lane
	}
	b.id[lane], b.x[lane], b.y[lane] = id, x, y
	*dense.Reach(&ix.spots, id) = spot(b.number*lanes) + spot(lane)
}

func (ix *Index) vacate(b *block, lane int) (id uint32, sized bool) {
	bit := uint64(1) << lane
	id, sized = b.id[lane], b.sized&bit != 0
	if b.replaced == 0 {
		ix.thinned = append(ix.thinned, b)
	}
	if b.replaced&bit == 0 {
		b.was[lane] = id
	}
	b.live, b.sized, b.replaced = b.live&^bit, b.sized&^bit, b.replaced|bit
	ix.spots[id] = 0
	return id, sized
}
