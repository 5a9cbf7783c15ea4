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
	members *node.Members
	regions *regions
	// announced has, by region, the worker that has said that it simulates it.
	announced []uint64
	// since is the last tick of trouble.
	since, last uint64
}

// observe comes before each tick that the worker runs.
func (c *calm) observe() {
	now, second := c.clock.Tick, c.clock.Second
	silent := slices.ContainsFunc(c.network.Peers, func(p *node.Peer) bool { return !p.Gateway && p.HeardAt+second < now })
	if silent || c.last+second < now || !c.allSimulated() {
		c.since = now
	}
	c.last = now
}

// allSimulated does not count a region that has been claimed, and is still being loaded.
func (c *calm) allSimulated() bool {
	for number, holder := range c.members.Holders {
		if !c.regions.holds(uint16(number)) && (c.network.Peer(holder) == nil || c.announced[number] != holder) {
			return false
		}
	}
	return true
}

func (c *calm) takeNews(from uint64, region uint16) {
	if int(region) < len(c.announced) {
		c.announced[region] = from
	}
}

// forget is for a worker whose link is new. It repeats its news.
func (c *calm) forget(worker uint64) {
	for region, announcer := range c.announced {
		if announcer == worker {
			c.announced[region] = 0
		}
	}
}

// passed reports that there have been some ticks of calm after a tick.
func (c *calm) passed(ticks, after uint64) bool { return max(after, c.since)+ticks < c.clock.Tick }
