package replica

import (
	"errors"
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
	// The rest are a worker's. Ended is told of each entity that it no longer simulates, and Repolicied of each whose
	// policy has changed.
	NewID             func() uint64
	Ended, Repolicied func(*Entry)
}

// World is used from the goroutine that ticks.
type World struct {
	Config
	kinds
	index
	scanner
	publisher

	// Policied have hides or acquisitions, and Sources a Sight.
	Policied, Sources Set

	// held wait for what they hang from, orphans have no source, and concealed are gone after the next commit.
	held, orphans, concealed Set
	dying                    []*Entry
	// claims has, by region, the newest that came in the packet in hand.
	claims map[uint16]uint64

	ghost          ecs.ID
	adding, drops  []ecs.ID
	children       []ecs.Entity
	scratch, whole []byte
	sight          ecs.Sight
}

// New takes a server that has not ticked.
func New(config Config) (*World, error) {
	w := &World{
		Config: config, claims: map[uint16]uint64{},
		Policied: Set{Purpose: policied}, Sources: Set{Purpose: sighted},
		held: Set{Purpose: held}, orphans: Set{Purpose: orphaned}, concealed: Set{Purpose: concealed},
		index: index{byID: map[uint64]*Entry{}, displaced: map[ecs.Entity]*Entry{}, tombs: map[uint64]tomb{}, sweeps: 1},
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
	return w.at(above)
}

// AppendTree appends an entry and all beneath it, parents first.
func (w *World) AppendTree(list []*Entry, top *Entry) []*Entry {
	at := len(list)
	for list = append(list, top); at < len(list); at++ {
		w.children = w.Scene.AppendChildren(w.children[:0], list[at].Entity)
		for _, child := range w.children {
			if entry := w.at(child); entry != nil && entry != top { // until the commit there may be a cycle
				list = append(list, entry)
			}
		}
	}
	return list
}
