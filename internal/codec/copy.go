package codec

import (
	"unsafe"

	arche "github.com/mlange-42/arche/ecs"
)

// Pointer is the address of a value whose type is known only at run time. A package that only hands such values on
// uses this name, and leaves it to codec, delta and blend to look inside them.
type Pointer = unsafe.Pointer

// CopyPlain copies a value that holds no pointer.
func CopyPlain(to, from Pointer, size uintptr) {
	copy(unsafe.Slice((*byte)(to), size), unsafe.Slice((*byte)(from), size))
}

// ClearPlain zeroes a value that holds no pointer.
func ClearPlain(value Pointer, size uintptr) { clear(unsafe.Slice((*byte)(value), size)) }

// Ref returns one of a value's references.
func (p *Plan) Ref(value Pointer, index int) *arche.Entity {
	return (*arche.Entity)(unsafe.Add(value, p.Refs[index]))
}
