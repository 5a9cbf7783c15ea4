package node

import (
	"math"
	"time"

	"github.com/sightline/sightline/cluster/internal/store"
)

// Clock counts ticks by the NATS server's time, so that nodes agree on the tick however their own clocks are set.
type Clock struct {
	// Tick is the last that was begun.
	Tick uint64
	// These are spans, in ticks. Timeout is how long a node waits for a dead worker's regions to find another.
	Second, Heartbeat, Timeout uint64

	// The NATS server's clock read theirs when this node's read ours. Ticks count from founded.
	theirs, ours, founded time.Time
}

func newClock(tickRate int, lease time.Duration) *Clock {
	c := &Clock{Second: uint64(tickRate)}
	c.Heartbeat, c.Timeout = c.Ticks(250*time.Millisecond), c.Ticks(3*min(lease, time.Minute)+time.Second)
	return c
}

// observe believes a later time at once, since delays only make a time look early, and an earlier one slowly.
func (c *Clock) observe(change store.Change) {
	const slew = time.Millisecond
	if expected := c.theirs.Add(change.Heard.Sub(c.ours)); c.ours.IsZero() || change.At.After(expected.Add(-slew)) {
		c.theirs, c.ours = change.At, change.Heard
	} else {
		c.theirs = c.theirs.Add(-slew)
	}
}

func (c *Clock) now() time.Time { return c.theirs.Add(time.Since(c.ours)) }

// Ticks rounds a time up to one tick or more.
func (c *Clock) Ticks(d time.Duration) uint64 {
	return max(1, uint64(math.Ceil(d.Seconds()*float64(c.Second))))
}

// Run calls step for each tick of the cluster's clock, lag ticks late, until it fails or done says so.
func (c *Clock) Run(lag uint64, step func() error, done func() bool) error {
	for !done() {
		elapsed := c.now().Sub(c.founded)
		switch now := uint64(max(elapsed, 0).Seconds() * float64(c.Second)); {
		case now <= c.Tick+lag:
			due := time.Duration(float64(c.Tick+lag+1) / float64(c.Second) * float64(time.Second))
			time.Sleep(min(due-elapsed, time.Second))
			continue
		case now > c.Tick+lag+c.Heartbeat+1: // too far behind to race through
			c.Tick = now - lag - 1
		}
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}
