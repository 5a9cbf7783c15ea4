package scenes

import (
	"cmp"
	"reflect"

	arche "github.com/mlange-42/arche/ecs"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/codec"
)

// Get returns an entity's component, or nil if it is dead or has none. The pointer dies at any structural change.
func Get[T any](s *Scene, e ecs.Entity) *T {
	if id, known := s.Types.LookUp(reflect.TypeFor[T]()); known && s.Alive(e) {
		return (*T)(s.World.GetUnchecked(e, id))
	}
	return nil
}

// Set writes an entity's component, adding it if it is missing. Inside a query, adding waits for Flush.
func Set[T any](s *Scene, e ecs.Entity, value T) error {
	s.Deferred.Flush()
	if link := linkIn(&value); ecs.IsPlaceholder(e) || link != nil && ecs.IsPlaceholder(*link) {
		return setLater(s, e, value)
	}
	holdsPlaceholder, err := s.Placeholders.find(s.Types.typeOf(reflect.TypeFor[T]()), codec.Pointer(&value))
	if err == nil {
		err = set(s, e, &value)
	}
	if err == nil && linkIn(&value) != nil {
		s.Hierarchy.noteLinkSoon(e)
	}
	if err == nil && holdsPlaceholder {
		s.Placeholders.resolveComponentSoon(e, reflect.TypeFor[T]())
	}
	return err
}

func set[T any](s *Scene, e ecs.Entity, value *T) error {
	if !s.Alive(e) {
		return &ecs.EntityError{Entity: e, Err: ecs.ErrDead}
	}
	if component := Get[T](s, e); component != nil {
		*component = *value
		if len(s.Deferred.waiting) == 0 {
			return nil
		}
		// An earlier call that still waits must not have the last word.
		s.Deferred.keep(componentOf{e, reflect.TypeFor[T]()})
		if reflect.TypeFor[T]() == reflect.TypeFor[ecs.Scope]() {
			delete(s.Deferred.wantsScope, e)
		}
		if reflect.TypeFor[T]() != reflect.TypeFor[ecs.Parent]() {
			return nil
		}
	} else if err := checkPlain[T](s, e); err != nil {
		return err
	}
	add(s, e, *value)
	return nil
}

// linkIn returns the entity that a Parent or a Piece names, and nil for any other component.
func linkIn[T any](value *T) *ecs.Entity {
	switch link := any(value).(type) {
	case *ecs.Parent:
		return &link.Entity
	case *ecs.Piece:
		return &link.Root
	}
	return nil
}

// setLater is apart from Set so that value moves to the heap only when it must.
func setLater[T any](s *Scene, e ecs.Entity, value T) error {
	link := cmp.Or(linkIn(&value), new(ecs.Entity))
	return cmp.Or(checkPlain[T](s, e), s.Placeholders.awaitBoth(e, *link, func(e, above ecs.Entity) {
		*link = above
		_ = Set(s, e, value) // it does nothing to an entity that has died meanwhile
	}))
}

func checkPlain[T any](s *Scene, e ecs.Entity) error {
	if err := s.Types.typeOf(reflect.TypeFor[T]()).notPlain; err != nil {
		return &ecs.EntityError{Entity: e, Err: err}
	}
	return nil
}

// add is apart from Set so that value moves to the heap only when it must.
func add[T any](s *Scene, e ecs.Entity, value T) {
	if scope, is := any(value).(ecs.Scope); is && s.World.IsLocked() {
		s.Deferred.wantsScope[e] = scope
	}
	s.Deferred.Do(func() {
		if s.Alive(e) {
			*(*T)(s.Ensure(e, arche.ComponentID[T](s.World))) = value
		}
	})
}

// Remove takes a component off an entity, if it is there. Inside a query it waits for Flush.
func Remove[T any](s *Scene, e ecs.Entity) {
	if reflect.TypeFor[T]() == reflect.TypeFor[ecs.Scope]() && s.World.IsLocked() {
		s.Deferred.wantsScope[e] = 0
	}
	component := componentOf{e, reflect.TypeFor[T]()}
	var calledOff *bool
	if s.World.IsLocked() {
		calledOff = s.Deferred.removals[component]
		if calledOff == nil {
			calledOff = new(bool)
			s.Deferred.removals[component] = calledOff
		}
	}
	s.Deferred.Do(func() {
		if id, known := s.Types.LookUp(component.typ); known && s.Alive(e) && (calledOff == nil || !*calledOff) {
			s.Drop(e, id)
		}
	})
}

// Scope returns a living entity's scope, counting a Set or Remove that still waits.
func (s *Scene) Scope(e ecs.Entity) ecs.Scope {
	if len(s.Deferred.wantsScope) > 0 {
		if scope, waits := s.Deferred.wantsScope[e]; waits {
			return scope
		}
	}
	if scope := (*ecs.Scope)(s.World.GetUnchecked(e, s.IDs.Scope)); scope != nil {
		return *scope
	}
	return 0
}

// Ensure returns a living entity's component, adding it if it is missing. The world must be unlocked for that.
func (s *Scene) Ensure(e ecs.Entity, component ecs.ID) codec.Pointer {
	if !s.World.HasUnchecked(e, component) {
		s.scratch = append(s.scratch[:0], component)
		s.World.Add(e, s.scratch...)
	}
	return s.World.GetUnchecked(e, component)
}

// Drop removes a living entity's component, if it is there. The world must be unlocked.
func (s *Scene) Drop(e ecs.Entity, component ecs.ID) {
	if s.World.HasUnchecked(e, component) {
		s.scratch = append(s.scratch[:0], component)
		s.World.Remove(e, s.scratch...)
	}
}

// Tag adds or removes a component that holds nothing.
func (s *Scene) Tag(e ecs.Entity, tag ecs.ID, wanted bool) {
	if wanted {
		s.Ensure(e, tag)
	} else {
		s.Drop(e, tag)
	}
}
