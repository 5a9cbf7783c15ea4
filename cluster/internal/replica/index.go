package replica

import (
	"maps"
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/dense"
)

// index finds entries by their id in the cluster, and by their entity in the node's world.
type index struct {
	byID     map[uint64]*Entry
	byEntity []*Entry // by the entity's own id
	// displaced have died, and the world has used their entity's id again before the commit.
	displaced map[ecs.Entity]*Entry
	tombs     map[uint64]tomb
	sweeps    uint64
}

func (x *index) at(entity ecs.Entity) *Entry {
	if e := dense.At(x.byEntity, entity.ID()); e != nil && e.Entity == entity {
		return e
	}
	return x.displaced[entity]
}

func (x *index) bind(e *Entry, entity ecs.Entity) {
	place := dense.Reach(&x.byEntity, entity.ID())
	if *place != nil {
		x.displaced[(*place).Entity] = *place
	}
	*place, e.Entity = e, entity
}

func (x *index) unbind(e *Entry) {
	if dense.At(x.byEntity, e.Entity.ID()) == e {
		x.byEntity[e.Entity.ID()] = nil
	} else {
		delete(x.displaced, e.Entity)
	}
}

// Len counts the entries.
func (w *World) Len() int { return len(w.byID) }

// Find returns nil for an id that the node does not know.
func (w *World) Find(id uint64) *Entry { return w.byID[id] }

// Of returns nil for an entity that is not replicated.
func (w *World) Of(e ecs.Entity) *Entry {
	if entry := w.at(e); entry != nil || w.Gateway {
		return entry
	}
	w.Identify()
	return w.at(e)
}

// Dead reports an entity whose death this node has lately heard of.
func (w *World) Dead(id uint64) bool { return w.tombs[id].dead }

// RefID is 0 for an entity that is not replicated.
func (w *World) RefID(e ecs.Entity) uint64 {
	if e.IsZero() {
		return 0
	}
	entry := w.Of(e)
	if entry == nil {
		return 0
	}
	entry.referencedIn = w.sweeps
	return entry.ID
}

// RefEntity makes a place for an entity that the node does not have, which it takes if it comes.
func (w *World) RefEntity(id uint64) ecs.Entity {
	if id == 0 || w.byID[id] == nil && w.Dead(id) {
		return ecs.Entity{}
	}
	entry := w.entry(id)
	entry.referencedIn = w.sweeps
	return entry.Entity
}

// entry finds or makes one, with a living entity.
func (w *World) entry(id uint64) *Entry {
	e := w.byID[id]
	if e == nil {
		e = &Entry{Identity: Identity{ID: id}}
		w.byID[id] = e
	}
	if !e.Own && !w.Scene.Alive(e.Entity) {
		w.unbind(e)
		w.bind(e, w.Scene.World.NewEntity())
		e.Shown, e.Policy = false, Policy{}
	}
	return e
}

// forget removes an entry and its entity, but not what hangs from that.
func (w *World) forget(e *Entry) {
	if w.Scene.Alive(e.Entity) {
		w.Scene.NoteLink(e.Entity, ecs.Entity{})
		w.Scene.ForgetValues(e.Entity)
		w.Scene.World.RemoveEntity(e.Entity)
	}
	delete(w.byID, e.ID)
	w.unbind(e)
	for _, set := range [...]*Set{&w.Policied, &w.Sources, &w.held, &w.orphans, &w.concealed} {
		set.Remove(e)
	}
	e.Own, e.Shown, e.recorded, e.source = false, false, false, nil
}

// Sweep frees the places that nothing refers to and the old tombs, and tells named of each player that a record names.
func (w *World) Sweep(named func(ecs.PlayerID)) {
	w.sweeps++
	for _, k := range w.all {
		if k.codec != nil && k.codec.HasRefs && k.Index > pieceKind {
			w.markRefs(k)
		}
	}
	for e := range Fetched(slices.AppendSeq(slices.Clip(w.byEntity), maps.Values(w.displaced))) {
		if e == nil {
			continue
		}
		if !e.Shown && !e.recorded && !w.concealed.Has(e) && e.referencedIn != w.sweeps {
			w.forget(e)
		}
		for _, player := range e.Players() {
			if player != 0 {
				named(player)
			}
		}
	}
	for e := range w.Policied.All {
		e.Policy.each(named)
	}
	maps.DeleteFunc(w.tombs, func(_ uint64, t tomb) bool { return t.tick+w.Patience < *w.Now })
}

func (w *World) markRefs(k *Kind) {
	for e := range Fetched(w.byEntity) {
		if e == nil || !e.Shown || !w.Scene.Alive(e.Entity) {
			continue
		}
		if value := w.value(e, k); value != nil {
			w.scratch, _ = k.encode(w.scratch[:0], value, w) // what cannot be encoded is reported when it is sent
		}
	}
}

// A tomb keeps a late record from bringing an entity back.
type tomb struct {
	epoch, tick uint64
	dead        bool
}
