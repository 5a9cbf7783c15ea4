package dense

import "unsafe"

// Array holds values of one type, one after another. The type holds no pointer, and is known only at run time.
type Array struct {
	size  uintptr
	bytes []byte
}

// NewArray makes an empty one, for values of so many bytes.
func NewArray(size uintptr) Array { return Array{size: size} }

// Fit makes room for so many values. It keeps those that are there, but may move them.
func (a *Array) Fit(count int) {
	if need := count*int(a.size) + 1; need > len(a.bytes) {
		words := make([]uint64, (need+need/4)/8+1) // words, for their alignment
		grown := unsafe.Slice((*byte)(unsafe.Pointer(&words[0])), 8*len(words))
		copy(grown, a.bytes)
		a.bytes = grown
	}
}

// At returns a value for which there is room.
func (a *Array) At(index uint32) unsafe.Pointer {
	return unsafe.Pointer(&a.bytes[uintptr(index)*a.size])
}

// Elements returns the first so many values of an array of T.
func Elements[T any](a *Array, count int) []T {
	room := a.bytes[:uintptr(count)*unsafe.Sizeof(*new(T))]
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(room))), count)
}
