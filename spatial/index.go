package spatial

import (
	"fmt"
	"math"
	"math/bits"

	"github.com/sightline/sightline/internal/dense"
)

// Index finds moving items by place. Its R-tree holds blocks of up to 64 items rather than the items themselves, so
// that most moves are a few stores. It needs no world bounds and no cell size.
//
// The zero value is empty. Queries may run together while nothing writes.
type Index struct {
	// These are by id. formerSpots are as of the start of the step, and sizes are for the sized lanes.
	spots, formerSpots []spot
	places             []vec
	sizes              []float64
	// These are by block number. formerIDs has, for the replaced lanes, the id at the start of the step.
	blocks    []block
	contents  []contents
	formerIDs [][lanes]uint32
	sites     []site

	partition
	step    uint64
	rehomed []uint32 // the ids whose spots changed in this step
	thinned []uint32 // the blocks with replaced lanes
}

func (ix *Index) placeAt(number uint32, lane int) vec {
	return ix.places[ix.contents[number].ids[lane]]
}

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
	dense.Reach(&ix.spots, id)
	dense.Reach(&ix.formerSpots, id)
	*dense.Reach(&ix.places, id) = ground(at)
	ix.insert(in, id)
	return nil
}

// Remove does nothing if id is not in the index.
func (ix *Index) Remove(id uint32) {
	if ix.Has(id) {
		ix.vacate(ix.spots[id])
	}
}

// Settle merges the blocks that have become sparse. Call it once per step, after the changes and before the queries.
func (ix *Index) Settle() {
	for i := 0; i < len(ix.thinned); i++ {
		if number := ix.thinned[i]; ix.blocks[number].count() <= sparse && ix.sites[number].leaf != nil {
			ix.dissolve(number)
		}
	}
}

// EndStep forgets what changed. Call it once per step, after every View has been brought up to date.
func (ix *Index) EndStep() {
	for _, number := range ix.thinned {
		ix.blocks[number].replaced = 0
	}
	for _, id := range ix.rehomed {
		ix.formerSpots[id] = ix.spots[id]
	}
	ix.spare = append(ix.spare, ix.retired...)
	ix.step, ix.thinned, ix.rehomed, ix.retired = ix.step+1, ix.thinned[:0], dense.Empty(ix.rehomed), ix.retired[:0]
}

func (ix *Index) insert(in *space, id uint32) {
	at := ix.places[id]
	number := ix.blockFor(in, id)
	if ix.blocks[number].count() == lanes {
		if upper := ix.split(number); !ix.blocks[number].bounds.contains(at.x, at.y) {
			number = upper
		}
	}
	ix.occupy(number, id)
}

func (ix *Index) transfer(from spot) { ix.insert(ix.sites[from.number()].space, ix.vacate(from)) }

// occupy takes the lowest free lane, which keeps the Go kernel's runs short.
func (ix *Index) occupy(number, id uint32) {
	b := &ix.blocks[number]
	at := spotOf(number, bits.TrailingZeros64(^b.live))
	b.live |= at.bit()
	if ix.Size(id) > 0 {
		b.sized |= at.bit()
	}
	ix.contents[number].rough.set(at, ix.places[id].x, ix.places[id].y)
	ix.contents[number].ids[at.lane()], ix.spots[id], ix.rehomed = id, at, append(ix.rehomed, id)
}

func (ix *Index) vacate(at spot) (id uint32) {
	b, id := &ix.blocks[at.number()], ix.contents[at.number()].ids[at.lane()]
	if b.replaced == 0 {
		ix.thinned = append(ix.thinned, at.number())
	}
	if b.replaced&at.bit() == 0 {
		ix.formerIDs[at.number()][at.lane()] = id
	}
	b.live, b.sized, b.replaced = b.live&^at.bit(), b.sized&^at.bit(), b.replaced|at.bit()
	ix.spots[id], ix.rehomed = 0, append(ix.rehomed, id)
	return id
}
