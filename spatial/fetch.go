package spatial

import "github.com/sightline/sightline/internal/cache"

// mostFetched bounds a run of requests, so that the last do not push out the first.
const mostFetched = 64

// Fetch asks the processor for the memory that the view's next update will read. It changes nothing.
func (v *View) Fetch() { cache.FetchSlice(v.masks) }

// Fetch asks the processor for the memory that FetchNear and the eye's next Look will read. It changes nothing.
func (e *Eye) Fetch() { cache.FetchSlice(e.near) }

// FetchNear asks the processor for the blocks around an eye. It changes nothing.
func (ix *Index) FetchNear(e *Eye) {
	for _, near := range e.near {
		cache.Fetch(ix.blocks[near.number])
	}
}
