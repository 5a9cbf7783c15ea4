package scenes

import (
	"iter"
	"reflect"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/cache"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/dense"
)

// Values is a Store without its type, as replication uses it.
type Values struct {
	scene      *Scene
	typ        reflect.Type
	references *codec.References // nil if the type can hold no entity
	index      dense.Table[int]  // by entity id: 1 + the place in items
	items      []valueItem
	sweep      int

	// Set on a server for a replicated type.
	fits   func(codec.Pointer) error
	edited []ecs.Entity
	// Set on a cluster's worker.
	writable func(ecs.Entity) error
	touched  func(ecs.Entity)
}

type valueItem struct {
	entity ecs.Entity
	value  codec.Pointer
	edited bool
	// resolving is set while a search for placeholders waits.
	resolving bool
}

// StoreOf returns a scene's one store for T.
func StoreOf[T any](s *Scene) ecs.Store[T] { return ecs.NewStore[T](s.Stores.Of(reflect.TypeFor[T]())) }

// Stores are a scene's stored values, by type.
type Stores struct {
	scene *Scene
	list  []*Values
}

// Of returns the store for a type.
func (ss *Stores) Of(typ reflect.Type) *Values {
	info := ss.scene.Types.typeOf(typ)
	if info.values == nil {
		info.values = &Values{scene: ss.scene, typ: typ, references: info.references}
		ss.list = append(ss.list, info.values)
	}
	return info.values
}

// All visits the store of each type that has had one.
func (ss *Stores) All() iter.Seq2[reflect.Type, *Values] {
	return func(yield func(reflect.Type, *Values) bool) {
		for _, store := range ss.list {
			if !yield(store.typ, store) {
				return
			}
		}
	}
}

// Forget removes all of e's stored values.
func (ss *Stores) Forget(e ecs.Entity) {
	for _, store := range ss.list {
		store.Remove(e)
	}
}

// Observe has touched called with each entity whose value is about to be set, edited or removed.
func (v *Values) Observe(touched func(ecs.Entity)) { v.touched = touched }

// Restrict has Set and Edit fail for the entities that writable refuses.
func (v *Values) Restrict(writable func(ecs.Entity) error) { v.writable = writable }

// Writable fails for a placeholder, a dead entity, and one whose value another server keeps.
func (v *Values) Writable(e ecs.Entity) error {
	switch {
	case ecs.IsPlaceholder(e):
		return ecs.ErrPlaceholder
	case !v.scene.Alive(e):
		return &ecs.EntityError{Entity: e, Err: ecs.ErrDead}
	case v.writable != nil:
		return v.writable(e)
	}
	return nil
}

// Track starts recording edits, and has Set and Edit ask fits about each value.
func (v *Values) Track(fits func(codec.Pointer) error) { v.fits = fits }

// TakeEdited returns the entities whose values were set, edited or removed. It is valid until the next edit.
func (v *Values) TakeEdited() []ecs.Entity {
	edited := v.edited
	for _, e := range edited {
		if item := v.item(e); item != nil {
			item.edited = false
		}
	}
	v.edited = edited[:0]
	return edited
}

// Len counts the values, with those of dead entities that have not been freed yet.
func (v *Values) Len() int {
	v.scene.Epoch()
	return len(v.items)
}

// At returns one of those that Len counts. The value is nil if its entity is dead.
func (v *Values) At(i int) (e ecs.Entity, value codec.Pointer) {
	if item := &v.items[i]; v.scene.Alive(item.entity) {
		return item.entity, item.value
	}
	return e, nil
}

// Check fails for a replicated value that is past the size limit.
func (v *Values) Check(e ecs.Entity, value codec.Pointer) error {
	if v.fits != nil {
		if err := v.fits(value); err != nil {
			return &ecs.EntityError{Entity: e, Err: err}
		}
	}
	return nil
}

func (v *Values) item(e ecs.Entity) *valueItem {
	v.scene.Epoch()
	if at := v.index.Get(e.ID()); at != 0 && v.items[at-1].entity == e {
		return &v.items[at-1]
	}
	return nil
}

// Find returns a living entity's value, or nil.
func (v *Values) Find(e ecs.Entity) codec.Pointer {
	if item := v.item(e); item != nil && v.scene.Alive(e) {
		return item.value
	}
	return nil
}

// All visits the values of the living entities. The loop must not change the store.
func (v *Values) All() iter.Seq2[ecs.Entity, codec.Pointer] {
	return func(yield func(ecs.Entity, codec.Pointer) bool) {
		v.scene.Epoch()
		const ahead = 16
		for i, item := range v.items {
			cache.Fetch((*byte)(v.items[min(i+ahead, len(v.items)-1)].value))
			if v.scene.Alive(item.entity) && !yield(item.entity, item.value) {
				return
			}
		}
	}
}

// Put keeps value, which points to the store's type, for a living entity.
func (v *Values) Put(e ecs.Entity, value codec.Pointer) {
	if v.touched != nil {
		v.touched(e)
	}
	item := v.item(e)
	if item == nil {
		v.sweepSome()
		at := v.index.Put(e.ID())
		if *at == 0 {
			v.items = append(v.items, valueItem{})
			*at = len(v.items)
		}
		item = &v.items[*at-1]
		*item = valueItem{entity: e}
	}
	item.value = value
	if !item.edited && v.fits != nil {
		item.edited, v.edited = true, append(v.edited, e)
	}
}

// sweepSome frees the values of entities that the game removed through arche, faster than new ones come.
func (v *Values) sweepSome() {
	for i := 0; i < 2 && len(v.items) > 0; i++ {
		v.sweep = (v.sweep + 1) % len(v.items)
		if e := v.items[v.sweep].entity; !v.scene.Alive(e) {
			v.Remove(e)
		}
	}
}

// Remove reports whether e had a value.
func (v *Values) Remove(e ecs.Entity) bool {
	item := v.item(e)
	if item == nil {
		return false
	}
	if v.touched != nil {
		v.touched(e)
	}
	if !item.edited && v.fits != nil {
		v.edited = append(v.edited, e)
	}
	last := len(v.items) - 1
	*item = v.items[last]
	*v.index.Find(item.entity.ID()) = v.index.Get(e.ID())
	v.index.Delete(e.ID())
	v.items[last] = valueItem{}
	v.items = v.items[:last]
	return true
}

func (v *Values) clear() { v.index, v.items, v.edited = dense.Table[int]{}, nil, nil }
