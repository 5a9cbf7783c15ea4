package congestion

import (
	"cmp"
	"math"

	"github.com/sightline/sightline/internal/stream"
)

// cuts is what is remembered of congestion.
type cuts struct {
	gain     float32
	reviewed bool
	// calmAfter is the tick whose frame must be acked before the last cut can be judged.
	calmAfter uint32
	// These describe the cuts since the line was last without a queue.
	inARow, futile           uint8
	lossAtCut                float32 // 0 unless it was for loss
	lastQueue                uint32
	capacity, rateBefore     float32
	gainBefore, lastDelivery float32
}

// review sets the rate from a period's acks, in which the client received so many bytes.
func (c *Controller) review(s *Settings, now, ackedTick uint32, received float32) (overflowed bool) {
	offered := float32(c.acked - c.period.acked)
	delivery := c.noteDelivery(min(received, offered+stream.MaxPacket) / float32(now-c.period.start))
	c.reviewed = true
	if c.inARow > 0 && int32(ackedTick-c.calmAfter) < 0 {
		return false
	}
	loss, chance := c.loss.measure(offered, received)
	queue, jitter := c.period.shortestTrip-c.roundTrip.base, c.roundTrip.jitter()
	tolerance := s.tolerance + jitter
	if !c.period.limited && c.inARow == 0 { // a line that has kept up gets the benefit of the doubt
		tolerance += jitter
	}
	flatOut := c.inARow == 0 && offered >= 4*stream.MaxPacket && c.period.limited
	if c.inARow == 0 && (!flatOut || c.rate <= c.capacity || loss < c.loss.usual) {
		c.loss.learn(loss)
	}
	switch {
	case queue >= tolerance && (c.inARow > 0 || float32(queue)*delivery >= leastQueue):
		c.drain(s, now, queue, delivery)
	case flatOut && loss > c.loss.usual+excessLoss+chance+float32(jitter)/16:
		c.cut(s, now, delivery, 0.9)
		c.lossAtCut = loss
	case c.lossAtCut > 0 && loss > c.lossAtCut/3: // sending less lost as much, so that was chance
		c.loss.usual = (loss + c.lossAtCut) / 2
		c.undoCuts()
	case c.inARow > 0:
		c.inARow, c.futile, c.lossAtCut, c.rate = 0, 0, 0, max(c.rate, 0.9*c.capacity)
	case c.roundTrip.last < c.roundTrip.base+tolerance+jitter:
		c.raise(queue, delivery)
	}
	return c.inARow > 0 && loss > c.loss.usual+excessLoss
}

// noteDelivery takes a period's bytes per tick, and returns the mean of the last two.
func (c *Controller) noteDelivery(latest float32) float32 {
	before := cmp.Or(c.lastDelivery, latest)
	c.lastDelivery = latest
	return (latest + before) / 2
}

// raise keeps the rate some way above what is delivered, on a line that shows no congestion.
func (c *Controller) raise(queue uint32, delivery float32) {
	c.gain = min(c.gain*gainGrowth, mostGain)
	// On a line that loses much anyway, and never showed a queue, the last cut was probably for chance.
	if queue == 0 && (delivery > outgrown*c.capacity || c.loss.usual > excessLoss && c.lastQueue == 0) {
		c.gain = max(c.gain, limitedGain)
	}
	gain := c.gain
	if c.period.limited { // the new rate would be used at once
		gain = min(gain, limitedGain)
	}
	c.rate = max(c.rate, min(gain*delivery/(1-min(c.loss.usual, 0.5)), 2*stream.MaxBytes))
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
		c.undoCuts()
		return
	}
	share := 1 - float32(queue)/float32(2*(queue+c.roundTrip.base+s.period))
	c.cut(s, now, min(delivery, c.rate), min(share, 0.8))
}

func (c *Controller) undoCuts() {
	c.inARow, c.futile, c.lossAtCut, c.rate, c.gain = 0, 0, 0, c.rateBefore, c.gainBefore
}

func (c *Controller) cut(s *Settings, now uint32, delivery, share float32) {
	if c.inARow == 0 {
		c.capacity, c.rateBefore, c.gainBefore = delivery, c.rate, c.gain
	}
	c.inARow, c.calmAfter, c.gain = min(c.inARow+1, math.MaxInt8), now+s.period, 1
	c.loss.forgetPeriod()
	c.rate, c.credit = max(s.leastRate, delivery*share), min(c.credit, 0)
}
