package node

import (
	"math"
	"strconv"
	"time"

	"github.com/sightline/sightline/cluster/internal/store"
)

// Clock counts ticks by the NATS server's time, so that nodes agree on the tick however their own clocks are set.
type Clock struct {
	// Tick is the last that was begun.
	Tick uint64
	// Due is the tick that the node would have begun if it were not behind, or 0 if it does not go by the cluster's clock.
	Due uint64
	// These are spans, in ticks. Timeout is how long a node waits for a dead worker's regions to find another.
	Second, Heartbeat, Timeout uint64

	// The NATS server's clock read theirs when this node's read ours. Ticks count from founded.
	theirs, ours, founded time.Time
	// lead is how far the server's clock has stepped back in all. Ticks go on through such a step.
	lead time.Duration
	// storedLead is the greatest that any node has stored, and leadHeard when this one heard of it.
	storedLead time.Duration
	leadHeard  time.Time
}

const (
	leadKey = "clock"
	// smallestStep is what counts as a step of the server's clock. Anything less is caught up with slowly.
	smallestStep = 100 * time.Millisecond
)

func newClock(tickRate int, lease time.Duration) *Clock {
	c := &Clock{Second: uint64(tickRate)}
	c.Heartbeat, c.Timeout = c.Ticks(250*time.Millisecond), c.Ticks(3*min(lease, time.Minute)+time.Second)
	return c
}

// observe takes a renewal of this node's lease, and reports a lead that should be stored. It believes a later time at
// once, since delays only make a time look early. But no delay makes it look earlier than when it was sent.
func (c *Clock) observe(change store.Change, sent time.Time) (stepped bool) {
	const slew = time.Millisecond
	switch step := c.serverTime(sent).Sub(change.At); {
	case c.ours.IsZero() || change.At.After(c.serverTime(change.Heard).Add(-slew)):
		c.theirs, c.ours = change.At, change.Heard
	case step > smallestStep:
		c.theirs, c.lead, stepped = c.theirs.Add(-step), c.lead+step, true
	default:
		c.theirs = c.theirs.Add(-slew)
	}
	if sent.After(c.leadHeard) { // an older renewal may be from before the step, which would then count twice
		c.lead = max(c.lead, c.storedLead)
	}
	return stepped
}

func (c *Clock) followLead(change store.Change) {
	c.storedLead, c.leadHeard = time.Duration(store.ParseNumber(change.Value)), change.Heard
}

// storeLead is for the nodes that start later. It is kept in nanoseconds, in decimal.
func (c *Clock) storeLead(values *store.Values) {
	lead := uint64(c.lead)
	values.Amend(leadKey, func(old []byte) ([]byte, bool) {
		return strconv.AppendUint(nil, lead, 10), lead > store.ParseNumber(old)
	})
}

func (c *Clock) serverTime(at time.Time) time.Time { return c.theirs.Add(at.Sub(c.ours)) }

func (c *Clock) now() time.Time { return c.serverTime(time.Now()).Add(c.lead) }

// Ticks rounds a time up to one tick or more.
func (c *Clock) Ticks(d time.Duration) uint64 {
	return max(1, uint64(math.Ceil(d.Seconds()*float64(c.Second))))
}

// Period is the time of one tick.
func (c *Clock) Period() time.Duration { return time.Second / time.Duration(c.Second) }

// Left is the time until a worker's next tick is due, which is negative if it is late. Off the cluster's clock, it is a whole tick.
func (c *Clock) Left() time.Duration {
	if c.Due == 0 {
		return c.Period()
	}
	return c.until(c.Tick + 1)
}

func (c *Clock) until(tick uint64) time.Duration {
	return time.Duration(float64(tick)/float64(c.Second)*float64(time.Second)) - c.now().Sub(c.founded)
}

// run calls step for each tick of the cluster's clock, lag ticks late, until it fails or done says so.
func (c *Clock) run(lag uint64, step func() error, done func() bool) error {
	for !done() {
		now := uint64(max(c.now().Sub(c.founded), 0).Seconds() * float64(c.Second))
		c.Due = now - min(lag, now)
		switch {
		case now <= c.Tick+lag:
			time.Sleep(min(c.until(c.Tick+lag+1), time.Second))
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
