package replication

import (
	"math"
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/frame"
	"github.com/sightline/sightline/internal/snapshot"
)

// Delivery remembers where a client's picture fell behind the world, so that the server can tell what it drew.
// At any tick that it does not list, the client had each entity as of that tick. It is nil without lag compensation.
type Delivery struct {
	snap    *snapshot.Snapshot
	frames  *frames
	ids     *dense.Table[netID]
	updates *updates
	names   *Names
	depth   uint64 // in ticks

	// delays are oldest first, and numbered from 1 + dropped.
	delays  dense.Queue[delay]
	dropped uint64
	newest  dense.Table[uint64] // by slot
	// waiting has, by slot, the delays that end when a notice goes out.
	waiting dense.Table[delay]
	// unshown has, by slot, the last time that the client had a spawn and waited for more pieces before it showed that.
	unshown dense.Table[span]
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

// A span is the frames from one up to and without another.
type span struct{ from, until uint64 }

const openEnded = math.MaxUint64

// noteUnshown follows the objects that take several frames to send, and all beneath them. joined are this frame's notices.
func (d *Delivery) noteUnshown(r *Receiver, joined []netID) {
	tick := d.snap.Tick
	for i := 0; i < len(joined) && len(r.partial) > 0; i++ {
		e := &r.entries[joined[i]]
		if e.spawnedIn == uint32(tick) && r.awaitsPieces(joined[i]) && d.unshown.Get(e.slot).until != openEnded {
			*d.unshown.Put(e.slot) = span{tick, openEnded}
		}
	}
	if d.unshown.Len() == 0 {
		return
	}
	var past []slot
	for at, wait := range d.unshown.All() {
		if id := d.ids.Get(at); wait.until == openEnded && (id == 0 || r.isSpawned(id) && !r.awaitsPieces(id)) {
			wait.until = tick
		} else if wait.until < tick-min(tick, d.depth) {
			past = append(past, at)
		}
	}
	for _, at := range past {
		d.unshown.Delete(at)
	}
}

// awaitsPieces reports whether the client keeps an id out of its world. A stale copy is there already.
func (r *Receiver) awaitsPieces(id netID) bool {
	for ; id != 0 && !r.revived.Has(id); id = r.entries[id].above {
		if slices.Contains(r.partial, id) {
			return true
		}
	}
	return false
}

func (d *Delivery) add(entry delay) {
	if entry.until-entry.from > 1 || entry.absent && entry.until > entry.from {
		newest := d.newest.Put(entry.slot)
		entry.earlier = *newest
		d.delays.Push(entry)
		*newest = d.dropped + uint64(d.delays.Len())
	}
}

// markParted amends the delay that the loss of a slot has just ended.
func (d *Delivery) markParted(at slot, age uint8) {
	entry := d.delays.At(int(d.newest.Get(at) - d.dropped - 1))
	entry.parted, entry.age = true, age
}

// PartedIn reports whether the frame of a tick took an entity away with its state of the tick before.
func (d *Delivery) PartedIn(e ecs.Entity, tick uint64) bool {
	delay, delayed := d.delayAt(d.snap.SlotOf(e), tick-1)
	return delayed && delay.parted && delay.until == tick
}

// heldSince describes the delay that an id is in, as of a tick whose frame is not yet written.
func (d *Delivery) heldSince(id netID, at slot, tick uint64) delay {
	if waiting := d.waiting.Find(at); waiting != nil {
		return *waiting
	}
	held := delay{from: tick - 1, slot: at, age: 1}
	if l := &d.updates.lagging; l.has(id) {
		held.from = tick - uint64(uint32(tick)-l.baseOf(id))
	} else if dense.At(d.updates.slots, id) == 0 {
		held.from, held.absent = tick, true
	}
	return held
}

// awaitNotice comes before an id leaves the updates.
func (d *Delivery) awaitNotice(id netID, at slot) {
	if d != nil && at != 0 {
		held := d.heldSince(id, at, d.snap.Tick)
		*d.waiting.Put(at) = held
	}
}

// endDelay is for an id whose notice goes out in this tick, or that the player loses.
func (d *Delivery) endDelay(id netID, at slot) {
	if d != nil {
		held := d.heldSince(id, at, d.snap.Tick)
		held.until = d.snap.Tick
		d.waiting.Delete(at)
		d.add(held)
	}
}

// noteFrame comes before this tick's frame is counted. It also forgets what is past the depth.
func (d *Delivery) noteFrame() {
	const mostRestarts = 64
	last, tick := d.frames.last, d.snap.Tick
	oldest := tick - min(tick, d.depth)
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
func (d *Delivery) noteGap(gap frame.Gap) {
	if at := slices.IndexFunc(d.restarts, func(restart frame.Gap) bool { return restart.Before == gap.Before }); at >= 0 {
		gap.After = max(gap.After, d.restarts[at].After)
		d.gaps, d.restarts = append(d.gaps, gap), slices.Delete(d.restarts, 0, at+1)
	}
}

// noteAck is for a client that tells of no gaps. Its first ack past a restart most likely skips all since the one before.
func (d *Delivery) noteAck(before, tick uint64) {
	for _, restart := range slices.Backward(d.restarts) {
		if restart.Before <= tick {
			d.noteGap(frame.Gap{After: before, Before: restart.Before})
			return
		}
	}
}

// frameAt returns the last frame that the client applied up to a tick.
func (d *Delivery) frameAt(tick uint64) uint64 {
	tick = min(tick, d.frames.last)
	for i := 0; i < len(d.gaps); i++ {
		if g := d.gaps[i]; g.After < tick && tick < g.Before {
			tick, i = g.After, -1
		}
	}
	return tick
}

// delayAt returns the delay that a living slot was in at a tick.
func (d *Delivery) delayAt(at slot, tick uint64) (delay, bool) {
	if id := d.ids.Get(at); id != 0 {
		if held := d.heldSince(id, at, d.snap.Tick+1); held.from <= tick {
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
func (d *Delivery) HeldAt(e ecs.Entity, tick uint64) (asOf uint64, held bool) {
	at := d.snap.SlotOf(e)
	if wait := d.unshown.Find(at); wait != nil && wait.from <= d.frameAt(tick) && d.frameAt(tick) < wait.until {
		return 0, false
	}
	for {
		asOf = d.frameAt(tick)
		if delay, delayed := d.delayAt(at, asOf); delayed && delay.absent {
			return 0, false
		} else if delayed {
			asOf = delay.from
		}
		if asOf == tick {
			return asOf, asOf != 0 && d.names.Received(e, asOf)
		}
		tick = asOf
	}
}

// GlideTo returns for how many ticks the client shows an entity on its way to the update of a tick.
func (d *Delivery) GlideTo(e ecs.Entity, tick uint64) uint8 {
	age := uint64(1)
	if delay, delayed := d.delayAt(d.snap.SlotOf(e), tick-1); delayed && delay.until == tick {
		age = uint64(delay.age)
	}
	return uint8(min(tick-d.frameAt(tick-age), frame.MaxGlide))
}

// Claim takes the newest frame from which the player drew the view of the coming tick's inputs.
func (d *Delivery) Claim(frame uint64) {
	if d != nil {
		d.claimed, d.claimedAt = frame, d.snap.Tick
	}
}

// Claimed returns that frame. If the player has made no input for the coming tick, it returns the last that it acked.
func (d *Delivery) Claimed() (frame uint64, byInput bool) {
	if d.claimedAt != d.snap.Tick {
		return d.frames.acked, false
	}
	return d.claimed, true
}
