package predict

import (
	"math"

	"github.com/sightline/sightline/internal/client/peak"
	"github.com/sightline/sightline/internal/input"
	"github.com/sightline/sightline/internal/wire"
)

// lossMeter estimates the share of a client's replies that never reach the server.
type lossMeter struct {
	sent, missed          float64
	lastStamp, lastMissed uint64
}

const (
	// tolerableLoss is the share of inputs of which every copy may be lost: one in five hours, at 60 ticks a second.
	tolerableLoss = 1e-6
	// maxLossMargin is the most ticks of lead that loss can ask for.
	maxLossMargin = 8
)

// add takes the low bits of the server's count of missed replies.
func (l *lossMeter) add(stamp, missed uint64) {
	const remembered = 2048 // replies
	if l.lastStamp == 0 {
		*l = lossMeter{sent: 32, missed: 1, lastStamp: stamp, lastMissed: missed} // a new link is presumed to be poor
	}
	l.sent += float64(int64(stamp - l.lastStamp))
	l.missed += float64((missed - l.lastMissed) % (1 << input.MissedBits))
	l.lastStamp, l.lastMissed = stamp, missed
	if l.sent > remembered {
		l.sent, l.missed = l.sent/2, l.missed/2
	}
}

// margin is how many more copies of an input than one must be in time.
func (l *lossMeter) margin() (spare int64) {
	share := (l.missed + math.Sqrt(l.missed)) / max(l.sent, 1) // a deviation high, since a few samples prove little
	for allLost := share; allLost > tolerableLoss && spare < maxLossMargin; allLost *= share {
		spare++
	}
	return spare
}

// clock keeps a client's tick just far enough ahead that its inputs reach the server in time.
//
// Each reply is stamped with the client's count of updates, and the frame of the tick that it arrived for echoes the
// stamp. So tick minus stamp is how far ahead an input had to be, with no estimate of either direction's latency.
type clock struct {
	tick, updates uint64
	needed        peak.Peak
	loss          lossMeter
	roundTrip     roundTrip
	redundancy    redundancy
	leastMargin   int64
	samples       int
	lostInputs    uint64 // by the server's count
}

// warmUp is how many echoes the clock takes before it starts, so that the first inputs allow for jitter too.
const warmUp = 4

// readReport reads what Queue.WriteReport wrote, and reports whether the server has passed over another input.
func (c *clock) readReport(r *wire.Reader, frameTick uint64) (inputLost bool) {
	c.redundancy.heardAt = c.updates
	report, present := input.ReadReport(r)
	if !present {
		return false
	}
	if report.Echoes {
		c.observe(frameTick, wire.Nearest(c.updates, uint64(report.Echo), input.StampBits), report.Missed)
	}
	inputLost, c.lostInputs = report.Lost > c.lostInputs, report.Lost
	if inputLost {
		c.redundancy.waryUntil = c.updates + waryUpdates
	}
	return inputLost
}

func (c *clock) observe(frameTick, stamp, missed uint64) {
	c.samples++
	c.needed.Add(int64(frameTick-stamp), c.updates)
	c.roundTrip.noteEcho(c.updates, stamp, frameTick)
	c.loss.add(stamp, missed)
}

// margin is how many replies in a row may be lost at no cost.
func (c *clock) margin() int64 { return max(c.leastMargin, c.loss.margin()) }

// earliness is how many ticks early an input aims to arrive.
func (c *clock) earliness() int64 { return c.margin() + c.redundancy.lead(c) }

// steps returns how many ticks to simulate in this update: one, or to adjust, none or two. It jumps when it is far
// behind, and waits when no frame has come for too long to predict.
func (c *clock) steps(frameTick uint64) (steps int, jumped bool) {
	if c.samples < warmUp {
		return 0, false
	}
	const farBehind = 8
	wanted := uint64(max(int64(c.updates)+c.needed.Value()+c.earliness(), int64(frameTick+1)))
	wanted = min(wanted, frameTick+c.horizon()-1)
	switch behind := int64(wanted - c.tick); {
	case behind > farBehind || c.tick < frameTick:
		c.tick = wanted - 1
		return 1, true
	case behind > 1:
		return 2, false
	case behind > 0:
		return 1, false
	case c.tick+1 >= frameTick+c.horizon() || c.updates%2 == 0 && behind < 0:
		return 0, false
	}
	return 1, false
}
