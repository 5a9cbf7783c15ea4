package spatial

import "github.com/sightline/sightline/internal/dense"

// Move is the fast way to change only an item's place. It reports false, and does nothing, if the item is not in the
// index or the place on the ground is not finite.
func (ix *Index) Move(id uint32, to Point) bool {
	if !ix.Has(id) || !(Point{X: to.X, Y: to.Y}).Finite() {
		return false
	}
	at := ix.spots[id]
	ix.places[id] = ground(to)
	if ix.blocks[at.number()].bounds.contains(to.X, to.Y) {
		ix.contents[at.number()].rough.set(at, to.X, to.Y)
	} else {
		ix.transfer(at)
	}
	return true
}

// MoveAll is Move for each of ids, with the place at the same index of to, but is faster.
func (ix *Index) MoveAll(ids []uint32, to []Point) {
	to = to[:len(ids)]
	for i := 0; i < len(ids); i++ {
		i += moveWithinBlocks(ix, ids[i:], to[i:])
		if i < len(ids) {
			ix.Move(ids[i], to[i])
		}
	}
}

// moveWithinBlocksGo is Move until an item leaves its block. It counts those before that one.
func moveWithinBlocksGo(ix *Index, ids []uint32, to []Point) (done int) {
	spots, places, blocks, contents := ix.spots, dense.Uncheck(ix.places), dense.Uncheck(ix.blocks), dense.Uncheck(ix.contents)
	for to = to[:len(ids)]; done < len(ids); done++ {
		id, x, y := ids[done], to[done].X, to[done].Y
		if at := dense.At(spots, id); at != 0 {
			if !blocks.At(at.number()).bounds.contains(x, y) {
				break
			}
			*places.At(id) = vec{x, y}
			contents.At(at.number()).rough.set(at, x, y)
		}
	}
	return done
}
