package congestion

import (
	"math"

	"github.com/sightline/sightline/internal/stream"
)

// cuts is what is remembered of congestion.
type cuts struct {
	lastOffered, lastReceived float32 // in the period before
	gain                      float32
	// usualLoss is the share of bytes that the line loses when it has room.
	usualLoss float32
	reviewed  bool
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
	latest := min(received, offered+stream.MaxPacket) / float32(now-c.period.start)
	delivery := latest
	if c.lastDelivery > 0 {
		delivery = (latest + c.lastDelivery) / 2
	}
	c.lastDelivery = latest
	c.reviewed = true
	queue, tolerance := c.period.shortestTrip-c.roundTrip.base, s.tolerance+c.roundTrip.jitter()
	if !c.period.limited && c.inARow == 0 { // a line that has kept up gets the benefit of the doubt
		tolerance += c.roundTrip.jitter()
	}
	if c.inARow > 0 && int32(ackedTick-c.calmAfter) < 0 {
		return false
	}
	// Reordering moves bytes from one period to the next, which cancels out over both.
	loss := 1 - min((received+c.lastReceived)/max(offered+c.lastOffered, 1), 1)
	// Among few packets, chance alone loses a large share.
	chance := 1.5 * float32(math.Sqrt(float64(c.usualLoss*stream.MaxPacket/max(offered+c.lastOffered, 1))))
	c.lastReceived, c.lastOffered = received, offered
	flatOut := c.inARow == 0 && offered >= 4*stream.MaxPacket && c.period.limited
	if c.inARow == 0 && (!flatOut || c.rate <= c.capacity || loss < c.usualLoss) {
		c.usualLoss += float32((loss - c.usualLoss) / 8)
	}
	switch {
	case queue >= tolerance && (c.inARow > 0 || float32(queue)*delivery >= leastQueue):
		c.drain(s, now, queue, delivery)
	case flatOut && loss > c.usualLoss+excessLoss+chance+float32(c.roundTrip.jitter())/16:
		c.cut(s, now, delivery, 0.9)
		c.lossAtCut = loss
	case c.lossAtCut > 0 && loss > c.lossAtCut/3: // sending less lost as much, so that was chance
		c.usualLoss = (loss + c.lossAtCut) / 2
		c.undoCuts()
	case c.inARow > 0:
		c.inARow, c.futile, c.lossAtCut, c.rate = 0, 0, 0, max(c.rate, 0.9*c.capacity)
	case c.roundTrip.last < c.roundTrip.base+tolerance+c.roundTrip.jitter():
		c.gain = min(c.gain*gainGrowth, mostGain)
		// On a line that loses much anyway, and never showed a queue, the last cut was probably for chance.
		if queue == 0 && (delivery > outgrown*c.capacity || c.usualLoss > excessLoss && c.lastQueue == 0) {
			c.gain = max(c.gain, limitedGain)
		}
		gain := c.gain
		if c.period.limited { // the new rate would be used at once
			gain = min(gain, limitedGain)
		}
		c.rate = max(c.rate, min(gain*delivery/(1-min(c.usualLoss, 0.5)), 2*stream.MaxBytes))
	}
	return c.inARow > 0 && loss > c.usualLoss+excessLoss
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
	c.lastReceived, c.lastOffered = 0, 0
	c.rate, c.credit = max(s.leastRate, delivery*share), min(c.credit, 0)
}
