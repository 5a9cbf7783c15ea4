package dense

import "github.com/sightline/sightline/internal/cache"

// Queue is first in, first out. The zero value is empty.
type Queue[T any] struct {
	ring        []T // its length is a power of two
	head, count uint32
}

// Len counts the elements.
func (q *Queue[T]) Len() int { return int(q.count) }

// At returns the nth oldest element. It is valid until the next Push.
func (q *Queue[T]) At(n int) *T { return &q.ring[(q.head+uint32(n))&uint32(len(q.ring)-1)] }

// Push adds a newest element.
func (q *Queue[T]) Push(element T) {
	const smallest = 16
	if q.Len() == len(q.ring) {
		q.resize(max(smallest, 2*len(q.ring)))
	}
	*q.At(q.Len()) = element
	q.count++
}

// Pop takes the oldest element off a queue that is not empty.
func (q *Queue[T]) Pop() T {
	oldest := *q.At(0)
	q.head, q.count = q.head+1, q.count-1
	return oldest
}

// Fetch asks for the memory of both ends.
func (q *Queue[T]) Fetch() {
	if len(q.ring) > 0 {
		const few = 3 // at each end, which often reach into the next line
		for _, n := range [...]int{0, few, q.Len(), q.Len() + few} {
			cache.Fetch(q.At(n))
		}
	}
}

// Trim gives back the room that a burst took.
func (q *Queue[T]) Trim() {
	const small, share = 256, 8 // a smaller ring would soon grow again
	if len(q.ring) > small && share*q.Len() < len(q.ring) {
		q.resize(len(q.ring) / 4)
	}
}

func (q *Queue[T]) resize(size int) {
	ring := make([]T, size)
	for n := range q.Len() {
		ring[n] = *q.At(n)
	}
	q.ring, q.head = ring, 0
}
