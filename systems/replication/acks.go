package replication

import (
	"fmt"
	"math/bits"

	"github.com/sightline/sightline/internal/wire"
)

// MaxFrameParts is the most packets in a frame, but for one that holds a single larger entity.
const MaxFrameParts = 32

// ticks is a set of recent ticks.
type ticks struct {
	newest uint64
	recent uint64 // bit n stands for newest-n
}

func (t *ticks) merge(other ticks) {
	newest := max(t.newest, other.newest)
	*t = ticks{newest, t.recent<<(newest-t.newest) | other.recent<<(newest-other.newest)}
}

func (t *ticks) add(tick uint64) { t.merge(ticks{tick, 1}) }

// Ack is what a client tells the server of the frames it has applied.
type Ack struct {
	applied ticks
	// parts is how many packets in a frame the link can bear. Only the client sees packets go missing.
	parts int
}

const ackHistory = 32

// Tick is the newest frame applied, or 0.
func (a Ack) Tick() uint64 { return a.applied.newest }

// Write appends all but the tick, which travels in the packet's header.
func (a Ack) Write(w *wire.Writer) {
	w.Bits(a.applied.recent>>1, ackHistory)
	w.Put(uint64(a.parts-1), wire.WidthFor(MaxFrameParts))
}

// ReadAck reads what Write wrote.
func ReadAck(r *wire.Reader, tick uint64) Ack {
	return Ack{ticks{tick, r.Bits(ackHistory)<<1 | 1}, 1 + r.Choice(MaxFrameParts, "the size of a frame")}
}

// Acknowledge takes in an ack. Old and repeated ones do no harm.
func (r *Receiver) Acknowledge(ack Ack) error {
	tick := ack.Tick()
	if tick == 0 {
		return nil
	}
	if tick < r.firstFrame || tick > r.frames.newest || r.frames.newest-tick < 64 && r.frames.recent>>(r.frames.newest-tick)&1 == 0 {
		return fmt.Errorf("it acked tick %d, for which it was sent no frame", tick)
	}
	if tick >= r.acked.newest {
		r.parts = ack.parts
	}
	r.acked.merge(ack.applied)
	r.newAcks = true
	return nil
}

// Continues reports whether a client whose newest frame is tick can go on from what this receiver knows of it.
func (r *Receiver) Continues(tick uint64) bool {
	return tick != 0 && tick >= max(r.firstFrame, r.Baseline()) && tick <= r.LastFrame()
}

// Loss is the share of the last frames before the baseline that the client did not apply.
func (r *Receiver) Loss() float64 {
	sent := r.frames.recent >> (r.frames.newest - r.acked.newest) & (1<<ackHistory - 1)
	return float64(bits.OnesCount64(sent&^r.acked.recent)) / float64(max(1, bits.OnesCount64(sent)))
}

// delivery records which frames carried something that is sent until it is acked.
type delivery struct {
	ticks
	runFrom uint64 // every frame from this one to the newest did, however long the round trip is
}

func (d *delivery) carry(tick, previousFrame uint64) {
	if d.newest != previousFrame || d.runFrom == 0 {
		d.runFrom = tick
	}
	d.add(tick)
}

// arrivedAt returns the newest frame that both carried it and was acked, or 0.
func (d *delivery) arrivedAt(acked ticks) uint64 {
	if d.runFrom <= acked.newest && acked.newest <= d.newest && d.runFrom != 0 {
		return acked.newest
	}
	last := min(d.newest, acked.newest)
	if both := d.recent >> (d.newest - last) & (acked.recent >> (acked.newest - last)); both != 0 {
		return last - uint64(bits.TrailingZeros64(both))
	}
	return 0
}

// inFlight reports that its last frame may yet be acked.
func (d *delivery) inFlight(acked ticks) bool { return d.newest > acked.newest }
