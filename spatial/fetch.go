package spatial

import (
	"github.com/sightline/sightline/internal/cache"
	"github.com/sightline/sightline/internal/dense"
)

// mostFetched bounds a run of requests, so that the last do not push out the first.
const mostFetched = 64

// Fetch asks the processor for the memory that the view's next update will read. It changes nothing.
func (v *View) Fetch() { cache.FetchSlice(v.masks) }

// Fetch asks the processor for the memory that FetchNear and the eye's next Look will read. It changes nothing.
func (e *Eye) Fetch() { cache.FetchSlice(e.near) }

// FetchNear asks the processor for the blocks around an eye, but for those of the last few eyes. It changes no answer.
func (s *Scan) FetchNear(ix *Index, e *Eye) {
	const eyesInCache = 32
	dense.Reach(&s.fetchedFor, uint32(len(ix.blocks)))
	s.fetches++
	for _, near := range e.near {
		if s.fetches-s.fetchedFor[near.number] > eyesInCache {
			b := ix.blocks[near.number]
			cache.Fetch(b)
			cache.FetchAll(&b.x)
			cache.FetchAll(&b.y)
		}
		s.fetchedFor[near.number] = s.fetches
	}
}
