package dense

import (
	"iter"
	"math/bits"
	"slices"

	"github.com/sightline/sightline/internal/cache"
)

// Table is a hash table with linear probing, for a few keys out of many. The zero value is empty.
// A pointer into it is valid until the next Put or Delete.
//
// What few tables need is a function rather than a method, since Go compiles every method for every V in every package.
type Table[V any] struct {
	cells []cell[V]
	count int
	shift uint8
}

type cell[V any] struct {
	value V // first, so that an empty one takes no room
	key   uint32
}

const smallestTable = 16

func (t *Table[V]) home(key uint32) int { return int(key * 0x9e3779b1 >> (t.shift & 31)) }

// probe returns where key is, or else the empty cell where it would go.
func (t *Table[V]) probe(key uint32) int {
	at := t.home(key)
	for t.cells[at].key != key && t.cells[at].key != 0 {
		at = (at + 1) & (len(t.cells) - 1)
	}
	return at
}

// Len counts the keys.
func (t *Table[V]) Len() int { return t.count }

// Clone returns a shallow copy.
func (t *Table[V]) Clone() Table[V] { return Table[V]{slices.Clone(t.cells), t.count, t.shift} }

// Find returns the value for key, or nil.
func (t *Table[V]) Find(key uint32) *V {
	if t.count == 0 || key == 0 {
		return nil
	}
	if c := &t.cells[t.probe(key)]; c.key != 0 {
		return &c.value
	}
	return nil
}

// Fetch asks for the memory that finding key will read.
func Fetch[V any](t *Table[V], key uint32) {
	if t.count > 0 {
		cache.FetchAll((*[4]cell[V])(t.cells[min(t.home(key), len(t.cells)-4):]))
	}
}

// Get returns the value for key, or the zero value.
func (t *Table[V]) Get(key uint32) (value V) {
	if found := t.Find(key); found != nil {
		return *found
	}
	return value
}

// Put returns the value for key, adding a zero value if there was none.
func (t *Table[V]) Put(key uint32) *V {
	if 16*t.count >= 13*len(t.cells) {
		t.resize(max(smallestTable, 2*len(t.cells)))
	}
	c := &t.cells[t.probe(key)]
	if c.key == 0 {
		c.key = key
		t.count++
	}
	return &c.value
}

// Reserve makes room for count keys and a fifth more, so that a table whose size wavers does not grow again.
func Reserve[V any](t *Table[V], count int) {
	if 16*count >= 13*len(t.cells) && count > 0 {
		t.resize(max(smallestTable, 1<<bits.Len(uint(count*3/2))))
	}
}

func (t *Table[V]) resize(size int) {
	old := t.cells
	t.cells, t.shift = make([]cell[V], size), uint8(32-bits.TrailingZeros(uint(size)))
	for _, c := range old {
		if c.key != 0 {
			t.cells[t.probe(c.key)] = c
		}
	}
}

// Delete removes key if it is there.
func (t *Table[V]) Delete(key uint32) {
	if t.count == 0 {
		return
	}
	hole, wrap := t.probe(key), len(t.cells)-1
	if t.cells[hole].key == 0 {
		return
	}
	// Later cells of the run move up, so that no tombstones gather.
	for at := (hole + 1) & wrap; t.cells[at].key != 0; at = (at + 1) & wrap {
		if (at-t.home(t.cells[at].key))&wrap >= (at-hole)&wrap {
			t.cells[hole], hole = t.cells[at], at
		}
	}
	t.cells[hole] = cell[V]{}
	t.count--
}

// Clear removes every key.
func (t *Table[V]) Clear() {
	if t.count > 0 {
		clear(t.cells)
		t.count = 0
	}
}

// All visits every key, in no useful order. The table must not gain or lose keys meanwhile.
func (t *Table[V]) All() iter.Seq2[uint32, *V] {
	return func(yield func(uint32, *V) bool) {
		for i := range t.cells {
			if c := &t.cells[i]; c.key != 0 && !yield(c.key, &c.value) {
				return
			}
		}
	}
}

// AppendShared appends the keys that are also in set, at the cost of the smaller of the two.
func AppendShared[V any](t *Table[V], keys []uint32, set *Set) []uint32 {
	const cellsPerProbe = 4
	if cellsPerProbe*set.Len() < len(t.cells) {
		for _, key := range set.Keys() {
			if t.Find(key) != nil {
				keys = append(keys, key)
			}
		}
		return keys
	}
	for i := range t.cells {
		if key := t.cells[i].key; set.Has(key) {
			keys = append(keys, key)
		}
	}
	return keys
}
