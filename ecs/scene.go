package ecs

import (
	"errors"

	arche "github.com/mlange-42/arche/ecs"

	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/layout"
)

// Scene is a world, with what Sightline keeps beside it. Its calls work inside an open query: what arche forbids
// there waits for Flush, which the schedule calls after each system.
type Scene struct {
	World *World
	// IDs are the world's ids for Sightline's components.
	IDs IDs
	// Report is told of the faults that no call can return. A server or a client sets it.
	Report func(error)

	heldPanic *PanicError

	held
	placeholders
	types
	links   dense.Forest // by entity id; a hint, since games may also write Parent themselves
	handles []Entity     // by entity id, for links
	born    []Entity
	early   Values // of earlyCalls
	stores  []*Values
	scratch []ID

	replicated arche.CachedFilter
	filters    map[arche.MaskFilter]*arche.MaskFilter

	// A Reset tells nobody, but it drops the world's resources.
	marker arche.ResID
	token  *resetMarker
	epoch  uint32
}

// IDs are the component ids that Sightline uses often.
type IDs struct {
	Replicated, Layer, Owner, Parent, Piece, Pawn, Acquisition, Sight, Size, Scope ID
	Remembered, Priority, Prefab, Stale, Predicted, Pending, SpawnKey              ID
}

type resetMarker struct{ _ byte }

// NewScene takes a world that is not locked, and that no other Scene uses.
func NewScene(world *World) (*Scene, error) {
	if err := layout.Check(); err != nil {
		return nil, err
	}
	if world == nil || world.IsLocked() {
		return nil, errors.New("the world is nil, or locked by an open query")
	}
	s := &Scene{
		World: world, held: newHeld(), filters: map[arche.MaskFilter]*arche.MaskFilter{},
		types:  types{verdicts: map[layout.Archetype]error{}},
		marker: arche.ResourceID[resetMarker](world), token: &resetMarker{},
	}
	if world.Resources().Has(s.marker) {
		return nil, errors.New("the world already belongs to a server or a client: each needs its own")
	}
	world.Resources().Add(s.marker, s.token)
	s.IDs = IDs{
		arche.ComponentID[Replicated](world), arche.ComponentID[Layer](world), arche.ComponentID[Owner](world),
		arche.ComponentID[Parent](world), arche.ComponentID[Piece](world), arche.ComponentID[Pawn](world),
		arche.ComponentID[Acquisition](world), arche.ComponentID[Sight](world), arche.ComponentID[Size](world),
		arche.ComponentID[Scope](world), arche.ComponentID[Remembered](world), arche.ComponentID[Priority](world),
		arche.ComponentID[Prefab](world), arche.ComponentID[Stale](world), arche.ComponentID[Predicted](world),
		arche.ComponentID[Pending](world), arche.ComponentID[SpawnKey](world),
	}
	s.promised = map[Entity]*promise{}
	s.replicated, s.early.scene = world.Cache().Register(new(arche.All(s.IDs.Replicated))), s
	return s, nil
}

// Epoch rises when the world has been Reset, after which old entities can be mistaken for new ones.
func (s *Scene) Epoch() uint32 {
	if !s.World.Resources().Has(s.marker) {
		s.World.Resources().Add(s.marker, s.token)
		s.epoch++
		s.born, s.links = s.born[:0], dense.Forest{}
		s.early.clear()
		clear(s.promised)
		for _, store := range s.stores {
			store.clear()
		}
	}
	return s.epoch
}

// Alive is false for any entity that is dead, foreign, or despawned inside the query that is still open.
func (s *Scene) Alive(e Entity) bool {
	return layout.Alive(s.World, e) && (len(s.doomed) == 0 || !s.isDoomed(e))
}

// IsReplicated reports whether e is alive and replicated, counting an Adopt that still waits.
func (s *Scene) IsReplicated(e Entity) bool {
	return s.Alive(e) && (s.World.HasUnchecked(e, s.IDs.Replicated) || s.adopting[e])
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
	s.Flush()
	return s.World.Query(filter)
}
