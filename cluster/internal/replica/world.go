package replica

import (
	"maps"
	"reflect"

	arche "github.com/mlange-42/arche/ecs"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/engine"
)

// Config is what a World needs of its node.
type Config struct {
	Engine                   *engine.Engine
	Gateway                  bool
	Carried, Local, Volatile []reflect.Type
	// Now is the last tick that the node has begun.
	Now *uint64
	// Timeout is how many ticks a copy outlasts its source, and a tombstone its entity.
	Timeout uint64
	// Transit is how many ticks an entity may take to reach a region that has a worker.
	Transit uint64
	// Enrol puts a player in the roster, and reports false for one who has left.
	Enrol func(ecs.PlayerID) bool
}

// World is the parts that both kinds of node have. A worker adds an Authority. All belong to the goroutine that ticks.
type World struct {
	*Index
	Format        *Format
	PolicyRecords *PolicyRecords
	Applier       *Applier
	Copies        *Copies
	members       *audienceMembers
}

// New takes an engine that has not ticked. applies says whether the hides and acquisitions of a player count on this node.
func New(config Config, applies func(ecs.PlayerID) bool) (*World, error) {
	e := config.Engine
	x := &Index{kinds: &kinds{}, config: config, scene: e.Scene, byID: map[uint64]*Entry{}, displaced: map[ecs.Entity]*Entry{}, tombs: map[uint64]tomb{}, sweeps: 1}
	if err := x.initKinds(e.Scene, e.Snap.Schema, config.Carried, config.Local); err != nil {
		return nil, err
	}
	if err := x.markVolatile(config.Volatile); err != nil {
		return nil, err
	}
	x.Tree.index = x
	x.ghost = arche.ComponentID[ecs.Ghost](e.Scene.World)
	x.Description = x.describe()
	if e.Sight.Test != nil {
		x.shareAll()
	}
	policies := &PolicyRecords{scene: e.Scene, viewers: e.Viewers, applies: applies, Roots: x.newSet(withPolicy)}
	applier := &Applier{
		index: x, engine: e, policies: policies,
		Sources: x.newSet(withSight), held: x.newSet(held), concealed: x.newSet(concealed),
	}
	copies := &Copies{index: x, applier: applier, orphans: x.newSet(orphaned), claims: map[uint16]uint64{}}
	w := &World{x, &Format{kinds: x.kinds}, policies, applier, copies, &audienceMembers{index: x}}
	e.Audiences.Shared, e.Snap.BirthOf = w.members, x.birthOf
	return w, nil
}

// Sweep frees the entries that nothing refers to and the old tombstones, and returns the players that some record names.
func (w *World) Sweep() (named map[ecs.PlayerID]bool) {
	named = map[ecs.PlayerID]bool{}
	w.markReferences()
	for e := range w.entries {
		if !e.Shown && !e.recorded && !w.Applier.concealed.Has(e) && e.referencedIn != w.sweeps {
			w.forget(e)
		}
		for _, player := range e.Players() {
			if player != 0 {
				named[player] = true
			}
		}
	}
	for e := range w.PolicyRecords.Roots.All {
		for player := range w.PolicyRecords.viewers.Policies.Wishes(e.Entity) {
			named[player] = true
		}
	}
	maps.DeleteFunc(w.tombs, func(_ uint64, t tomb) bool { return t.tick+w.config.Timeout < *w.config.Now })
	return named
}
