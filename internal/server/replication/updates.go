package replication

import (
	"slices"

	"github.com/sightline/sightline/internal/delta"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/frame"
	"github.com/sightline/sightline/internal/wire"
)

// updates keeps the public components of one client's entities up to date. An id that does not lag is current: the
// client has it as of the last tick.
type updates struct {
	// slots has, by id, the slot of each entity that the client has, and else 0. Its length is a multiple of 64.
	slots []slot
	// active are the ids that had a record in the last frame. The client expects another for each.
	active  dense.Bits
	lagging lagging
}

// A slowed id was current, and starts to lag in this frame.
type slowed struct {
	id   netID
	slot slot
	turn turn
}

func (u *updates) reserve(ids int) {
	u.slots, u.active = slices.Grow(u.slots, ids+64), slices.Grow(u.active, ids/64+1)
}

// add takes an entity that the client has as of this tick.
func (u *updates) add(id netID, at slot) {
	dense.Reach(&u.slots, id|63)
	dense.Reach((*[]uint64)(&u.active), id/64)
	u.slots[id] = at
}

func (u *updates) remove(id netID) {
	if int(id) < len(u.slots) {
		u.slots[id] = 0
		u.lagging.remove(id)
	}
}

func (u *updates) isCurrent(id netID) bool { return dense.At(u.slots, id) != 0 && !u.lagging.has(id) }

// putOff makes a current entity lag. With a period of 1 it is due at once.
func (u *updates) putOff(r *Receiver, id netID, turn turn, scratch *Scratch) {
	u.lagging.schedule(id, u.beginLag(r, id, scratch), r.Snap.Tick, r.Snap.Tick, turn)
}

func (u *updates) beginLag(r *Receiver, id netID, scratch *Scratch) lag {
	at, records := u.slots[id], &r.Snap.Records
	u.lagging.add(id)
	scratch.encoder.wanted.Add(at)
	begun := lag{base: uint32(r.Snap.Tick - 1)}
	if records.Reshaped && records.BySlot[at] == delta.Reshaped {
		begun.state = waitsWhole
	}
	return begun
}

func (u *updates) putOffAll(r *Receiver, ids dense.Bits, scratch *Scratch) {
	for id := range ids.All() {
		if u.isCurrent(id) {
			u.putOff(r, id, r.turnOf(id, scratch), scratch)
		}
	}
	clear(u.active)
}

// hastenOwn ends the wait of what the player has just come to own.
func (u *updates) hastenOwn(r *Receiver) {
	for i := 0; i < len(r.Snap.Reowned) && u.lagging.count > 0; i++ {
		at := r.Snap.Reowned[i].Slot
		if r.Snap.Nodes[at].Owner == r.player.ID && u.lagging.has(r.ids.Get(at)) {
			u.lagging.hasten(r.ids.Get(at), r.Snap.Tick)
		}
	}
}

// findChanged returns the current ids whose entities changed in this tick.
func (u *updates) findChanged(r *Receiver, scratch *Scratch) dense.Bits {
	// Looking up one of the world's changes costs as much as passing over this many of the player's entities.
	const idsPerLookup = 48
	records := &r.Snap.Records
	changed := dense.Bits(dense.Spare(scratch.changed[:0], len(u.active))[:len(u.active)])
	scratch.changed = changed
	if records.Count > 0 && records.Count*idsPerLookup+len(records.Changed) >= len(u.slots) {
		delta.FindIDs(changed, u.slots, records.Changed)
		for word := 0; u.lagging.count > 0 && word < min(len(changed), len(u.lagging.ids)); word++ {
			changed[word] &^= u.lagging.ids[word]
		}
		return changed
	}
	clear(changed)
	for page := 0; page < len(records.Changed) && records.Count > 0; page++ {
		for bit := range dense.Ones(records.Changed[page]) {
			if id := r.ids.Get(slot(64*page + bit)); u.isCurrent(id) {
				changed.Add(id)
			}
		}
	}
	return changed
}

func (u *updates) skip(r *Receiver, scratch *Scratch) {
	u.lagging.missTurns(r.Snap.Tick)
	u.putOffAll(r, u.findChanged(r, scratch), scratch)
	u.lagging.advance(r.Snap.Tick)
}

// restart has everything sent whole that the client may have missed a change of.
func (u *updates) restart(r *Receiver, scratch *Scratch) {
	clear(u.active)
	u.lagging.restart(r.Baseline(), r.Snap.Tick)
	for index, at := range u.slots {
		id := netID(index)
		if !u.isCurrent(id) {
			continue
		}
		since := max(r.Baseline(), r.entries[id].since) // what it did before that is not for this player to know
		if r.Snap.ChangedAfter(at, since) || u.lagging.servedAfter(id, r.Baseline(), r.Snap.Tick) {
			u.putOff(r, id, r.turnOf(id, scratch).now(), scratch)
			u.lagging.lags[id].state = waitsWhole
		}
	}
}

