// Package congestion finds how much one player's line carries, from nothing but ticks and that player's acks.
//
// A line that is given too much builds a queue, and the round trip grows. The rate then falls below what was delivered
// until the queue has drained. While there is no queue, the rate stays some way above what is delivered. A line with
// no queue drops the excess at once, so loss counts too, but only what is well beyond that line's loss when it has room.
package congestion

import (
	"math"

	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/stream"
)

// Settings are shared by a server's controllers. Times are in ticks, and rates in bytes per tick.
type Settings struct {
	initialRate, leastRate float32
	// period is how often the rate is reviewed, and tolerance how long a queue may be.
	period, tolerance uint32
	// slack is for how long past the round trip a rate goes on without acks.
	slack float32
}

// NewSettings suits a tick rate.
func NewSettings(tickRate int) *Settings {
	ticksIn := func(seconds float64, least uint32) uint32 { return max(least, uint32(seconds*float64(tickRate))) }
	return &Settings{
		initialRate: min(firstBurst, 264_000/float32(tickRate)), leastRate: max(64, 4000/float32(tickRate)),
		period: ticksIn(0.07, 4), tolerance: ticksIn(0.035, 2), slack: float32(ticksIn(0.25, 8)),
	}
}

const (
	firstBurst = 8 * stream.MaxPacket
	// The rate is at most mostGain times what is delivered. After a cut the gain starts at 1, and grows by gainGrowth in each period.
	mostGain, gainGrowth = 4, 1.025
	// limitedGain is the most while frames are full.
	limitedGain = 1.5
	// A line that delivers outgrown times what it did at the last cut, with no queue, is wider than it seemed.
	outgrown = 1.2
	// excessLoss is how much more than usual, and than chance explains, a line must lose for that to count as congestion.
	excessLoss = 0.12
	// presumedLoss is what is taken for usual until the line has been measured.
	presumedLoss = 0.12
	// leastQueue is in bytes. A delay that holds less than this is not of our making.
	leastQueue = 2 * stream.MaxPacket
	// leastInFlight may always wait for an ack, and is all that may until something is known of the line.
	leastInFlight = 12 * stream.MaxPacket
	// mostFlights bounds the frames that are remembered while no ack comes.
	mostFlights = 1024
)

// Controller paces one connection. The zero value is ready for use.
type Controller struct {
	rate, credit float32
	sent, acked  uint32 // bytes, which wrap round
	flights      dense.Queue[flight]
	newest       uint64 // the highest sequence number acked
	roundTrip    roundTrip
	period       period
	loss         lossEstimator
	cuts
}

// A flight is a frame that is not acked yet. Its numbers are the low bits.
type flight struct{ tick, lastSequence, sentThrough uint32 }

// period gathers the acks since the last review.
type period struct {
	start, acked  uint32 // the tick, and Controller.acked then
	shortestTrip  uint32
	receivedUnits uint16 // the client's count then
	// limited is set if a frame had more to send than it was allowed.
	limited bool
}

// Allow is called once a tick. It returns how many bytes may be sent now, and how many in each tick from now on.
func (c *Controller) Allow(s *Settings) (now, sustained int) {
	if c.rate == 0 {
		c.rate, c.credit, c.gain, c.loss.usual = s.initialRate, firstBurst-s.initialRate, mostGain, presumedLoss
	}
	c.credit = min(c.credit, max(c.rate, stream.MaxPacket, firstBurst*float32(1-min(c.sent, 1)))) + c.rate
	window := float32(leastInFlight)
	if c.reviewed {
		window = max(window, c.rate*(float32(c.roundTrip.base)+s.slack))
	}
	return int(max(0, min(c.credit, window-float32(c.sent-c.acked), stream.MaxBytes))), int(min(c.rate, stream.MaxBytes))
}

// Fetch asks for the memory that Sent will write.
func (c *Controller) Fetch() { c.flights.Fetch() }

// Sent records a tick's frame, and whether it took all that was allowed.
func (c *Controller) Sent(tick, lastSequence uint64, bytes int, limited bool) {
	c.period.limited = c.period.limited || limited
	c.sent, c.credit = c.sent+uint32(bytes), c.credit-float32(bytes)
	if c.flights.Len() == mostFlights {
		c.flights.Pop()
	}
	c.flights.Push(flight{uint32(tick), uint32(lastSequence), c.sent})
}

// Acknowledge takes in an ack that came before a tick. It reports whether the line has lost packets for being given too much.
func (c *Controller) Acknowledge(s *Settings, tick uint64, ack stream.Ack) (overflowed bool) {
	if ack.Newest <= c.newest {
		return false
	}
	c.newest = ack.Newest
	var landed flight
	for c.flights.Len() > 0 && int32(c.flights.At(0).lastSequence-uint32(ack.Newest)) <= 0 {
		landed = c.flights.Pop()
	}
	if landed == (flight{}) {
		return false
	}
	now := uint32(tick)
	c.acked = landed.sentThrough
	c.roundTrip.note(now - landed.tick)
	c.period.shortestTrip = min(c.period.shortestTrip, now-landed.tick)
	if elapsed := now - c.period.start; elapsed >= s.period+c.roundTrip.jitter() {
		if c.period.start != 0 && elapsed <= 4*s.period+c.roundTrip.base+c.roundTrip.jitter() { // after an outage there is nothing to go by
			overflowed = c.review(s, now, landed.tick, float32(ack.Received-c.period.receivedUnits)*stream.ReceivedUnit)
		}
		c.period = period{now, c.acked, math.MaxUint32, ack.Received, false}
	}
	return overflowed
}
