package worker

import (
	"slices"

	"github.com/sightline/sightline/cluster/internal/node"
)

// calm measures how long every region has had a worker that is heard from. A worker gives up on what it waits for only
// after some time of calm, since until then that may be with a worker that is dead.
type calm struct {
	clock   *node.Clock
	network *node.Network
	// since is the last tick of trouble.
	since, last uint64
}

// observe comes before each tick that the worker runs.
func (c *calm) observe() {
	now, second := c.clock.Tick, c.clock.Second
	silent := slices.ContainsFunc(c.network.Peers, func(p *node.Peer) bool { return !p.Gateway && p.HeardAt+second < now })
	if silent || c.last+second < now || !c.network.AllHeld() {
		c.since = now
	}
	c.last = now
}

// passed reports that there have been some ticks of calm after a tick.
func (c *calm) passed(ticks, after uint64) bool { return max(after, c.since)+ticks < c.clock.Tick }