// write appends a record or a 0 for each active id, and then runs with all other updates.
func (u *updates) write(r *Receiver, w *wire.Writer, room Room, scratch *Scratch) {
	l, tick := &u.lagging, r.Snap.Tick
	slowing := r.Intervals != nil || l.pace.level > 0
	if slowing || l.count > 0 {
		l.missTurns(tick - 1)
	}
	changed, start := u.findChanged(r, scratch), w.Len()
	if r.frames.last+1 != tick {
		clear(u.active)
	}
	if slowing {
		u.findSlowed(r, changed, scratch)
	}
	if room.Limit > 0 {
		u.writeCurrent(r, w, changed, scratch)
	}
	if slowing {
		u.putOffSlowed(r, scratch)
	}
	load := load{currentBits: w.Len() - start, share: max(room.Sustained-start, room.Sustained/4, 1)}
	if room.Limit > 0 && w.Len() <= room.Limit {
		scratch.Tally.addRecords(u.slots, u.active, changed, &scratch.encoder)
	} else {
		w.Rewind(start)
		w.Flag(false)
		for i, ids := range u.active {
			changed[i] |= ids
		}
		l.pace.overflow(load.currentBits, load.share)
		u.putOffAll(r, changed, scratch)
		load.currentBits = 0
	}
	r.writePartings(w, room.Limit)
	if l.count > 0 || l.pace.level > 0 {
		(&serving{lagging: l, r: r, w: w, scratch: scratch, tick: tick, limit: room.Limit}).serveAll(&load)
	}
	w.Flag(false)
}

// findSlowed takes out of changed the ids that have a longer period than a tick. Each active one is asked once in a while.
// It clears their slots, so that the frame ends those that were active. putOffSlowed must follow.
func (u *updates) findSlowed(r *Receiver, changed dense.Bits, scratch *Scratch) {
	const everyEighth = 0x0101010101010101
	asked := uint64(everyEighth) << ((1 - r.Snap.Tick) % 8) // their last update was then at a turn of their own
	scratch.slowed = scratch.slowed[:0]
	for word, ids := range changed {
		for bit := range dense.Ones(ids & (asked | ^u.active[word])) {
			id := netID(64*word + bit)
			if turn := r.turnOfOther(id, scratch); turn.period > 1 && r.Snap.Nodes[u.slots[id]].Owner != r.player.ID {
				scratch.slowed, u.slots[id] = append(scratch.slowed, slowed{id, u.slots[id], turn}), 0
				changed.Remove(id)
			}
		}
	}
}

func (u *updates) putOffSlowed(r *Receiver, scratch *Scratch) {
	for _, s := range scratch.slowed {
		u.slots[s.id] = s.slot
		u.lagging.await(s.id, u.beginLag(r, s.id, scratch), r.Snap.Tick, r.Snap.Tick-1, s.turn)
	}
}

// writeCurrent leaves in changed the ids that were not active, and makes them so.
func (u *updates) writeCurrent(r *Receiver, w *wire.Writer, changed dense.Bits, scratch *Scratch) {
	records := &r.Snap.Records
	if records.Reshaped {
		u.putOffReshaped(r, changed, scratch)
	}
	if w.Flag(slices.ContainsFunc(u.active, func(ids uint64) bool { return ids != 0 })) {
		records.Copy(w, u.active, u.slots)
	}
	for word, ids := range changed {
		changed[word], u.active[word] = ids&^u.active[word], ids
	}
	started := changed.AppendTo(scratch.ids[:0])
	scratch.ids = started
	if len(started) == 0 {
		return
	}
	run, width := frame.NewRun(false, len(started), int(started[len(started)-1])+1), r.idWidth()
	for _, id := range started {
		run.WriteNext(w, width, id)
		arena, record := scratch.encoder.firstStep(u.slots[id])
		arena.WriteTail(w, record)
	}
	run.WriteEnd(w)
}

// putOffReshaped leaves it to a lagging run to send those whole.
func (u *updates) putOffReshaped(r *Receiver, changed dense.Bits, scratch *Scratch) {
	for id := range changed.All() {
		if at := u.slots[id]; r.Snap.Records.BySlot[at] == delta.Reshaped {
			u.putOff(r, id, r.turnOf(id, scratch).now(), scratch)
			changed.Remove(id)
		}
	}
}
