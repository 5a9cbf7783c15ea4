package replication

import (
	"github.com/sightline/sightline/internal/cache"
	"github.com/sightline/sightline/internal/dense"
)

// FetchStages is how many pointers deep a receiver's tick reaches.
const FetchStages = 4

// mostFetched bounds each list, so that a join does not push out what it asked for.
const mostFetched = 48

func head[T any](list []T) []T { return list[:min(len(list), mostFetched)] }

// Fetch asks for the memory that Follow and WriteEntities will read. It changes nothing.
func (r *Receiver) Fetch(stage int) {
	switch stage {
	case 0:
		cache.FetchAll(r)
	case 1:
		cache.Fetch(r.viewer)
		cache.Fetch(r.player)
		cache.FetchSlice(r.watch)
		cache.FetchSlice(r.exceptions[:min(cap(r.exceptions), len(r.exceptions)+2)])
		cache.FetchSlice(r.used)
		cache.FetchSlice(r.excepted)
	case 2:
		for _, at := range head(r.viewer.Lost) {
			r.ids.Fetch(at)
			cache.Fetch(&r.Snap.Nodes[at])
		}
		for _, at := range head(r.viewer.Gained) {
			r.ids.Fetch(at)
			cache.Fetch(&r.Snap.Nodes[at])
		}
		for i := range head(r.exceptions) {
			id := r.exceptions[i].id
			cache.FetchAll(&r.entries[id])
			if at := r.exceptions[i].spawning; at != 0 {
				cache.Fetch(&r.Snap.Nodes[at])
			}
		}
	default:
		for _, at := range head(r.viewer.Lost) {
			cache.FetchAll(&r.entries[r.ids.Get(at)])
		}
		for _, at := range head(r.viewer.Gained) {
			r.fetchState(at)
		}
		for i := range head(r.exceptions) {
			if x := &r.exceptions[i]; x.spawning != 0 && x.sent.arrivedAt(r.acked) == 0 {
				r.fetchState(x.spawning)
			}
		}
		if id := r.used.FirstAbsent(r.maybeFree); len(r.viewer.Gained) > 0 && int(id) < len(r.entries) {
			cache.FetchAll(&r.entries[id])
		}
	}
}

func (r *Receiver) fetchState(at slot) {
	for index := range dense.Ones(r.Snap.Nodes[at].Public[0]) {
		r.Snap.Columns[index].FetchCell(at)
	}
}
