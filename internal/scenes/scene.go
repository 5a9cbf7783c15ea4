// Package scenes keeps a game's world with what Sightline adds to it: hierarchy, spawns, stored values, and the changes that
// must wait for an open query to end.
package scenes

import (
	"errors"

	arche "github.com/mlange-42/arche/ecs"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/layout"
)

// Scene is a world, and the parts that Sightline keeps beside it. Its own methods read and write components. All calls
// work inside an open query: what arche forbids there waits for Deferred.Flush, which follows each system.
type Scene struct {
	World *ecs.World
	// IDs are the world's ids for Sightline's components.
	IDs IDs

	Deferred     Deferred
	Faults       Faults
	Types        Types
	Hierarchy    Hierarchy
	Spawner      Spawner
	Placeholders Placeholders
	Stores       Stores

	scratch    []ecs.ID
	query      arche.Query // here, since it would otherwise be allocated in each tick
	replicated arche.CachedFilter
	filters    map[arche.MaskFilter]*arche.MaskFilter
	verdicts   map[layout.Archetype]error // of CheckComponents

	// A Reset tells nobody, but it drops the world's resources.
	marker arche.ResID
	token  *resetMarker
	epoch  uint32
}

// IDs are the component ids that Sightline uses often.
type IDs struct {
	Replicated, Layer, Owner, Parent, Piece, Pawn, Acquisition, Sight, Size, Scope ecs.ID
	Remembered, Priority, Prefab, Stale, Predicted, Pending, SpawnKey              ecs.ID
}

type resetMarker struct{ _ byte }

// New takes a world that is not locked, and that no other Scene uses.
func New(world *ecs.World) (*Scene, error) {
	if err := layout.Check(); err != nil {
		return nil, err
	}
	if world == nil || world.IsLocked() {
		return nil, errors.New("the world is nil, or locked by an open query")
	}
	s := &Scene{
		World: world, Deferred: newDeferred(world), Types: Types{world: world},
		filters: map[arche.MaskFilter]*arche.MaskFilter{}, verdicts: map[layout.Archetype]error{},
		marker: arche.ResourceID[resetMarker](world), token: &resetMarker{},
	}
	if world.Resources().Has(s.marker) {
		return nil, errors.New("the world already belongs to a server or a client: each needs its own")
	}
	world.Resources().Add(s.marker, s.token)
	s.IDs = IDs{
		arche.ComponentID[ecs.Replicated](world), arche.ComponentID[ecs.Layer](world), arche.ComponentID[ecs.Owner](world),
		arche.ComponentID[ecs.Parent](world), arche.ComponentID[ecs.Piece](world), arche.ComponentID[ecs.Pawn](world),
		arche.ComponentID[ecs.Acquisition](world), arche.ComponentID[ecs.Sight](world), arche.ComponentID[ecs.Size](world),
		arche.ComponentID[ecs.Scope](world), arche.ComponentID[ecs.Remembered](world), arche.ComponentID[ecs.Priority](world),
		arche.ComponentID[ecs.Prefab](world), arche.ComponentID[ecs.Stale](world), arche.ComponentID[ecs.Predicted](world),
		arche.ComponentID[ecs.Pending](world), arche.ComponentID[ecs.SpawnKey](world),
	}
	s.replicated = world.Cache().Register(new(arche.All(s.IDs.Replicated)))
	s.Faults, s.Placeholders = Faults{world: world, deferred: &s.Deferred}, Placeholders{scene: s, promised: map[ecs.Entity]*promise{}}
	s.Hierarchy, s.Spawner, s.Stores = Hierarchy{scene: s}, Spawner{scene: s, early: Values{scene: s}}, Stores{scene: s}
	return s, nil
}

// Epoch rises when the world has been Reset, after which old entities can be mistaken for new ones.
func (s *Scene) Epoch() uint32 {
	if !s.World.Resources().Has(s.marker) {
		s.World.Resources().Add(s.marker, s.token)
		s.epoch++
		s.Spawner.born, s.Hierarchy.links = s.Spawner.born[:0], dense.Forest{}
		s.Spawner.early.clear()
		clear(s.Placeholders.promised)
		for _, store := range s.Stores.list {
			store.clear()
		}
	}
	return s.epoch
}

// Alive is false for any entity that is dead, foreign, or despawned inside the query that is still open.
func (s *Scene) Alive(e ecs.Entity) bool {
	return layout.Alive(s.World, e) && (len(s.Deferred.doomed) == 0 || !s.Hierarchy.isDoomed(e))
}

// IsReplicated reports whether e is alive and replicated, counting an Adopt that still waits.
func (s *Scene) IsReplicated(e ecs.Entity) bool {
	return s.Alive(e) && (s.World.HasUnchecked(e, s.IDs.Replicated) || s.Deferred.adopting[e])
}

// Replicated is the filter of all replicated entities.
func (s *Scene) Replicated() arche.Filter { return &s.replicated }

// Query starts a query over the entities that have all the components of one mask, and none of another.
func (s *Scene) Query(with, without arche.Mask) arche.Query {
	key := arche.MaskFilter{Include: with, Exclude: without}
	filter := s.filters[key]
	if filter == nil { // arche keeps a pointer to the filter, which would otherwise be allocated each time
		filter = new(key)
		s.filters[key] = filter
	}
	s.Deferred.Flush()
	return s.World.Query(filter)
}
