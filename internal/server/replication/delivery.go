package replication

import (
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/frame"
	"github.com/sightline/sightline/internal/wire"
)

// delivery remembers where a client's picture fell behind the world, so that the server can tell what it drew.
// At any tick that it does not list, the client had each entity as of that tick. It exists only for lag compensation.
type delivery struct {
	// delays are oldest first, and numbered from 1 + dropped.
	delays  dense.Queue[delay]
	dropped uint64
	newest  dense.Table[uint64] // by slot
	// waiting has, by slot, the delays that end when a notice goes out.
	waiting dense.Table[delay]
	// gaps are the ticks of which the client has no frame.
	gaps []frame.Gap
	// restarts are the longest gaps that the frames which began anew may have made. The next frame does if restarting.
	restarts   []frame.Gap
	restarting bool
	baseline   uint64
	// claimed is the newest frame that the player had drawn from, by an input that came after the commit of claimedAt.
	claimed, claimedAt uint64
}

// A delay is a stretch of ticks, up to and without until, in which a client had an entity as of from.
type delay struct {
	from, until uint64
	earlier     uint64
	slot        slot
	// age is what the client was told of the update that ended it.
	age uint8
	// absent is set if the client did not have the entity at all.
	absent bool
	// parted is set if it ended with the loss of the entity, and the client was sent the state of the tick before.
	parted bool
}

func (d *delivery) add(entry delay) {
	if entry.until-entry.from > 1 || entry.absent && entry.until > entry.from {
		newest := d.newest.Put(entry.slot)
		entry.earlier = *newest
		d.delays.Push(entry)
		*newest = d.dropped + uint64(d.delays.Len())
	}
}

// markParted amends the delay that the loss of a slot has just ended.
func (d *delivery) markParted(at slot, age uint8) {
	entry := d.delays.At(int(d.newest.Get(at) - d.dropped - 1))
	entry.parted, entry.age = true, age
}

// PartedIn reports whether the frame of a tick took an entity away with its state of the tick before.
func (r *Receiver) PartedIn(e ecs.Entity, tick uint64) bool {
	delay, delayed := r.delayAt(r.Snap.SlotOf(e), tick-1)
	return delayed && delay.parted && delay.until == tick
}

// heldSince describes the delay that an id is in, as of a tick whose frame is not yet written.
func (r *Receiver) heldSince(id netID, at slot, tick uint64) delay {
	if waiting := r.delivery.waiting.Find(at); waiting != nil {
		return *waiting
	}
	held := delay{from: tick - 1, slot: at, age: 1}
	if l := &r.updates.lagging; l.has(id) {
		held.from = tick - uint64(uint32(tick)-l.baseOf(id))
	} else if dense.At(r.updates.slots, id) == 0 {
		held.from, held.absent = tick, true
	}
	return held
}

// awaitNotice comes before an id leaves the updates.
func (r *Receiver) awaitNotice(id netID, at slot) {
	if r.delivery != nil && at != 0 {
		held := r.heldSince(id, at, r.Snap.Tick)
		*r.delivery.waiting.Put(at) = held
	}
}

// endDelay is for an id whose notice goes out in this tick, or that the player loses.
func (r *Receiver) endDelay(id netID, at slot) {
	if r.delivery != nil {
		held := r.heldSince(id, at, r.Snap.Tick)
		held.until = r.Snap.Tick
		r.delivery.waiting.Delete(at)
		r.delivery.add(held)
	}
}

// noteFrame also forgets what is older than a tick.
func (d *delivery) noteFrame(last, tick, oldest uint64) {
	const mostRestarts = 64
	if d.restarting {
		d.restarts = slices.Delete(d.restarts, 0, max(0, len(d.restarts)-mostRestarts))
		d.restarts, d.restarting = append(d.restarts, frame.Gap{After: d.baseline, Before: tick}), false
	}
	if last+1 != tick {
		d.gaps = append(d.gaps, frame.Gap{After: last, Before: tick})
	}
	if len(d.gaps) > 0 && d.gaps[0].Before < oldest {
		d.gaps = slices.DeleteFunc(d.gaps, func(g frame.Gap) bool { return g.Before < oldest })
	}
	for d.delays.Len() > 0 && d.delays.At(0).until < oldest {
		d.dropped++
		if at := d.delays.Pop().slot; d.newest.Get(at) == d.dropped {
			d.newest.Delete(at)
		}
	}
}

