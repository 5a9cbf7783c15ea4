package replica

import (
	"errors"
	"maps"
	"reflect"
	"unsafe"

	arche "github.com/mlange-42/arche/ecs"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/bridge"
	"github.com/sightline/sightline/spatial"
)

// Config is what a World needs of its node.
type Config struct {
	*bridge.Server
	Gateway        bool
	Carried, Local []reflect.Type
	// Patience is how many ticks a copy outlasts its source, and a tombstone its entity.
	Patience uint64
	// Now is the last tick that the node has begun.
	Now *uint64
	// Meet puts a player in the roster, and reports false for one who has left. Minds says whether the hides and
	// acquisitions of a player count on this node.
	Meet, Minds func(ecs.PlayerID) bool
	// NewID and Ended are a worker's. Ended is told of each entity that it no longer simulates.
	NewID func() uint64
	Ended func(*Entry)
}

// World is used from the goroutine that ticks.
type World struct {
	Config
	kinds
	scanner
	publisher

	// Policied have hides or acquisitions, and Sources a Sight.
	Policied, Sources Set

	byID     map[uint64]*Entry
	byEntity map[ecs.Entity]*Entry
	tombs    map[uint64]tomb
	// held wait for what they hang from, orphans have no source, and concealed are gone after the next commit.
	held, orphans, concealed Set
	dying                    []*Entry
	sweeps                   uint64

	ghost         ecs.ID
	adding, drops []ecs.ID
	children      []ecs.Entity
	scratch       []byte
}

// A tomb keeps a late record from bringing an entity back.
type tomb struct {
	epoch, tick uint64
	dead        bool
}

// New takes a server that has not ticked.
func New(config Config) (*World, error) {
	w := &World{
		Config: config, Policied: Set{}, Sources: Set{}, held: Set{}, orphans: Set{}, concealed: Set{}, sweeps: 1,
		byID: map[uint64]*Entry{}, byEntity: map[ecs.Entity]*Entry{}, tombs: map[uint64]tomb{},
		ghost: arche.ComponentID[ecs.Ghost](config.Scene.World),
	}
	if err := w.initKinds(config.Carried, config.Local); err != nil {
		return nil, err
	}
	w.Audiences.Shared = (*circles)(w)
	w.Snap.BirthOf = w.birthOf
	if !w.Gateway {
		w.initScanner()
	}
	return w, nil
}

func (w *World) birthOf(e ecs.Entity) uint64 {
	if entry := w.Of(e); entry != nil {
		return entry.ID
	}
	w.Misuse(errors.New("cluster: an entity was spawned on a gateway: spawn on a worker, and in Populate rather than Setup"))
	return 0
}

// Len counts the entries.
func (w *World) Len() int { return len(w.byID) }

// Find returns nil for an id that the node does not know.
func (w *World) Find(id uint64) *Entry { return w.byID[id] }

// Of returns nil for an entity that is not replicated.
func (w *World) Of(e ecs.Entity) *Entry {
	if entry := w.byEntity[e]; entry != nil || w.Gateway {
		return entry
	}
	w.Identify()
	return w.byEntity[e]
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
		e = &Entry{Record: Record{ID: id}}
		w.byID[id] = e
	}
	if !e.Own && !w.Scene.Alive(e.Entity) {
		delete(w.byEntity, e.Entity)
		e.Entity, e.Shown, e.Policy = w.Scene.World.NewEntity(), false, Policy{}
		w.byEntity[e.Entity] = e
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
	delete(w.byEntity, e.Entity)
	for _, set := range [...]Set{w.Policied, w.Sources, w.held, w.orphans, w.concealed} {
		delete(set, e)
	}
	e.Own, e.Shown, e.recorded = false, false, false
}

func (w *World) value(e *Entry, k *Kind) unsafe.Pointer {
	if k.home == inStore {
		return k.values.Find(e.Entity)
	}
	return w.Scene.World.GetUnchecked(e.Entity, k.component)
}

// Place returns where a living entity's top is, and false if that is nowhere.
func (w *World) Place(e ecs.Entity) (at spatial.Point, placed bool) {
	if top := w.Scene.Top(e); !top.IsZero() {
		return w.OwnPlace(top)
	}
	return at, false
}

// OwnPlace is Place for a top.
func (w *World) OwnPlace(top ecs.Entity) (at spatial.Point, placed bool) {
	if value := w.Scene.World.GetUnchecked(top, w.position.component); value != nil {
		at.X, at.Y, at.Height = w.Snap.Schema.Place(value)
		return at, at.Finite()
	}
	return at, false
}

// Above returns the entry that a living one hangs from, or nil.
func (w *World) Above(e *Entry) *Entry {
	above, _ := w.Scene.Link(e.Entity)
	if above.IsZero() {
		return nil
	}
	return w.byEntity[above]
}

// AppendTree appends an entry and all beneath it, parents first.
func (w *World) AppendTree(list []*Entry, top *Entry) []*Entry {
	at := len(list)
	for list = append(list, top); at < len(list); at++ {
		w.children = w.Scene.AppendChildren(w.children[:0], list[at].Entity)
		for _, child := range w.children {
			if entry := w.byEntity[child]; entry != nil && entry != top { // until the commit there may be a cycle
				list = append(list, entry)
			}
		}
	}
	return list
}

// Sweep frees the places that nothing refers to and the old tombs, and tells named of each player that a record names.
func (w *World) Sweep(named func(ecs.PlayerID)) {
	w.sweeps++
	for _, k := range w.all {
		if k.codec != nil && k.codec.HasRefs && k.Index > pieceKind {
			w.markRefs(k)
		}
	}
	for _, e := range w.byID {
		if _, waits := w.concealed[e]; !e.Shown && !e.recorded && !waits && e.referencedIn != w.sweeps {
			w.forget(e)
		}
		for _, player := range e.Players() {
			if player != 0 {
				named(player)
			}
		}
		e.Policy.each(named)
	}
	maps.DeleteFunc(w.tombs, func(_ uint64, t tomb) bool { return t.tick+w.Patience < *w.Now })
}

func (w *World) markRefs(k *Kind) {
	for _, e := range w.byID {
		if !e.Shown || !w.Scene.Alive(e.Entity) {
			continue
		}
		if value := w.value(e, k); value != nil {
			w.scratch, _ = k.encode(w.scratch[:0], value, w) // what cannot be encoded is reported when it is sent
		}
	}
}
