// Package dense holds containers keyed by small integers. They stand in for Go maps on the paths that run per entity
// or per pair, and allocate only when they grow. Key 0 always means "none".
package dense

import "slices"

// Reach returns the element at index, first growing the slice with zero values if it is too short.
func Reach[T any](slice *[]T, index uint32) *T {
	if int(index) >= len(*slice) {
		extend(slice, int(index)+1)
	}
	return &(*slice)[index]
}

func extend[T any](slice *[]T, length int) {
	*slice = append(*slice, make([]T, length-len(*slice))...)
}

// At returns the element at index, or the zero value past the end.
func At[T any](slice []T, index uint32) (element T) {
	if int(index) < len(slice) {
		return slice[index]
	}
	return element
}

// Pop takes the last element off a slice that is not empty.
func Pop[T any](slice *[]T) T {
	last := len(*slice) - 1
	element := (*slice)[last]
	*slice = (*slice)[:last]
	return element
}

// Spare returns a slice lengthened by at least count elements that hold anything. A loop without branches stores each
// candidate there, and counts only those that it keeps.
func Spare[T any](slice []T, count int) []T {
	slice = slices.Grow(slice, count)
	return slice[:cap(slice)]
}

// Roomy empties a slice and makes room for count elements, with enough to spare that it seldom grows again.
func Roomy[T any](slice []T, count int) []T {
	if cap(slice) < count {
		return slices.Grow(slice[:0], 2*count+8)
	}
	return slice[:0]
}

// Empty empties a slice for reuse. It lets go of the room that a burst took, such as a world's first tick.
func Empty[T any](slice []T) []T {
	const burst, share = 1 << 14, 16
	if cap(slice) > burst && len(slice) < cap(slice)/share {
		return make([]T, 0, cap(slice)/share)
	}
	return slice[:0]
}
