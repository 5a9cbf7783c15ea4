package store

import (
	"context"
	"strconv"
	"sync/atomic"
)

// Counter hands out numbers from 1, each once in the life of a cluster. Any goroutine may use it.
type Counter struct {
	store *Store
	key   string
	// One caller at a time has the turn, and reserves numbers for all that wait. Were each to write the key itself, all
	// but one would have to try again in every round.
	turn       chan struct{}
	waiting    atomic.Int64
	given, end uint64
}

// Counter keeps the last number that was reserved, in decimal, as a shared value.
func (s *Store) Counter(key string) *Counter {
	return &Counter{store: s, key: key, turn: make(chan struct{}, 1)}
}

// Next returns a number.
func (c *Counter) Next(ctx context.Context) (uint64, error) {
	c.waiting.Add(1)
	select {
	case c.turn <- struct{}{}:
		defer func() { <-c.turn }()
		defer c.waiting.Add(-1)
	case <-ctx.Done():
		c.waiting.Add(-1)
		return 0, ctx.Err()
	}
	if c.given == c.end {
		count, last := uint64(c.waiting.Load()), uint64(0)
		_, err := c.store.Edit(ctx, c.key, func(old []byte) ([]byte, bool) {
			last, _ = strconv.ParseUint(string(old), 10, 64) // nothing is 0
			return strconv.AppendUint(nil, last+count, 10), true
		})
		if err != nil {
			return 0, err
		}
		c.given, c.end = last, last+count
	}
	c.given++
	return c.given, nil
}
