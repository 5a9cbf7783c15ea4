package spatial

import (
	"iter"

	"github.com/sightline/sightline/internal/dense"
)

// View is what some eyes see between them, kept from step to step so that a Scan can tell what came and went.
// The zero value sees nothing. A view must be updated in every step in which its index changed, after the last change.
type View struct {
	probes []probe // by number
	step   uint64  // 1 + that of its last update
}

// Has reports whether the view held id at its last update.
func (v *View) Has(ix *Index, id uint32) bool {
	spots := ix.formerSpots
	if v.step > ix.step {
		spots = ix.spots
	}
	at, first := dense.At(spots, id), 0
	for count := len(v.probes); count > 1; count -= count / 2 { // with no branch on what it reads
		first += count / 2 & int(int32(v.probes[first+count/2].number-at.number()-1)>>31)
	}
	return len(v.probes) > 0 && v.probes[first].number == at.number() && v.probes[first].lanes&at.bit() != 0
}

// All visits the items in a view that is up to date, in no useful order.
func (v *View) All(ix *Index) iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		for _, p := range v.probes {
			for lane := range dense.Ones(p.lanes) {
				if !yield(ix.contents[p.number].ids[lane]) {
					return
				}
			}
		}
	}
}
