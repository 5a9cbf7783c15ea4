package replica

import (
	"errors"
	"iter"
	"maps"
	"slices"

	arche "github.com/mlange-42/arche/ecs"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/scenes"
	"github.com/sightline/sightline/internal/snapshot"
)

// Index finds entries by their id in the cluster, and by their entity in the node's world.
type Index struct {
	*kinds
	Tree Tree
	// Newborn are the entities that a worker has spawned, oldest first. It empties the list.
	Newborn []*Entry

	config   Config
	scene    *scenes.Scene
	ghost    ecs.ID
	byID     map[uint64]*Entry
	byEntity []*Entry // by the entity's own id
	// displaced have died, and the world has used their entity's id again before the commit.
	displaced map[ecs.Entity]*Entry
	tombs     map[uint64]tomb
	sweeps    uint64
	// sets are those that an entry leaves when it is forgotten.
	sets []*Set

	// newID is nil on a gateway, which spawns nothing.
	newID      func() uint64
	identified int // how many of the scene's born have been looked at
	// unseen have become the node's own since the last commit, so they could die without the commit's noticing.
	unseen []*Entry
	// unread are the newborn whose stored values are not yet in their records.
	unread []ecs.Entity
}

func (x *Index) newSet(purpose Purpose) *Set {
	x.sets = append(x.sets, &Set{Purpose: purpose})
	return x.sets[len(x.sets)-1]
}

func (x *Index) entries(yield func(*Entry) bool) {
	for e := range Fetched(append(slices.Clip(x.byEntity), slices.SortedFunc(maps.Values(x.displaced), ByAge)...)) {
		if e != nil && !yield(e) {
			return
		}
	}
}

func (x *Index) at(entity ecs.Entity) *Entry {
	if e := dense.At(x.byEntity, entity.ID()); e != nil && e.Entity == entity {
		return e
	}
	return x.displaced[entity]
}

func (x *Index) bind(e *Entry, entity ecs.Entity) {
	place := dense.Reach(&x.byEntity, entity.ID())
	if *place != nil {
		x.displaced[(*place).Entity] = *place
	}
	*place, e.Entity = e, entity
}

func (x *Index) unbind(e *Entry) {
	if dense.At(x.byEntity, e.Entity.ID()) == e {
		x.byEntity[e.Entity.ID()] = nil
	} else {
		delete(x.displaced, e.Entity)
	}
}

// Len counts the entries.
func (x *Index) Len() int { return len(x.byID) }

// Find returns nil for an id that the node does not know.
func (x *Index) Find(id uint64) *Entry { return x.byID[id] }

// Of returns nil for an entity that is not replicated.
func (x *Index) Of(e ecs.Entity) *Entry {
	if entry := x.at(e); entry != nil || x.newID == nil {
		return entry
	}
	x.Identify()
	return x.at(e)
}

// Dead reports an entity whose death this node has lately heard of.
func (x *Index) Dead(id uint64) bool { return x.tombs[id].dead }

// RefID is 0 for an entity that is not replicated.
func (x *Index) RefID(e ecs.Entity) uint64 {
	if e.IsZero() {
		return 0
	}
	entry := x.Of(e)
	if entry == nil {
		return 0
	}
	entry.referencedIn = x.sweeps
	return entry.ID
}

// RefEntity makes a place for an entity that the node does not have, which it takes if it comes.
func (x *Index) RefEntity(id uint64) ecs.Entity {
	if id == 0 || x.byID[id] == nil && x.Dead(id) {
		return ecs.Entity{}
	}
	entry := x.entry(id)
	entry.referencedIn = x.sweeps
	return entry.Entity
}

// entry finds or makes one, with a living entity.
func (x *Index) entry(id uint64) *Entry {
	e := x.byID[id]
	if e == nil {
		e = &Entry{Identity: Identity{ID: id}}
		x.byID[id] = e
	}
	if !e.Own && !x.scene.Alive(e.Entity) {
		x.unbind(e)
		x.bind(e, x.scene.World.NewEntity())
		e.Shown = false
	}
	return e
}

