package replication

import (
	"slices"

	"github.com/sightline/sightline/internal/cache"
	"github.com/sightline/sightline/internal/dense"
)

// FetchStages is how many pointers deep a receiver's tick reaches.
const FetchStages = 4

// Fetch asks for the memory that Follow and WriteEntities will read. It changes nothing.
func (r *Receiver) Fetch(stage int) {
	switch stage {
	case 0:
		cache.FetchAll(r)
	case 1:
		cache.Fetch(r.viewer)
		cache.Fetch(r.player)
		if r.Snap.Recent(r.Snap.Tick).Count > 0 {
			cache.FetchSlice(r.watch)
			cache.FetchSlice(r.used)
			cache.FetchSlice(r.exceptions[:min(cap(r.exceptions), len(r.exceptions)+2)])
		}
		cache.FetchSlice(r.excepted)
	case 2:
		for _, at := range cache.Head(r.viewer.Lost) {
			dense.Fetch(&r.ids, at)
			cache.Fetch(&r.Snap.Nodes[at])
		}
		for _, at := range cache.Head(r.viewer.Gained) {
			dense.Fetch(&r.ids, at)
			cache.Fetch(&r.Snap.Nodes[at])
		}
		for i := range cache.Head(r.exceptions) {
			x := &r.exceptions[i]
			if cache.Fetch(&r.entries[x.id]); x.op == spawnOp && x.sent.runFrom > r.Baseline() {
				if r.Snap.FetchCell(&r.Snap.Columns[0], x.spawning); !x.hasRest(r.Snap) {
					r.Snap.FetchForUpdate(x.spawning)
				}
			}
		}
	default:
		for _, at := range cache.Head(r.viewer.Lost) {
			cache.Fetch(&r.entries[r.ids.Get(at)])
		}
		for i := 0; i < len(cache.Head(r.viewer.Gained)) && r.Snap.Large(); i++ {
			r.fetchState(r.viewer.Gained[i])
		}
		r.fetchFreeEntries(len(cache.Head(r.viewer.Gained)))
	}
}

func (r *Receiver) fetchState(at slot) {
	for index := range dense.Ones(r.Snap.Nodes[at].Public[0]) {
		r.Snap.FetchCell(&r.Snap.Columns[index], at)
	}
}

func (r *Receiver) fetchFreeEntries(count int) {
	for word := r.maybeFree / 64; count > 0 && int(word) < len(r.used); word++ {
		for bit := range dense.Ones(^r.used[word]) {
			id := int(word)*64 + bit
			if count--; count < 0 || id >= cap(r.entries) {
				return
			}
			cache.Fetch(&r.entries[:id+1][id])
		}
	}
}

// fetchEntries asks for all entries in order, if most of them are about to be read in the order of their exceptions.
func (r *Receiver) fetchEntries() {
	const entriesPerFetch = 32
	if len(r.exceptions) > entriesPerFetch && 4*len(r.exceptions) > len(r.entries) {
		for some := range slices.Chunk(r.entries, entriesPerFetch) {
			cache.FetchSlice(some)
		}
	}
}
