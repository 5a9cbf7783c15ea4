// Package layout is the one place that relies on how arche lays out its memory. arche has no API for whole columns,
// and comparing them in chunks is what makes finding changes cheap.
package layout

import (
	"errors"
	"iter"
	"reflect"
	"unsafe"

	arche "github.com/mlange-42/arche/ecs"
)

type offsets struct {
	lastRow, access, entityColumn, entityIndex uintptr
	locks, locksSize                           uintptr
	err                                        error
}

var errUnknownLayout = errors.New("this version of arche is laid out in a way that Sightline does not know: use v0.15.3")

var found = findOffsets()

func findOffsets() (o offsets) {
	field := func(in reflect.Type, name string, kind reflect.Kind) reflect.StructField {
		if o.err == nil {
			if f, ok := in.FieldByName(name); ok && f.Type.Kind() == kind {
				return f
			}
		}
		o.err = errUnknownLayout
		return reflect.StructField{Type: reflect.TypeFor[*struct{}]()}
	}
	query := reflect.TypeFor[arche.Query]()
	access := field(query, "access", reflect.Pointer)
	o.access = access.Offset
	o.lastRow = field(query, "entityIndexMax", reflect.Uint32).Offset
	o.entityColumn = field(access.Type.Elem(), "entityPointer", reflect.UnsafePointer).Offset
	index := field(reflect.TypeFor[arche.World](), "entities", reflect.Slice)
	o.entityIndex = index.Offset
	if field(index.Type.Elem(), "arch", reflect.Pointer).Offset != 0 || index.Type.Elem().Size() != unsafe.Sizeof(entityIndex{}) {
		o.err = errUnknownLayout
	}
	locks := field(reflect.TypeFor[arche.World](), "locks", reflect.Struct)
	o.locks, o.locksSize = locks.Offset, locks.Type.Size()
	if e := EntityOf(0, 1); !e.IsZero() || e.Generation() != 1 {
		o.err = errUnknownLayout
	}
	return o
}

// Check reports whether the linked arche is laid out as the rest of this package expects.
func Check() error { return found.err }

// Archetype identifies one of a world's tables for as long as the world lives.
type Archetype unsafe.Pointer

// Table returns the archetype that a query has just entered, and its entities. Each component's column starts at
// q.Get and has a row per entity. q.Step(len(entities)) moves to the next archetype.
func Table(q *arche.Query) (Archetype, []arche.Entity) {
	access := *(*unsafe.Pointer)(unsafe.Add(unsafe.Pointer(q), found.access))
	rows := *(*uint32)(unsafe.Add(unsafe.Pointer(q), found.lastRow)) + 1
	return Archetype(access), unsafe.Slice(*(**arche.Entity)(unsafe.Add(access, found.entityColumn)), rows)
}

// Tables visits the entities of each archetype of a query that has not started, and leaves it closed.
func Tables(q *arche.Query) iter.Seq[[]arche.Entity] {
	return func(yield func([]arche.Entity) bool) {
		for more := q.Next(); more; {
			_, entities := Table(q)
			if !yield(entities) {
				q.Close()
				return
			}
			more = q.Step(len(entities))
		}
	}
}

// ColumnOf returns the components of the archetype that a query has just entered, or nil if it has none with that id.
func ColumnOf[T any](q *arche.Query, component arche.ID) []T {
	if _, entities := Table(q); q.Has(component) {
		return unsafe.Slice((*T)(q.Get(component)), len(entities))
	}
	return nil
}

type entityIndex struct {
	archetype unsafe.Pointer // nil for a free id
	_         uint32
}

func indexOf(w *arche.World) []entityIndex {
	return *(*[]entityIndex)(unsafe.Add(unsafe.Pointer(w), found.entityIndex))
}

// Unlock forgets a world's open queries, which must never be used again. arche can close only a query that is at hand.
func Unlock(w *arche.World) {
	clear(unsafe.Slice((*byte)(unsafe.Add(unsafe.Pointer(w), found.locks)), found.locksSize))
}

// TableKey is the same for two living entities exactly if they are in one archetype.
func TableKey(w *arche.World, e arche.Entity) Archetype {
	return Archetype(indexOf(w)[e.ID()].archetype)
}

// Alive is World.Alive, but answers false where that panics or errs: for an entity from before a Reset, say.
func Alive(w *arche.World, e arche.Entity) bool {
	index := indexOf(w)
	return int(e.ID()) < len(index) && index[e.ID()].archetype != nil && w.Alive(e)
}

// NthComponent is the id that a world gives to its nth component type, counted from 0.
func NthComponent(n int) arche.ID { return *(*arche.ID)(unsafe.Pointer(new(uint8(n)))) }

// EntityOf undoes an entity's ID and Generation.
func EntityOf(id, generation uint32) arche.Entity {
	return *(*arche.Entity)(unsafe.Pointer(&[2]uint32{id, generation}))
}