// forget removes an entry and its entity, but not what hangs from that.
func (x *Index) forget(e *Entry) {
	if x.scene.Alive(e.Entity) {
		x.scene.Hierarchy.NoteLink(e.Entity, ecs.Entity{})
		x.scene.Stores.Forget(e.Entity)
		x.scene.World.RemoveEntity(e.Entity)
	}
	delete(x.byID, e.ID)
	x.unbind(e)
	for _, set := range x.sets {
		set.Remove(e)
	}
	e.Own, e.Shown, e.recorded, e.source = false, false, false, nil
}

// A tomb is a tombstone. It keeps a late record from bringing an entity back.
type tomb struct {
	epoch, tick uint64
	dead        bool
}

func (x *Index) addTomb(e *Entry, dead bool) { x.tombs[e.ID] = tomb{e.Epoch, *x.config.Now, dead} }

// IsGhost reports a worker's copy of another's entity.
func (x *Index) IsGhost(entity ecs.Entity) bool {
	x.scene.Deferred.Flush()
	return scenes.Get[ecs.Ghost](x.scene, entity) != nil
}

// GhostTag has the component that ghosts have.
func (x *Index) GhostTag() arche.Mask { return arche.All(x.ghost) }

// IsDistant reports an entity that only stands for one that is too far away to have a copy here.
func (x *Index) IsDistant(entity ecs.Entity) bool {
	e := x.Of(entity)
	return e != nil && !e.Shown
}

// Identify brings a worker's Newborn up to date. It gives out ids in order of birth, whichever entity is asked about first.
func (x *Index) Identify() {
	for born := x.scene.Spawner.Born(); x.identified < len(born); x.identified++ {
		if entity := born[x.identified]; x.at(entity) == nil && x.scene.IsReplicated(entity) {
			e := &Entry{hot: hot{Own: true, Shown: true}, Identity: Identity{ID: x.newID(), Region: NoRegion}}
			x.byID[e.ID] = e
			x.bind(e, entity)
			x.Newborn, x.unseen, x.unread = append(x.Newborn, e), append(x.unseen, e), append(x.unread, entity)
		}
	}
}

func (x *Index) birthOf(e ecs.Entity) uint64 {
	if entry := x.Of(e); entry != nil {
		return entry.ID
	}
	x.config.Engine.Misuse(errors.New("cluster: an entity was spawned on a gateway: spawn on a worker, and in Populate rather than Setup"))
	return 0
}

// dead visits the entries whose entities have gone from the world, given the deaths that a commit found.
func (x *Index) dead(died []snapshot.Slot) iter.Seq[*Entry] {
	return func(yield func(*Entry) bool) {
		gone := func(e *Entry) bool { return e != nil && e.Shown && !x.scene.IsReplicated(e.Entity) }
		for _, slot := range died {
			if e := x.at(x.config.Engine.Snap.Nodes[slot].Entity); gone(e) && !yield(e) {
				return
			}
		}
		for _, e := range x.unseen {
			if gone(e) && !yield(e) {
				return
			}
		}
	}
}

func (x *Index) value(e *Entry, k *Kind) codec.Pointer {
	if k.home == inStore {
		return k.values.Find(e.Entity)
	}
	return x.scene.World.GetUnchecked(e.Entity, k.component)
}

// markReferences begins a sweep. Encoding a value calls RefID for each entity that it names.
func (x *Index) markReferences() {
	x.sweeps++
	var scratch []byte
	for _, k := range x.all {
		if k.codec == nil || !k.codec.HasRefs || k.Index <= pieceKind {
			continue
		}
		for e := range x.entries {
			if e.Shown && x.scene.Alive(e.Entity) && x.value(e, k) != nil {
				scratch, _ = k.encode(scratch[:0], x.value(e, k), x) // what cannot be encoded is reported when it is sent
			}
		}
	}
}

// Simulates reports an entity that is this node's own, or that is between two workers. It changes nothing.
func (x *Index) Simulates(entity ecs.Entity) (own, leaving bool) {
	e := x.at(entity)
	return e != nil && e.Own, e != nil && !e.Own && e.inTransit
}
