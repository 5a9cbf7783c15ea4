// Package ordered visits maps by ascending key, so that what a node does never depends on Go's order, which is random.
package ordered

import (
	"cmp"
	"iter"
	"maps"
	"slices"
)

// Map visits the entries that a map has now. It passes over any that the loop deletes.
func Map[K cmp.Ordered, V any](m map[K]V) iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		if len(m) == 0 {
			return
		}
		for _, key := range slices.Sorted(maps.Keys(m)) {
			if value, there := m[key]; there && !yield(key, value) {
				return
			}
		}
	}
}
