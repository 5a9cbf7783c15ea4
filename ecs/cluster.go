package ecs

import (
	"iter"
	"reflect"
)

// Ghost tags, on a cluster's worker, the read-only copy of an entity that another worker simulates.
type Ghost struct{}

// Born is TakeBorn, but leaves the list as it is.
func (s *Scene) Born() []Entity { return s.born }

// Stores visits the store of each type that has had one.
func (s *Scene) Stores() iter.Seq2[reflect.Type, Values] {
	return func(yield func(reflect.Type, Values) bool) {
		for typ, values := range s.stores {
			if !yield(typ, values) {
				return
			}
		}
	}
}

// Observe has touched called with each entity whose value is about to be set, edited or removed.
func (v Values) Observe(touched func(Entity)) { v.touched = touched }
