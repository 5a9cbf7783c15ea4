//go:build !race

package dense

import "unsafe"

// Unchecked is a slice without its length, for the few loops that run for every pair or mover. It takes one register
// and no check, so its user must know each index to be in range. Under the race detector it is checked.
type Unchecked[T any] struct{ first *T }

// Uncheck is valid while slice is not grown.
func Uncheck[T any](slice []T) Unchecked[T] { return Unchecked[T]{unsafe.SliceData(slice)} }

// From drops the elements before an index.
func (u Unchecked[T]) From(index uint32) Unchecked[T] { return Unchecked[T]{u.At(index)} }

// At returns an element.
func (u Unchecked[T]) At(index uint32) *T {
	return (*T)(unsafe.Add(unsafe.Pointer(u.first), uintptr(index)*unsafe.Sizeof(*u.first)))
}
