package node

import "slices"

// Calm measures how long every region has had a worker that is heard from. A node gives up on what it waits for only
// after some time of calm, since until then that may be with a worker that is dead.
type Calm struct {
	clock   *Clock
	network *Network
	members *Members
	holds   func(region uint16) bool
	// announced has, by region, the worker that has said that it simulates it.
	announced []uint64
	// since is the last tick of trouble.
	since, last uint64
}

// Observe comes in each tick that is to count.
func (c *Calm) Observe() {
	now, second := c.clock.Tick, c.clock.Second
	silent := slices.ContainsFunc(c.network.Peers, func(p *Peer) bool { return !p.Gateway && p.heardAt+second < now })
	if silent || c.last+second < now || !c.AllSimulated() {
		c.since = now
	}
	c.last = now
}

// AllSimulated does not count a region that has been claimed, and is still being loaded.
func (c *Calm) AllSimulated() bool {
	for number, holder := range c.members.Holders {
		if !c.holds(uint16(number)) && (c.network.Peer(holder) == nil || c.announced[number] != holder) {
			return false
		}
	}
	return true
}

// TakeNews is for a worker that says that it simulates a region.
func (c *Calm) TakeNews(from uint64, region uint16) {
	if int(region) < len(c.announced) {
		c.announced[region] = from
	}
}

// Forget is for a worker whose link is new. It repeats its news.
func (c *Calm) Forget(worker uint64) {
	for region, announcer := range c.announced {
		if announcer == worker {
			c.announced[region] = 0
		}
	}
}

// Passed reports that there have been some ticks of calm after a tick.
func (c *Calm) Passed(ticks, after uint64) bool { return max(after, c.since)+ticks < c.clock.Tick }
