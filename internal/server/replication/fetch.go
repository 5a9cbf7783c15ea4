package replication

import (
	"github.com/sightline/sightline/internal/cache"
	"github.com/sightline/sightline/internal/dense"
)

// FetchStages is how many pointers deep a receiver's tick reaches.
const FetchStages = 4

// A loop over more entities than lookAheadAbove, as in a large join, asks for their memory lookAhead turns early.
const lookAhead, lookAheadAbove = 8, 1 << 13

// Fetch asks for the memory that Follow and WriteEntities will read. It changes nothing.
func (r *Receiver) Fetch(stage int) {
	switch stage {
	case 0:
		cache.FetchUpTo(r, &r.updates.lagging.ids)
	case 1:
		cache.Fetch(r.viewer)
		cache.Fetch(r.player)
		if r.Snap.Records.Count > 0 {
			cache.FetchSlice(r.updates.slots)
			cache.FetchSlice(r.updates.active)
		}
		r.news.journal.Fetch()
		cache.FetchSlice(r.used)
		if l := &r.updates.lagging; l.count > 0 {
			cache.FetchAll(l)
		}
	case 2:
		if l := &r.updates.lagging; l.count > 0 {
			l.fetch(r.Snap.Tick)
		}
		r.fetchAcked()
		r.fetchChanges(r.viewer.Lost, removalClass)
		r.fetchChanges(r.viewer.Gained, spawnClass)
	default:
		for _, at := range cache.Head(r.viewer.Lost) {
			id := r.ids.Get(at)
			cache.Fetch(&r.entries[id])
			if r.updates.lagging.has(id) {
				cache.Fetch(&r.updates.lagging.lags[id])
			}
		}
		for i := 0; i < len(cache.Head(r.viewer.Gained)); i++ {
			r.Snap.FetchState(r.viewer.Gained[i])
		}
		r.fetchFreeEntries(len(cache.Head(r.viewer.Gained)))
		if l := &r.updates.lagging; l.count > 0 {
			l.fetchTurns(r.Snap.Tick)
		}
	}
}

func (r *Receiver) fetchAcked() {
	const most = 64
	journal := &r.news.journal
	for i := 0; i < min(journal.Len(), most) && journal.At(i).tick <= r.frames.acked; i++ {
		if sent := journal.At(i); sent.final {
			cache.Fetch(&r.entries[sent.id])
		}
	}
}

func (r *Receiver) fetchChanges(slots []slot, c class) {
	if len(slots) == 0 {
		return
	}
	cache.FetchSlice(r.news.queue(c).ids)
	for _, at := range cache.Head(slots) {
		dense.Fetch(&r.ids, at)
		cache.Fetch(&r.Snap.Nodes[at])
	}
}

func (r *Receiver) fetchFreeEntries(count int) {
	for word := r.maybeFree / 64; count > 0 && int(word) < len(r.used); word++ {
		for bit := range dense.Ones(^r.used[word]) {
			id := int(word)*64 + bit
			count--
			if count < 0 || id >= cap(r.entries) {
				return
			}
			cache.Fetch(&r.entries[:id+1][id])
		}
	}
}

func (l *lagging) fetch(tick uint64) {
	for _, ids := range [...]dense.Bits{l.wheel.at(tick), l.ids, l.due, l.late, l.favoured, l.tiers.steady} {
		cache.FetchSlice(ids)
	}
	cache.FetchSlice(l.tiers.all)
}

func (l *lagging) fetchTurns(tick uint64) {
	for i := range l.tiers.all {
		if t := &l.tiers.all[i]; t.count > 0 {
			cache.FetchSlice(t.at(tick))
			cache.FetchSlice(t.at(tick - 1))
		}
	}
	for id := range l.wheel.at(tick).All() {
		cache.Fetch(&l.lags[id])
	}
}
