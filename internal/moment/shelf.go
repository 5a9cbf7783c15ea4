package moment

import (
	"slices"
	"sync"
	"time"
)

const (
	// Span is how long a moment is kept, unless it is held.
	Span = 10 * time.Second
	// heldFor outlasts the minute for which a browser may keep a hidden page from asking again.
	heldFor = 2 * time.Minute
	// maxShelved is the most bytes that a shelf keeps beside its newest moment.
	maxShelved = 128 << 20
)

// Key names a moment. Run tells one inspector's from another's, and Number counts up.
type Key struct{ Run, Number uint64 }

// Shelf keeps the last seconds' moments, and those that a frozen page holds. It empties itself. Any goroutine may use it.
type Shelf[T any] struct {
	mu    sync.Mutex
	items []shelved[T] // oldest first
	timer *time.Timer  // nil while it is empty
}

type shelved[T any] struct {
	key   Key
	value T
	size  int
	until time.Time
}

// Put makes room by dropping what would go soonest.
func (s *Shelf[T]) Put(key Key, value T, size int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	total := 0
	for _, item := range s.items {
		total += item.size
	}
	for total > maxShelved {
		first := slices.MinFunc(s.items, func(a, b shelved[T]) int { return a.until.Compare(b.until) })
		s.items, total = slices.DeleteFunc(s.items, func(item shelved[T]) bool { return item.key == first.key }), total-first.size
	}
	s.items = append(s.items, shelved[T]{key, value, size, time.Now().Add(Span)})
	if s.timer == nil {
		s.timer = time.AfterFunc(time.Second, s.sweep)
	}
}

func (s *Shelf[T]) sweep() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.items = slices.DeleteFunc(s.items, func(item shelved[T]) bool { return time.Now().After(item.until) })
	if len(s.items) == 0 {
		s.timer = nil
	} else {
		s.timer.Reset(time.Second)
	}
}

// Get reports whether the moment is still kept.
func (s *Shelf[T]) Get(key Key) (value T, kept bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, item := range s.items {
		if item.key == key {
			return item.value, true
		}
	}
	return value, false
}

// Hold keeps a run's moments up to last for a while longer, and returns them, oldest first.
func (s *Shelf[T]) Hold(last Key) (held []T) {
	s.mu.Lock()
	defer s.mu.Unlock()
	until := time.Now().Add(heldFor)
	for i := range s.items {
		if item := &s.items[i]; item.key.Run == last.Run && item.key.Number <= last.Number {
			item.until, held = until, append(held, item.value)
		}
	}
	return held
}
