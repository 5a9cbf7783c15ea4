package codec

import (
	"bytes"
	"reflect"
	"unsafe"

	arche "github.com/mlange-42/arche/ecs"
)

// Pointer is the address of a value whose type is known only at run time. A package that only hands such values on
// uses this name, and leaves it to codec and delta to find what is inside them.
type Pointer = unsafe.Pointer

// CopyPlain copies a value that holds no pointer.
func CopyPlain(to, from Pointer, size uintptr) {
	copy(bytesAt(to, size), bytesAt(from, size))
}

// ClearPlain zeroes a value that holds no pointer.
func ClearPlain(value Pointer, size uintptr) { clear(bytesAt(value, size)) }

// EqualPlain reports whether two values that hold no pointer have the same bytes.
func EqualPlain(a, b Pointer, size uintptr) bool {
	return bytes.Equal(bytesAt(a, size), bytesAt(b, size))
}

// A Slot is where the values of one type have a T. Only this package makes one, from the type's own fields.
type Slot[T any] struct{ offset uintptr }

// In returns the T in a value.
func (s Slot[T]) In(value Pointer) *T { return (*T)(unsafe.Add(value, s.offset)) }

// Offset is for a kernel in assembly.
func (s Slot[T]) Offset() uintptr { return s.offset }

// FloatSlot reports false unless a field is an F.
func FloatSlot[F float32 | float64](f *Field) (slot Slot[F], is bool) {
	return Slot[F]{f.Offset}, f.Kind == reflect.TypeFor[F]().Kind()
}

// QuaternionSlots returns those of x, y, z and w, and reports false unless each is an F.
func QuaternionSlots[F float32 | float64](q *Quaternion) (slots [4]Slot[F], is bool) {
	_, is = FloatSlot[F](&q.parts[0])
	return [4]Slot[F]{{q.Offsets[0]}, {q.Offsets[1]}, {q.Offsets[2]}, {q.Offsets[3]}}, is
}

// Ref returns one of a value's references.
func (p *Plan) Ref(value Pointer, index int) *arche.Entity {
	return (*arche.Entity)(unsafe.Add(value, p.Refs[index]))
}
