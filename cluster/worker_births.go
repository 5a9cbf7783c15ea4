package cluster

import (
	"cmp"
	"errors"

	"github.com/sightline/sightline/cluster/internal/replica"
)

// An id has a tick, then a region that its worker held, and then a count within the tick.
const (
	regionBits = 12
	countBits  = 16
)

func (w *worker) newID() uint64 {
	if w.lastSerial = max(w.lastSerial+1, w.tick<<countBits); len(w.held) == 0 {
		return w.lastSerial // placeNewborn refuses the entity
	}
	return (w.lastSerial>>countBits<<regionBits|uint64(w.held[0].number))<<countBits | w.lastSerial&(1<<countBits-1)
}

func tickOf(id uint64) uint64 { return id >> (regionBits + countBits) }

// placeNewborn gives each its top's region if that is this worker's. It is otherwise handed over from fallback, or
// from the first region.
func (w *worker) placeNewborn(fallback *region) {
	w.world.Identify()
	for _, e := range w.world.Newborn {
		if !w.inner.Scene.IsReplicated(e.Entity) {
			continue
		}
		if len(w.held) == 0 {
			w.inner.Misuse(errors.New("cluster: an entity was spawned on a worker that has no region"))
			w.inner.Scene.Despawn(e.Entity)
			continue
		}
		r := fallback
		if top := w.world.Of(w.inner.Scene.Top(e.Entity)); r == nil && top != nil && top.Region != replica.NoRegion {
			r = w.byNumber[top.Region]
		} else if at, placed := w.world.Place(e.Entity); r == nil && placed {
			r = w.byNumber[w.config.Grid.at(at)]
		}
		if at, placed := w.world.OwnPlace(e.Entity); fallback != nil && placed {
			e.Misplaced = w.config.Grid.at(at) != r.number
		}
		r = cmp.Or(r, w.held[0])
		e.Region, e.Epoch = r.number, r.claim
		r.entries.Add(e)
		if w.world.Readdress(e); w.isPawn(e) { // a player would not get another if it were lost
			w.hurry(e)
		}
	}
	w.world.Newborn = w.world.Newborn[:0]
}

func (w *worker) isPawn(e *replica.Entry) bool {
	return w.inner.Scene.World.HasUnchecked(e.Entity, w.inner.Scene.IDs.Pawn)
}

// ended forgets an entity that this worker no longer simulates.
func (w *worker) ended(e *replica.Entry) {
	if e.Region != replica.NoRegion && w.byNumber[e.Region] != nil {
		w.byNumber[e.Region].entries.Remove(e)
		w.byNumber[e.Region].urgent.Remove(e)
	}
	e.Misplaced = false
	w.straying.Remove(e)
	w.naming.Remove(e)
	delete(w.heard, e)
	for _, reveal := range e.Policy.Reveals {
		delete(w.revealed, reveal.Serial)
	}
}
