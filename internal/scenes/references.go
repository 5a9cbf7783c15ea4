package scenes

import (
	"reflect"
	"unsafe"

	"github.com/sightline/sightline/ecs"
)

// This file finds the entities that a game's own value holds.

var entityType = reflect.TypeFor[ecs.Entity]()

// referenceOffsets lists where a type holds entities in its own memory.
func referenceOffsets(typ reflect.Type) (offsets []uintptr) {
	switch {
	case typ == entityType:
		return []uintptr{0}
	case typ.Kind() == reflect.Struct:
		for field := range typ.Fields() {
			for _, offset := range referenceOffsets(field.Type) {
				offsets = append(offsets, field.Offset+offset)
			}
		}
	case typ.Kind() == reflect.Array:
		for _, offset := range referenceOffsets(typ.Elem()) {
			for i := range typ.Len() {
				offsets = append(offsets, uintptr(i)*typ.Elem().Size()+offset)
			}
		}
	}
	return offsets
}

// mayRefer reports whether a type can hold an entity, however indirectly. It does not look into interfaces.
func mayRefer(typ reflect.Type, seen map[reflect.Type]bool) bool {
	if typ == entityType || seen[typ] {
		return typ == entityType
	}
	seen[typ] = true
	switch typ.Kind() {
	case reflect.Struct:
		for field := range typ.Fields() {
			if mayRefer(field.Type, seen) {
				return true
			}
		}
		return false
	case reflect.Map:
		return mayRefer(typ.Key(), seen) || mayRefer(typ.Elem(), seen)
	case reflect.Array, reflect.Slice, reflect.Pointer:
		return mayRefer(typ.Elem(), seen)
	default:
		return false
	}
}

// A placeholderWalk replaces the placeholders in a value that may hold slices, maps and pointers.
type placeholderWalk struct {
	types   *Types
	replace func(ecs.Entity) ecs.Entity
	passed  map[container]bool // so that a cycle ends
}

type container struct {
	typ    reflect.Type
	at     unsafe.Pointer
	length int
}

// replacePlaceholders puts what replace returns in the place of each placeholder in a value.
func (t *Types) replacePlaceholders(typ reflect.Type, value unsafe.Pointer, replace func(ecs.Entity) ecs.Entity) {
	walk := placeholderWalk{t, replace, map[container]bool{}}
	walk.visit(reflect.NewAt(typ, value).Elem(), false)
}

// visit takes a value that has an address, and reports whether it changed the value's own memory. Behind a pointer it
// keeps to exported fields: a value may point to a whole world, or to a server.
func (w *placeholderWalk) visit(value reflect.Value, behindPointer bool) (changed bool) {
	if !w.types.typeOf(value.Type()).mayRefer {
		return false
	}
	value = reflect.NewAt(value.Type(), unsafe.Pointer(value.UnsafeAddr())).Elem() // an unexported field becomes writable
	switch kind := value.Kind(); {
	case value.Type() == entityType:
		held := (*ecs.Entity)(value.Addr().UnsafePointer())
		if was := *held; ecs.IsPlaceholder(was) {
			*held = w.replace(was)
			return *held != was
		}
	case kind == reflect.Struct:
		for i := range value.NumField() {
			if field := value.Field(i); !behindPointer || field.CanSet() {
				changed = w.visit(field, behindPointer) || changed
			}
		}
	case kind == reflect.Array, kind == reflect.Slice && w.enter(value):
		for i := range value.Len() {
			changed = w.visit(value.Index(i), behindPointer) || changed
		}
	case kind == reflect.Pointer && w.enter(value):
		w.visit(value.Elem(), true)
	case kind == reflect.Map && w.enter(value):
		w.visitMap(value, behindPointer)
	}
	return changed
}

// enter reports whether a slice, a pointer or a map has content that has not been visited.
func (w *placeholderWalk) enter(value reflect.Value) bool {
	key := container{typ: value.Type(), at: value.UnsafePointer()}
	if value.Kind() == reflect.Slice {
		key.length = value.Len()
	}
	isNew := !value.IsNil() && !w.passed[key]
	w.passed[key] = true
	return isNew
}

func (w *placeholderWalk) visitMap(table reflect.Value, behindPointer bool) {
	key, element := reflect.New(table.Type().Key()).Elem(), reflect.New(table.Type().Elem()).Elem()
	for entries := table.MapRange(); entries.Next(); {
		key.SetIterKey(entries)
		element.SetIterValue(entries)
		rekeyed := w.visit(key, behindPointer)
		if rekeyed {
			table.SetMapIndex(entries.Key(), reflect.Value{})
		}
		if w.visit(element, behindPointer) || rekeyed {
			table.SetMapIndex(key, element)
		}
	}
}
