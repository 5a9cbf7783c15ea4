package spatial

import (
	"math/bits"

	"github.com/sightline/sightline/internal/cache"
)

// mostFetched bounds a run of requests, so that the last do not push out the first.
const mostFetched = 64

// Fetch asks the processor for the memory that the view's next update will read. It changes nothing.
func (v *View) Fetch() { cache.FetchSlice(v.masks) }

// Fetch asks the processor for the memory that FetchNear and the eye's next Look will read. It changes nothing.
func (e *Eye) Fetch() { cache.FetchSlice(e.near) }

// FetchNear asks the processor for the bounds of the blocks around an eye. It changes nothing.
func (ix *Index) FetchNear(e *Eye) {
	for i := 0; i < len(e.near) && len(ix.blocks) > blocksInCache; i++ {
		cache.Fetch(ix.blocks[e.near[i].number])
	}
}

// blocksInCache is the count up to which asking for blocks ahead costs more than it saves.
const blocksInCache = 256

func (b *block) fetchLanes() {
	used := bits.Len64(b.live)
	cache.FetchSlice(b.x[:used])
	cache.FetchSlice(b.y[:used])
}
