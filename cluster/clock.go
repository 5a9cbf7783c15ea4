package cluster

import (
	"math"
	"time"

	"github.com/sightline/sightline/cluster/internal/store"
)

// clock follows the NATS server's, so that nodes agree on the tick however their own are set.
type clock struct {
	// The NATS server's clock read theirs when this node's read ours.
	theirs, ours time.Time
	founded      time.Time
}

// observe believes a later time at once, since delays only make a time look early, and an earlier one slowly.
func (c *clock) observe(change store.Change) {
	const slew = time.Millisecond
	if expected := c.theirs.Add(change.Heard.Sub(c.ours)); c.ours.IsZero() || change.At.After(expected.Add(-slew)) {
		c.theirs, c.ours = change.At, change.Heard
	} else {
		c.theirs = c.theirs.Add(-slew)
	}
}

func (c *clock) now() time.Time { return c.theirs.Add(time.Since(c.ours)) }

func (n *node) tickAt(t time.Time) uint64 {
	return uint64(max(t.Sub(n.founded), 0).Seconds() * float64(n.second))
}

func (n *node) timeOf(tick uint64) time.Time {
	return n.founded.Add(time.Duration(float64(tick) / float64(n.second) * float64(time.Second)))
}

func (n *node) ticks(d time.Duration) uint64 {
	return max(1, uint64(math.Ceil(d.Seconds()*float64(n.second))))
}

// run calls step for each tick of the cluster's clock, lag ticks late, until it fails or done says so.
func (n *node) run(lag uint64, step func() error, done func() bool) error {
	for !done() {
		switch now := n.tickAt(n.now()); {
		case now <= n.tick+lag:
			time.Sleep(min(n.timeOf(n.tick+lag+1).Sub(n.now()), time.Second))
			continue
		case now > n.tick+lag+n.heartbeat+1: // too far behind to race through
			n.tick = now - lag - 1
		}
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}
