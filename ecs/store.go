package ecs

import (
	"iter"
	"reflect"
	"unsafe"

	"github.com/sightline/sightline/internal/dense"
)

// Store keeps a value of type T for some of a world's entities. Unlike a component, the value may hold slices,
// strings, maps and pointers. It ends with its entity. Every call works inside an open query.
type Store[T any] struct {
	scene *Scene
	table *valueTable
}

// StoreOf returns a scene's one store for T.
func StoreOf[T any](s *Scene) Store[T] { return Store[T]{s, s.Values(reflect.TypeFor[T]()).valueTable} }

// Get returns a shallow copy of e's value, to read. To change it, or anything that it points to, use Edit.
func (s Store[T]) Get(e Entity) (value T, ok bool) {
	if kept := (*T)(s.table.Find(e)); kept != nil {
		return *kept, true
	}
	return value, false
}

// Set gives e a value. It fails, and changes nothing, if e is dead or a replicated value is past the size limit.
func (s Store[T]) Set(e Entity, value T) error {
	if !s.scene.Alive(e) {
		return &EntityError{e, ErrDead}
	}
	if err := s.table.check(e, unsafe.Pointer(&value)); err != nil {
		return err
	}
	s.table.Put(e, unsafe.Pointer(&value))
	return nil
}

// Edit changes e's value in place, starting from the zero value if it has none, and marks it to be sent. It fails if
// e is dead. It also fails if the edit took a replicated value past the size limit: the edit stands, and no player
// has the value until it fits again.
func (s Store[T]) Edit(e Entity, edit func(value *T)) error {
	if !s.scene.Alive(e) {
		return &EntityError{e, ErrDead}
	}
	value := (*T)(s.table.Find(e))
	if value == nil {
		value = new(T)
	}
	s.table.Put(e, unsafe.Pointer(value))
	edit(value)
	return s.table.check(e, unsafe.Pointer(value))
}

// Remove takes e's value away, if it has one.
func (s Store[T]) Remove(e Entity) { s.table.Remove(e) }

// All visits each entity that has a value, in no useful order. Values may be edited meanwhile, and the one being
// visited may be removed.
func (s Store[T]) All() iter.Seq2[Entity, T] {
	return func(yield func(Entity, T) bool) {
		s.scene.Epoch()
		for i := len(s.table.items) - 1; i >= 0; i = min(i, len(s.table.items)) - 1 {
			if item := s.table.items[i]; s.scene.Alive(item.entity) && !yield(item.entity, *(*T)(item.value)) {
				return
			}
		}
	}
}

// Values is a Store without its type, as replication uses it.
type Values struct{ *valueTable }

type valueTable struct {
	scene *Scene
	index dense.Table[int] // by entity id: 1 + the place in items
	items []valueItem
	sweep int

	// Set on a server for a replicated type.
	fits   func(unsafe.Pointer) error
	edited []Entity
	// Set on a cluster's worker.
	touched func(Entity)
}

type valueItem struct {
	entity Entity
	value  unsafe.Pointer
	edited bool
}

// Values returns the store for a type.
func (s *Scene) Values(typ reflect.Type) Values {
	if s.stores[typ].valueTable == nil {
		s.stores[typ] = Values{&valueTable{scene: s}}
	}
	return s.stores[typ]
}

// ForgetValues removes all of e's stored values.
func (s *Scene) ForgetValues(e Entity) {
	if len(s.stores) > 0 {
		for _, store := range s.stores {
			store.Remove(e)
		}
	}
}

// Track starts recording edits, and has Set and Edit ask fits about each value.
func (v Values) Track(fits func(unsafe.Pointer) error) { v.fits = fits }

// TakeEdited returns the entities whose values were set, edited or removed. It is valid until the next edit.
func (v Values) TakeEdited() []Entity {
	edited := v.edited
	for _, e := range edited {
		if item := v.item(e); item != nil {
			item.edited = false
		}
	}
	v.edited = edited[:0]
	return edited
}

func (t *valueTable) check(e Entity, value unsafe.Pointer) error {
	if t.fits != nil {
		if err := t.fits(value); err != nil {
			return &EntityError{e, err}
		}
	}
	return nil
}

func (t *valueTable) item(e Entity) *valueItem {
	t.scene.Epoch()
	if at := t.index.Get(e.ID()); at != 0 && t.items[at-1].entity == e {
		return &t.items[at-1]
	}
	return nil
}

// Find returns a living entity's value, or nil.
func (t *valueTable) Find(e Entity) unsafe.Pointer {
	if item := t.item(e); item != nil && t.scene.Alive(e) {
		return item.value
	}
	return nil
}

// Put keeps value, which points to the store's type, for a living entity.
func (t *valueTable) Put(e Entity, value unsafe.Pointer) {
	if t.touched != nil {
		t.touched(e)
	}
	item := t.item(e)
	if item == nil {
		t.sweepSome()
		at := t.index.Put(e.ID())
		if *at == 0 {
			t.items = append(t.items, valueItem{})
			*at = len(t.items)
		}
		item = &t.items[*at-1]
		*item = valueItem{entity: e}
	}
	if item.value = value; !item.edited && t.fits != nil {
		item.edited, t.edited = true, append(t.edited, e)
	}
}

// sweepSome frees the values of entities that the game removed through arche, faster than new ones come.
func (t *valueTable) sweepSome() {
	for i := 0; i < 2 && len(t.items) > 0; i++ {
		t.sweep = (t.sweep + 1) % len(t.items)
		if e := t.items[t.sweep].entity; !t.scene.Alive(e) {
			t.Remove(e)
		}
	}
}

// Remove reports whether e had a value.
func (t *valueTable) Remove(e Entity) bool {
	item := t.item(e)
	if item == nil {
		return false
	}
	if t.touched != nil {
		t.touched(e)
	}
	if !item.edited && t.fits != nil {
		t.edited = append(t.edited, e)
	}
	last := len(t.items) - 1
	*item = t.items[last]
	*t.index.Find(item.entity.ID()) = t.index.Get(e.ID())
	t.index.Delete(e.ID())
	t.items[last] = valueItem{}
	t.items = t.items[:last]
	return true
}

func (t *valueTable) clear() { *t = valueTable{scene: t.scene, fits: t.fits} }
