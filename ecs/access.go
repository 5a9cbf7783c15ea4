package ecs

import (
	"errors"
	"reflect"

	arche "github.com/mlange-42/arche/ecs"

	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/spatial"
)

// ErrDead is returned for an entity that is dead.
var ErrDead = errors.New("it is dead")

// LookUp finds a component's id without registering it, which arche forbids in a locked world.
func (s *Scene) LookUp(typ reflect.Type) (ID, bool) {
	id, known := s.ids[typ]
	if known {
		return id, true
	}
	for _, id := range arche.ComponentIDs(s.World) {
		if info, _ := arche.ComponentInfo(s.World, id); info.Type == typ {
			s.ids[typ] = id
			return id, true
		}
	}
	return id, false
}

// Get returns an entity's component, or nil if it is dead or has none. The pointer dies at any structural change.
func Get[T any](s *Scene, e Entity) *T {
	if id, known := s.LookUp(reflect.TypeFor[T]()); known && s.Alive(e) {
		return (*T)(s.World.GetUnchecked(e, id))
	}
	return nil
}

// Set writes an entity's component, adding it if it is missing. Inside a query, adding waits for Flush.
func Set[T any](s *Scene, e Entity, value T) error {
	s.Flush()
	if !s.Alive(e) {
		return &EntityError{e, ErrDead}
	}
	if component := Get[T](s, e); component != nil {
		if *component = value; len(s.waiting) == 0 {
			return nil
		}
		// An earlier call that still waits must not have the last word.
		s.keep(componentOf{e, reflect.TypeFor[T]()})
		if reflect.TypeFor[T]() == reflect.TypeFor[Scope]() {
			delete(s.wantsScope, e)
		}
		if reflect.TypeFor[T]() != reflect.TypeFor[Parent]() {
			return nil
		}
	} else if typ := reflect.TypeFor[T](); !s.plain[typ] {
		if err := schema.CheckPlain(typ); err != nil {
			return &EntityError{e, err}
		}
		s.plain[typ] = true
	}
	add(s, e, value)
	return nil
}

// add is apart from Set so that value moves to the heap only when it must.
func add[T any](s *Scene, e Entity, value T) {
	if scope, is := any(value).(Scope); is && s.World.IsLocked() {
		s.wantsScope[e] = scope
	}
	s.Do(func() {
		if s.Alive(e) {
			*(*T)(s.Ensure(e, arche.ComponentID[T](s.World))) = value
		}
	})
}

// Remove takes a component off an entity, if it is there. Inside a query it waits for Flush.
func Remove[T any](s *Scene, e Entity) {
	if reflect.TypeFor[T]() == reflect.TypeFor[Scope]() && s.World.IsLocked() {
		s.wantsScope[e] = 0
	}
	component := componentOf{e, reflect.TypeFor[T]()}
	var calledOff *bool
	if s.World.IsLocked() {
		if calledOff = s.removals[component]; calledOff == nil {
			calledOff = new(bool)
			s.removals[component] = calledOff
		}
	}
	s.Do(func() {
		if id, known := s.LookUp(component.typ); known && s.Alive(e) && (calledOff == nil || !*calledOff) {
			s.Drop(e, id)
		}
	})
}

type componentOf struct {
	entity Entity
	typ    reflect.Type
}

// keep calls off the removals of a component that wait for Flush.
func (s *Scene) keep(component componentOf) {
	if calledOff := s.removals[component]; calledOff != nil {
		*calledOff = true
		delete(s.removals, component)
	}
}

// Scope returns a living entity's scope, counting a Set or Remove that still waits.
func (s *Scene) Scope(e Entity) Scope {
	if len(s.wantsScope) > 0 {
		if scope, waits := s.wantsScope[e]; waits {
			return scope
		}
	}
	if scope := (*Scope)(s.World.GetUnchecked(e, s.IDs.Scope)); scope != nil {
		return *scope
	}
	return 0
}

// Owner returns an entity's own owner, or for a piece without one, its root's. It is 0 for a dead entity.
func (s *Scene) Owner(e Entity) (owner PlayerID) {
	s.climb(e, func(e Entity, piece bool) bool {
		if own := (*Owner)(s.World.GetUnchecked(e, s.IDs.Owner)); own != nil {
			owner = own.Player
		}
		return owner == 0 && piece
	})
	return owner
}

// Place returns the position and layer of e's top.
func (s *Scene) Place(of *schema.Schema, e Entity) (at spatial.Point, layer spatial.Layer, ok bool) {
	s.Flush()
	top := s.Top(e)
	position, known := s.LookUp(of.Position.Type)
	if top.IsZero() || !known || !s.World.HasUnchecked(top, position) {
		return at, 0, false
	}
	at.X, at.Y, at.Height = of.Place(s.World.GetUnchecked(top, position))
	if on := (*Layer)(s.World.GetUnchecked(top, s.IDs.Layer)); on != nil {
		layer = on.ID
	}
	return at, layer, true
}
