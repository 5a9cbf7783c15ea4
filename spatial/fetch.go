package spatial

import (
	"github.com/sightline/sightline/internal/cache"
	"github.com/sightline/sightline/internal/dense"
)

// Fetch asks the processor for the memory that the view's next update will read. It changes nothing.
func (v *View) Fetch() { cache.FetchSlice(v.probes) }

// Fetch asks the processor for the memory that the eye's next Look will read first. It changes nothing.
func (e *Eye) Fetch() { cache.FetchSlice(e.near) }

// Fetch asks the processor for the memory that View.Has will read for an item. It changes nothing.
func (ix *Index) Fetch(id uint32) {
	if int(id) < len(ix.spots) {
		cache.Fetch(&ix.spots[id])
	}
}

// FetchNear asks the processor for the blocks around an eye, unless it has lately. It changes nothing.
func (s *Scan) FetchNear(ix *Index, e *Eye) {
	const staysFor = 48
	if len(ix.blocks) <= blocksInCache {
		return
	}
	dense.Reach(&s.fetched, uint32(len(ix.blocks)))
	s.fetches++
	for _, near := range e.near {
		if number := near.number(); s.fetches-s.fetched[number] > staysFor && near&onRim != 0 {
			s.fetched[number] = s.fetches
			cache.Fetch(&ix.blocks[number])
			cache.FetchAll(&ix.contents[number])
		}
	}
}

// blocksInCache is the count up to which asking for blocks ahead costs more than it saves.
const blocksInCache = 256
