package ecs

import (
	"iter"
	"reflect"
	"unsafe"
)

// Store keeps a value of type T for some of a world's entities. Unlike a component, the value may hold slices,
// strings, maps and pointers. It ends with its entity. Every call works inside an open query.
type Store[T any] struct{ table *Values }

// StoreOf returns a scene's one store for T.
func StoreOf[T any](s *Scene) Store[T] { return Store[T]{s.Values(reflect.TypeFor[T]())} }

// Get returns a shallow copy of e's value, to read. To change it, or anything that it points to, use Edit.
func (s Store[T]) Get(e Entity) (value T, ok bool) {
	if kept := (*T)(s.table.Find(e)); kept != nil {
		return *kept, true
	}
	return value, false
}

// Set gives e a value. It fails, and changes nothing, if e is dead or a replicated value is past the size limit.
func (s Store[T]) Set(e Entity, value T) error {
	if err := s.admit(e); err != nil {
		return err
	}
	if err := s.table.check(e, unsafe.Pointer(&value)); err != nil {
		return err
	}
	s.table.Put(e, unsafe.Pointer(&value))
	s.table.resolveValueSoon(e)
	return nil
}

// Edit changes e's value in place, starting from the zero value if it has none, and marks it to be sent. It fails if
// e is dead. It also fails if the edit took a replicated value past the size limit: the edit stands, and no player
// has the value until it fits again.
func (s Store[T]) Edit(e Entity, edit func(value *T)) error {
	if err := s.admit(e); err != nil {
		return err
	}
	value := (*T)(s.table.Find(e))
	if value == nil {
		value = new(T)
	}
	s.table.Put(e, unsafe.Pointer(value))
	edit(value)
	s.table.resolveValueSoon(e)
	return s.table.check(e, unsafe.Pointer(value))
}

func (s Store[T]) admit(e Entity) error {
	if IsPlaceholder(e) {
		return ErrPlaceholder
	} else if !s.table.scene.Alive(e) {
		return &EntityError{e, ErrDead}
	}
	return nil
}

// Remove takes e's value away, if it has one.
func (s Store[T]) Remove(e Entity) { s.table.Remove(e) }

// All visits each entity that has a value, in no useful order. Values may be edited meanwhile, and the one being
// visited may be removed.
func (s Store[T]) All() iter.Seq2[Entity, T] {
	return func(yield func(Entity, T) bool) {
		s.table.scene.Epoch()
		for i := len(s.table.items) - 1; i >= 0; i = min(i, len(s.table.items)) - 1 {
			if item := s.table.items[i]; s.table.scene.Alive(item.entity) && !yield(item.entity, *(*T)(item.value)) {
				return
			}
		}
	}
}