// noteGap believes only a gap that a restart can have made, and only once.
func (d *delivery) noteGap(gap frame.Gap) {
	if at := slices.IndexFunc(d.restarts, func(restart frame.Gap) bool { return restart.Before == gap.Before }); at >= 0 {
		gap.After = max(gap.After, d.restarts[at].After)
		d.gaps, d.restarts = append(d.gaps, gap), slices.Delete(d.restarts, 0, at+1)
	}
}

// noteAck is for a client that tells of no gaps. Its first ack past a restart most likely skips all since the one before.
func (d *delivery) noteAck(before, tick uint64) {
	for _, restart := range slices.Backward(d.restarts) {
		if restart.Before <= tick {
			d.noteGap(frame.Gap{After: before, Before: restart.Before})
			return
		}
	}
}

// ReadDrawing reads the start of a reply from a client that draws.
func (r *Receiver) ReadDrawing(reader *wire.Reader, acked uint64) {
	r.Drawing = true
	r.drawing.Read(reader, acked)
	for i := 0; i < len(r.drawing.Gaps) && r.delivery != nil; i++ {
		r.delivery.noteGap(r.drawing.Gaps[i])
	}
}

// TeleportSpeed is the client's, or 0 for the default.
func (r *Receiver) TeleportSpeed() float32 { return r.drawing.TeleportSpeed }

// frameAt returns the last frame that the client applied up to a tick.
func (r *Receiver) frameAt(tick uint64) uint64 {
	tick = min(tick, r.frames.last)
	for i := 0; i < len(r.delivery.gaps); i++ {
		if g := r.delivery.gaps[i]; g.After < tick && tick < g.Before {
			tick, i = g.After, -1
		}
	}
	return tick
}

// delayAt returns the delay that a living slot was in at a tick.
func (r *Receiver) delayAt(at slot, tick uint64) (delay, bool) {
	d := r.delivery
	if id := r.ids.Get(at); id != 0 {
		if held := r.heldSince(id, at, r.Snap.Tick+1); held.from <= tick {
			return held, true
		}
	}
	for number := d.newest.Get(at); number > d.dropped; {
		entry := d.delays.At(int(number - d.dropped - 1))
		if entry.from <= tick {
			return *entry, tick < entry.until
		}
		number = entry.earlier
	}
	return delay{}, false
}

// HeldAt returns the tick as of which the client had a living entity, once it had applied the frames up to another.
func (r *Receiver) HeldAt(e ecs.Entity, tick uint64) (asOf uint64, held bool) {
	at := r.Snap.SlotOf(e)
	for {
		asOf = r.frameAt(tick)
		if delay, delayed := r.delayAt(at, asOf); delayed && delay.absent {
			return 0, false
		} else if delayed {
			asOf = delay.from
		}
		if asOf == tick {
			return asOf, asOf != 0 && r.Received(e, asOf)
		}
		tick = asOf
	}
}

// GlideTo returns for how many ticks the client shows an entity on its way to the update of a tick.
func (r *Receiver) GlideTo(e ecs.Entity, tick uint64) uint8 {
	age := uint64(1)
	if delay, delayed := r.delayAt(r.Snap.SlotOf(e), tick-1); delayed && delay.until == tick {
		age = uint64(delay.age)
	}
	return uint8(min(tick-r.frameAt(tick-age), frame.MaxGlide))
}

// Claim takes the newest frame from which the player drew the view of the coming tick's inputs.
func (r *Receiver) Claim(frame uint64) {
	if r.delivery != nil {
		r.delivery.claimed, r.delivery.claimedAt = frame, r.Snap.Tick
	}
}

// Claimed returns that frame. If the player has made no input for the coming tick, it returns the last that it acked.
func (r *Receiver) Claimed() (frame uint64, byInput bool) {
	if r.delivery.claimedAt != r.Snap.Tick {
		return r.frames.acked, false
	}
	return r.delivery.claimed, true
}
