package store

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"sync/atomic"

	"github.com/nats-io/nats.go/jetstream"
)

// highestNumber leaves the last of 32 bits' numbers free, since that has a meaning of its own as a player's id.
const highestNumber = math.MaxUint32 - 1

// Counter hands out numbers from 1, each once in the life of a cluster. Any goroutine may use it.
//
// The last number that was reserved is stored twice, in decimal: as a shared value, and among the journals. Each stream
// can lose its end in a power cut, but one that still has a use of a number then also has its reservation.
type Counter struct {
	values   *Values
	journals *Journals
	key      string
	// One caller at a time has the turn, and reserves numbers for all that wait. Were each to write the key itself, all
	// but one would have to try again in every round.
	turn       chan struct{}
	waiting    atomic.Int64
	given, end uint64
	heard      atomic.Uint64
}

// Counter has a key that is no number.
func (s *Store) Counter(key string) *Counter {
	return &Counter{values: s.Values, journals: s.Journals, key: key, turn: make(chan struct{}, 1)}
}

// Follow takes a change to the counter's key, so that this node never goes back behind it.
func (c *Counter) Follow(change Change) {
	c.heard.Store(max(c.heard.Load(), ParseNumber(change.Value)))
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
		if err := c.reserve(ctx, uint64(c.waiting.Load())); err != nil {
			return 0, err
		}
	}
	if c.given >= highestNumber {
		return 0, fmt.Errorf("all %d ids of %s have been used", uint64(highestNumber), c.key)
	}
	c.given++
	return c.given, nil
}

func (c *Counter) reserve(ctx context.Context, count uint64) error {
	end, err := c.Raise(ctx, func(last uint64) uint64 { return max(last, c.end) + count })
	if err == nil {
		c.given, c.end = end-count, end
	}
	return err
}

// Raise replaces the last number that was reserved with what next makes of it, which is no lower, and returns that.
// next may be called many times.
func (c *Counter) Raise(ctx context.Context, next func(last uint64) uint64) (now uint64, err error) {
	marked, err := c.raiseMark(ctx, 0)
	if err != nil {
		return 0, err
	}
	_, err = c.values.Edit(ctx, c.key, func(old []byte) ([]byte, bool) {
		now = next(max(ParseNumber(old), marked, c.heard.Load()))
		return strconv.AppendUint(nil, now, 10), now != ParseNumber(old)
	})
	if err == nil && now > marked {
		_, err = c.raiseMark(ctx, now)
	}
	return now, err
}

// raiseMark makes the number among the journals at least so high, and returns what it was.
func (c *Counter) raiseMark(ctx context.Context, to uint64) (was uint64, err error) {
	j := c.journals
	subject := j.subject(Journal(c.key))
	err = j.persist(ctx, func(ctx context.Context) error {
		mark, err := j.stream.GetLastMsgForSubject(ctx, subject)
		if errors.Is(err, jetstream.ErrMsgNotFound) {
			mark = &jetstream.RawStreamMsg{}
		} else if err != nil {
			return err
		}
		was = ParseNumber(mark.Data)
		if was >= to {
			return nil
		}
		_, err = j.js.Publish(ctx, subject, strconv.AppendUint(nil, to, 10), jetstream.WithExpectLastSequencePerSubject(mark.Sequence))
		if isConflict(err) {
			return errAgain
		} else if err == nil && mark.Sequence != 0 {
			_ = j.stream.DeleteMsg(ctx, mark.Sequence) // one that stays takes a few bytes
		}
		return err
	})
	return was, err
}
