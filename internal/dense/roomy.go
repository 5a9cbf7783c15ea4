package dense

import "slices"

// Roomy empties a slice and makes room for count elements, with enough to spare that it seldom grows again.
func Roomy[T any](slice []T, count int) []T {
	if cap(slice) < count {
		return slices.Grow(slice[:0], 2*count+8)
	}
	return slice[:0]
}
