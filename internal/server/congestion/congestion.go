// Package congestion finds how much one player's line carries, from nothing but ticks and that player's acks.
//
// A line that is given too much builds a queue, and the round trip grows. The rate then falls below what was delivered
// until the queue has drained. While there is no queue, the rate stays some way above what is delivered. Loss counts
// only when it is far beyond what chance gives on a usable link, as behind a policer with no queue.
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
	// leastQueue is in bytes. A delay that holds less than this is not of our making.
	leastQueue = 2 * stream.MaxPacket
	// leastInFlight may always wait for an ack.
	leastInFlight = 16 * stream.MaxPacket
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
	cuts
}

// A flight is a frame that is not acked yet. Its numbers are the low bits.
type flight struct{ tick, lastSequence, sentThrough uint32 }

// period gathers the acks since the last review.
type period struct {
	start, acked  uint32 // the tick, and Controller.acked then
	shortestTrip  uint32
	receivedUnits uint16 // the client's count then
}

// cuts is what is remembered of congestion.
type cuts struct {
	gain float32
	// calmAfter is the tick whose frame must be acked before the last cut can be judged.
	calmAfter uint32
	// These describe the cuts since the line was last without a queue.
	inARow, futile           uint8
	lossyPeriods             uint8
	lastQueue                uint32
	capacity, rateBefore     float32
	gainBefore, lastDelivery float32
}

// Allow is called once a tick. It returns how many bytes may be sent now, and how many in each tick from now on.
func (c *Controller) Allow(s *Settings) (now, sustained int) {
	if c.rate == 0 {
		c.rate, c.credit, c.gain = s.initialRate, firstBurst-s.initialRate, mostGain
	}
	c.credit = min(c.credit, max(c.rate, stream.MaxPacket, firstBurst*float32(1-min(c.sent, 1)))) + c.rate
	window := max(leastInFlight, float32(c.rate*(float32(c.roundTrip.base)+s.slack)))
	return int(max(0, min(c.credit, window-float32(c.sent-c.acked), stream.MaxBytes))), int(min(c.rate, stream.MaxBytes))
}

// Fetch asks for the memory that Sent will write.
func (c *Controller) Fetch() { c.flights.Fetch() }

// Sent records a tick's frame.
func (c *Controller) Sent(tick, lastSequence uint64, bytes int) {
	c.sent, c.credit = c.sent+uint32(bytes), c.credit-float32(bytes)
	if c.flights.Len() == mostFlights {
		c.flights.Pop()
	}
	c.flights.Push(flight{uint32(tick), uint32(lastSequence), c.sent})
}

// Acknowledge takes in an ack that came before a tick.
func (c *Controller) Acknowledge(s *Settings, tick uint64, ack stream.Ack) {
	if ack.Newest <= c.newest {
		return
	}
	c.newest = ack.Newest
	var landed flight
	for c.flights.Len() > 0 && int32(c.flights.At(0).lastSequence-uint32(ack.Newest)) <= 0 {
		landed = c.flights.Pop()
	}
	if landed == (flight{}) {
		return
	}
	now := uint32(tick)
	c.acked = landed.sentThrough
	c.roundTrip.note(now - landed.tick)
	c.period.shortestTrip = min(c.period.shortestTrip, now-landed.tick)
	if elapsed := now - c.period.start; elapsed >= s.period {
		if c.period.start != 0 && elapsed <= 4*s.period+c.roundTrip.base { // after an outage there is nothing to go by
			c.review(s, now, landed.tick, float32(ack.Received-c.period.receivedUnits)*stream.ReceivedUnit)
		}
		c.period = period{now, c.acked, math.MaxUint32, ack.Received}
	}
}

func (c *Controller) review(s *Settings, now, ackedTick uint32, received float32) {
	offered := float32(c.acked - c.period.acked)
	latest := min(received, offered+stream.MaxPacket) / float32(now-c.period.start)
	delivery := latest
	if c.lastDelivery > 0 {
		delivery = (latest + c.lastDelivery) / 2
	}
	c.lastDelivery = latest
	c.lossyPeriods++
	if offered < 4*stream.MaxPacket || received > 0.5*offered {
		c.lossyPeriods = 0
	}
	queue, tolerance := c.period.shortestTrip-c.roundTrip.base, s.tolerance+c.roundTrip.jitter()
	switch {
	case c.inARow > 0 && int32(ackedTick-c.calmAfter) < 0:
	case queue >= tolerance && (c.inARow > 0 || float32(queue)*delivery >= leastQueue):
		c.drain(s, now, queue, delivery)
	case c.lossyPeriods >= 3:
		c.lossyPeriods = 0
		c.cut(s, now, delivery, 1)
	case c.inARow > 0:
		c.inARow, c.futile, c.rate = 0, 0, max(c.rate, 0.9*c.capacity)
	case c.roundTrip.last < c.roundTrip.base+tolerance:
		c.gain = min(c.gain*gainGrowth, mostGain)
		c.rate = max(c.rate, min(c.gain*delivery, 2*stream.MaxBytes))
	}
}

// drain lowers the rate to empty a queue. A delay that does not yield to that is a longer route, or someone else's queue.
func (c *Controller) drain(s *Settings, now, queue uint32, delivery float32) {
	const futileCuts = 2
	c.futile++
	if c.inARow == 0 || queue < c.lastQueue {
		c.futile = 0
	}
	c.lastQueue = queue
	if c.futile == futileCuts && c.rate < 0.6*c.capacity || c.futile > futileCuts {
		c.roundTrip.base += queue
		c.inARow, c.futile, c.rate, c.gain = 0, 0, c.rateBefore, c.gainBefore
		return
	}
	share := 1 - float32(queue)/float32(2*(queue+c.roundTrip.base+s.period))
	c.cut(s, now, min(delivery, c.rate), min(share, 0.8))
}

func (c *Controller) cut(s *Settings, now uint32, delivery, share float32) {
	if c.inARow == 0 {
		c.capacity, c.rateBefore, c.gainBefore = delivery, c.rate, c.gain
	}
	c.inARow, c.calmAfter, c.gain = min(c.inARow+1, math.MaxInt8), now+s.period, 1
	c.rate, c.credit = max(s.leastRate, delivery*share), min(c.credit, 0)
}

// roundTrip is in ticks.
type roundTrip struct {
	base, last uint32
	// wobble is a running mean of how far one differs from the last.
	wobble float32
}

func (r *roundTrip) note(ticks uint32) {
	const weight = 1.0 / 16
	if r.base == 0 {
		r.base, r.last = ticks, ticks
	}
	// Only falls count: a queue that grows is no jitter.
	r.wobble += float32(weight * (float32(max(r.last, ticks)-ticks) - r.wobble))
	r.base, r.last = min(r.base, ticks), ticks
}

func (r *roundTrip) jitter() uint32 { return uint32(5 * r.wobble) }
