package ecs

import (
	"iter"

	"github.com/sightline/sightline/internal/codec"
)

// Store keeps a value of type T for some of a world's entities. Unlike a component, the value may hold slices,
// strings, maps and pointers. It ends with its entity. Every call works inside an open query.
type Store[T any] struct{ table table }

// A table is the untyped memory behind a Store, which a server or a client keeps.
type table interface {
	Writable(Entity) error
	Find(Entity) codec.Pointer
	Put(Entity, codec.Pointer)
	Remove(Entity) bool
	Check(Entity, codec.Pointer) error
	ResolveSoon(Entity)
	Len() int
	At(int) (Entity, codec.Pointer)
}

// NewStore is how the library makes a store. A game gets one from sightline.StoreOf.
func NewStore[T any](values table) Store[T] { return Store[T]{values} }

// Get returns a shallow copy of e's value, to read. To change it, or anything that it points to, use Edit.
func (s Store[T]) Get(e Entity) (value T, ok bool) {
	if kept := (*T)(s.table.Find(e)); kept != nil {
		return *kept, true
	}
	return value, false
}

// Set gives e a value. It fails, and changes nothing, if e is dead or a cluster's ghost, or a replicated value is past the size limit.
func (s Store[T]) Set(e Entity, value T) error {
	if err := s.table.Writable(e); err != nil {
		return err
	}
	if err := s.table.Check(e, codec.Pointer(&value)); err != nil {
		return err
	}
	s.table.Put(e, codec.Pointer(&value))
	s.table.ResolveSoon(e)
	return nil
}

// Edit changes e's value in place, starting from the zero value if it has none, and marks it to be sent. It fails if
// e is dead or a cluster's ghost. It also fails if the edit took a replicated value past the size limit: the edit stands, and no player
// has the value until it fits again.
func (s Store[T]) Edit(e Entity, edit func(value *T)) error {
	if err := s.table.Writable(e); err != nil {
		return err
	}
	value := (*T)(s.table.Find(e))
	if value == nil {
		value = new(T)
	}
	s.table.Put(e, codec.Pointer(value))
	edit(value)
	s.table.ResolveSoon(e)
	return s.table.Check(e, codec.Pointer(value))
}

// Remove takes e's value away, if it has one.
func (s Store[T]) Remove(e Entity) { s.table.Remove(e) }

// All visits each entity that has a value, in no useful order. Values may be edited meanwhile, and the one being
// visited may be removed.
func (s Store[T]) All() iter.Seq2[Entity, T] {
	return func(yield func(Entity, T) bool) {
		for i := s.table.Len() - 1; i >= 0; i = min(i, s.table.Len()) - 1 {
			if e, value := s.table.At(i); value != nil && !yield(e, *(*T)(value)) {
				return
			}
		}
	}
}
