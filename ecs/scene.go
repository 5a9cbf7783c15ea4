package ecs

import (
	"errors"
	"reflect"
	"unsafe"

	arche "github.com/mlange-42/arche/ecs"

	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/layout"
	"github.com/sightline/sightline/internal/schema"
)

// Scene is a world, with what Sightline keeps beside it. Its calls work inside an open query: what arche forbids
// there waits for Flush, which the schedule calls after each system.
type Scene struct {
	World *World
	// IDs are the world's ids for Sightline's components.
	IDs IDs

	waiting     []func()
	doomed      map[Entity]bool
	wantsParent map[Entity]Entity
	wantsScope  map[Entity]Scope
	adopting    map[Entity]bool
	removals    map[componentOf]*bool
	links       dense.Forest // by entity id; a hint, since games may also write Parent themselves
	handles     []Entity     // by entity id, for links
	born        []Entity
	scratch     []ID

	replicated arche.CachedFilter
	query      arche.Query
	verdicts   map[layout.Archetype]error

	ids    map[reflect.Type]ID
	plain  map[reflect.Type]bool
	stores map[reflect.Type]Values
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

// ErrNotReplicated is returned for an entity that is dead, or was neither spawned nor adopted.
var ErrNotReplicated = errors.New("it is dead, or is not replicated")

// NewScene takes a world that is not locked, and that no other Scene uses.
func NewScene(world *World) (*Scene, error) {
	if err := layout.Check(); err != nil {
		return nil, err
	}
	if world == nil || world.IsLocked() {
		return nil, errors.New("the world is nil, or locked by an open query")
	}
	s := &Scene{
		World: world, doomed: map[Entity]bool{}, wantsParent: map[Entity]Entity{}, wantsScope: map[Entity]Scope{},
		adopting: map[Entity]bool{}, removals: map[componentOf]*bool{},
		ids: map[reflect.Type]ID{}, plain: map[reflect.Type]bool{}, stores: map[reflect.Type]Values{},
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
	s.replicated, s.verdicts = world.Cache().Register(new(arche.All(s.IDs.Replicated))), map[layout.Archetype]error{}
	return s, nil
}

// Epoch rises when the world has been Reset, after which old entities can be mistaken for new ones.
func (s *Scene) Epoch() uint32 {
	if !s.World.Resources().Has(s.marker) {
		s.World.Resources().Add(s.marker, s.token)
		s.epoch++
		s.born, s.links = s.born[:0], dense.Forest{}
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

// Do runs change at once if the world is unlocked, and else at the next Flush.
func (s *Scene) Do(change func()) {
	if s.World.IsLocked() {
		s.waiting = append(s.waiting, change)
	} else {
		s.Flush()
		change()
	}
}

// Flush makes the changes that waited, in order. It does nothing while the world is locked.
func (s *Scene) Flush() {
	if len(s.waiting) == 0 || s.World.IsLocked() {
		return
	}
	waiting := s.waiting
	s.waiting = nil
	clear(s.doomed)
	clear(s.wantsParent)
	clear(s.wantsScope)
	clear(s.adopting)
	clear(s.removals)
	for _, change := range waiting {
		change()
	}
}

// Spawn makes a replicated entity with the given components, and hands it to init, which may be nil.
// It returns the entity, or the zero entity if the spawn waits for Flush.
func (s *Scene) Spawn(init func(Entity), components ...ID) Entity {
	if s.World.IsLocked() {
		kept := append([]ID(nil), components...)
		s.Do(func() { s.Spawn(init, kept...) })
		return Entity{}
	}
	s.Flush()
	s.Epoch()
	s.scratch = append(append(s.scratch[:0], components...), s.IDs.Replicated)
	e := s.World.NewEntity(s.scratch...)
	if s.born = append(s.born, e); init != nil {
		init(e)
	}
	return e
}

// Adopt makes one of the game's own entities replicated. It does nothing to one that is dead or replicated already.
func (s *Scene) Adopt(e Entity) {
	if s.World.IsLocked() {
		s.adopting[e] = true
	}
	s.Do(func() {
		if s.Epoch(); s.Alive(e) {
			s.Ensure(e, s.IDs.Replicated)
			s.born = append(s.born, e)
		}
	})
}

// TakeBorn returns what was spawned or adopted since the last call, in order. It is valid until the next spawn.
func (s *Scene) TakeBorn() []Entity {
	born := s.born
	s.born = dense.Empty(born)
	return born
}

// Ensure returns a living entity's component, adding it if it is missing. The world must be unlocked for that.
func (s *Scene) Ensure(e Entity, component ID) unsafe.Pointer {
	if !s.World.HasUnchecked(e, component) {
		s.scratch = append(s.scratch[:0], component)
		s.World.Add(e, s.scratch...)
	}
	return s.World.GetUnchecked(e, component)
}

// Drop removes a living entity's component, and reports whether it had one. The world must be unlocked.
func (s *Scene) Drop(e Entity, component ID) bool {
	had := s.World.HasUnchecked(e, component)
	if had {
		s.scratch = append(s.scratch[:0], component)
		s.World.Remove(e, s.scratch...)
	}
	return had
}

// Tag adds or removes a component that holds nothing.
func (s *Scene) Tag(e Entity, tag ID, wanted bool) {
	if wanted {
		s.Ensure(e, tag)
	} else {
		s.Drop(e, tag)
	}
}

// CheckComponents fails while a replicated entity has a component that holds a pointer, registered or not.
func (s *Scene) CheckComponents() (err error) {
	s.query = s.World.Query(&s.replicated)
	for more := s.query.Next(); more; {
		archetype, entities := layout.Table(&s.query)
		verdict, known := s.verdicts[archetype]
		if !known {
			for _, id := range s.query.Ids() {
				info, _ := arche.ComponentInfo(s.World, id)
				verdict = errors.Join(verdict, schema.CheckPlain(info.Type))
			}
			s.verdicts[archetype] = verdict
		}
		if verdict != nil {
			err = &EntityError{entities[0], verdict}
		}
		more = s.query.Step(len(entities))
	}
	return err
}

// Replicated is the filter of all replicated entities.
func (s *Scene) Replicated() arche.Filter { return &s.replicated }
