//go:build race

package dense

// Unchecked checks its bounds under the race detector. Assembly still finds the pointer at its start.
type Unchecked[T any] struct{ slice []T }

// Uncheck is valid while slice is not grown.
func Uncheck[T any](slice []T) Unchecked[T] { return Unchecked[T]{slice} }

// From drops the elements before an index.
func (u Unchecked[T]) From(index uint32) Unchecked[T] { return Unchecked[T]{u.slice[index:]} }

// At returns an element, and panics if there is none.
func (u Unchecked[T]) At(index uint32) *T { return &u.slice[index] }
