package predict

import (
	"github.com/sightline/sightline/internal/input"
	"github.com/sightline/sightline/internal/parity"
)

const (
	// repairBytes is what a reply spends on earlier inputs, unless the link's loss calls for more.
	repairBytes = 36
	// spareTicks are repeated beyond the margin. The lead allows for the slowest packet, so a quicker one can use them.
	spareTicks = 3
	// After a lost input the link is taken to have outages for so many updates, and only copies are sent.
	waryUpdates = 1800
	// Until so many echoes have come, the measure of loss is too young to trust, and only copies are sent.
	youngEchoes = 24
	// silentUpdates without a frame may be an outage that is under way.
	silentUpdates = 6
	// The lead that parity needs is kept for so many updates, so that the clock does not follow each pause of a stick.
	keptUpdates = 600
)

// redundancy chooses between copies of the recent inputs and parity sums. Sums are smaller, but repair a run of losses
// only over several packets, for which the clock must lead by a little more.
type redundancy struct {
	extraLead int64
	// These count updates.
	extraUntil, waryUntil, heardAt uint64
}

// sumsFor returns how many sums a group gets, or 0 for copies. fresh counts its batches that no reply has had yet.
func (d *redundancy) sumsFor(g *input.Group, fresh int, c *clock) int {
	lossMargin, margin := c.loss.margin(), c.margin()
	if g.Count*len(g.Varying) <= repairBytes || len(g.Head) > parity.MaxRow || lossMargin == maxLossMargin {
		return 0
	}
	sums := int64(min(max(repairBytes/len(g.Varying), 2, int(lossMargin)-3), input.MaxSums))
	var extra int64
	if margin > sums {
		extra = (margin + sums - 1) / sums
	}
	if margin+extra+spareTicks > input.MaxOlder {
		return 0
	}
	if extra >= d.lead(c) {
		d.extraLead, d.extraUntil = extra, c.updates+keptUpdates
	}
	wanted := int(sums) * max(fresh, 1)
	if wanted > input.MaxSums || wanted >= g.Count || d.wary(c) {
		return 0
	}
	return wanted
}

func (d *redundancy) wary(c *clock) bool {
	return c.samples < youngEchoes || c.updates < d.waryUntil || c.updates-d.heardAt > silentUpdates
}

// lead is how many ticks parity adds to the clock's margin.
func (d *redundancy) lead(c *clock) int64 {
	if c.updates >= d.extraUntil {
		return 0
	}
	return d.extraLead
}
