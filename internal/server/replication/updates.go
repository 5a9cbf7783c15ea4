package replication

import (
	"math/bits"
	"slices"

	"github.com/sightline/sightline/internal/delta"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/frame"
	"github.com/sightline/sightline/internal/snapshot"
	"github.com/sightline/sightline/internal/wire"
)

// updates keeps the public components of one client's entities up to date.
type updates struct {
	// current has, by id, the slot of each entity that the client has as of the last tick, and else 0.
	// Its length is a multiple of 64.
	current []slot
	// active are the ids that had a record in the last frame. The client expects another for each.
	active  dense.Bits
	lagging *lagging // nil until something first lags
}

func (u *updates) reserve(ids int) {
	u.current, u.active = slices.Grow(u.current, ids+64), slices.Grow(u.active, ids/64+1)
}

// add takes an entity that the client has as of this tick.
func (u *updates) add(id netID, at slot) {
	dense.Reach(&u.current, id|63)
	dense.Reach((*[]uint64)(&u.active), id/64)
	u.current[id] = at
}

func (u *updates) remove(id netID) {
	if int(id) < len(u.current) {
		u.current[id] = 0
		if u.lagging != nil {
			u.lagging.remove(id)
		}
	}
}

func (u *updates) overdue() int {
	if u.lagging == nil {
		return 0
	}
	return u.lagging.due.Len() + u.lagging.late.Len()
}

// isShort reports whether an entity lags for lack of room.
func (u *updates) isShort() bool {
	return u.lagging != nil && u.lagging.count > 0 && (u.lagging.pace.level > 0 || u.overdue() > 0)
}

func (u *updates) beginLagging() {
	if u.lagging == nil {
		u.lagging = &lagging{}
	}
}

// putOff makes a current entity lag. With a period of 1 it is due at once.
func (u *updates) putOff(r *Receiver, id netID, turn turn, scratch *Scratch) {
	u.beginLagging()
	at := u.current[id]
	u.current[id] = 0
	u.lagging.add(id, at, r.Snap.Tick, turn, r.Snap.Records.BySlot[at] == delta.Reshaped)
	scratch.encoder.wanted = append(scratch.encoder.wanted, at)
}

func (u *updates) putOffAll(r *Receiver, ids dense.Bits, scratch *Scratch) {
	for id := range ids.All() {
		if u.current[id] != 0 {
			u.putOff(r, id, r.turnOf(id, u.current[id], scratch), scratch)
		}
	}
	clear(u.active)
}

// findChanged returns the current ids whose entities changed in this tick.
func (u *updates) findChanged(r *Receiver, scratch *Scratch) dense.Bits {
	// Looking up one of the world's changes costs as much as passing over this many of the player's entities.
	const idsPerLookup = 48
	records := &r.Snap.Records
	changed := dense.Bits(dense.Spare(scratch.changed[:0], len(u.active))[:len(u.active)])
	scratch.changed = changed
	if records.Count > 0 && records.Count*idsPerLookup+len(records.Changed) >= len(u.current) {
		delta.FindIDs(changed, u.current, records.Changed)
		return changed
	}
	clear(changed)
	for page := 0; page < len(records.Changed) && records.Count > 0; page++ {
		for bit := range dense.Ones(records.Changed[page]) {
			if id := r.ids.Get(slot(64*page + bit)); dense.At(u.current, id) != 0 {
				changed.Add(id)
			}
		}
	}
	return changed
}

func (u *updates) skip(r *Receiver, scratch *Scratch) {
	u.putOffAll(r, u.findChanged(r, scratch), scratch)
	if u.lagging != nil {
		u.lagging.advance(r.Snap.Tick)
	}
}

// restart has everything sent whole that the client may have missed a change of.
func (u *updates) restart(r *Receiver, scratch *Scratch) {
	clear(u.active)
	for id, at := range u.current {
		if at == 0 {
			continue
		}
		since := max(r.Baseline(), r.entries[id].since) // what it did before that is not for this player to know
		if r.Snap.ChangedAfter(at, since) || u.lagging != nil && u.lagging.servedAfter(netID(id), r.Baseline(), r.Snap.Tick) {
			u.putOff(r, netID(id), r.turnOf(netID(id), at, scratch).now(), scratch)
			u.lagging.lags[id].whole = true
		}
	}
	if u.lagging != nil {
		u.lagging.restart(r.Baseline(), r.Snap.Tick)
	}
}

// write appends a record or a 0 for each active id, and then runs with all other updates.
func (u *updates) write(r *Receiver, w *wire.Writer, room Room, scratch *Scratch) {
	changed, start := u.findChanged(r, scratch), w.Len()
	if r.frames.last+1 != r.Snap.Tick {
		clear(u.active)
	}
	if r.Intervals != nil || u.lagging != nil && u.lagging.pace.level > 0 {
		u.slowDown(r, changed, scratch)
	}
	if room.Limit > 0 {
		u.writeCurrent(r, w, changed, scratch)
	}
	currentBits, share := w.Len()-start, max(room.Sustained-start, room.Sustained/4, 1)
	if room.Limit > 0 && w.Len() <= room.Limit {
		scratch.Tally.addRecords(r.System, u.current, u.active, changed, &scratch.encoder)
	} else {
		w.Rewind(start)
		w.Flag(false)
		for i, ids := range u.active {
			changed[i] |= ids
		}
		u.beginLagging()
		u.lagging.pace.overflow(currentBits, share)
		u.putOffAll(r, changed, scratch)
		currentBits = 0
	}
	if u.lagging != nil {
		r.writePartings(w, room.Limit)
		u.lagging.write(r, w, room.Limit, load{currentBits: currentBits, share: share}, scratch)
	}
	w.Flag(false)
}

// slowDown puts off the changed ids that have a longer period than a tick. Each active one is asked once in a while.
func (u *updates) slowDown(r *Receiver, changed dense.Bits, scratch *Scratch) {
	const everyEighth = 0x0101010101010101
	asked := uint64(everyEighth) << (-r.Snap.Tick % 8)
	for word, ids := range changed {
		for bit := range dense.Ones(ids & (asked | ^u.active[word])) {
			id := netID(64*word + bit)
			if turn := r.turnOf(id, u.current[id], scratch); turn.period > 1 {
				u.putOff(r, id, turn, scratch)
				changed.Remove(id)
			}
		}
	}
}

// writeCurrent leaves in changed the ids that were not active, and makes them so.
func (u *updates) writeCurrent(r *Receiver, w *wire.Writer, changed dense.Bits, scratch *Scratch) {
	records := &r.Snap.Records
	if records.Reshaped {
		u.putOffReshaped(r, changed, scratch)
	}
	if w.Flag(slices.ContainsFunc(u.active, func(ids uint64) bool { return ids != 0 })) {
		records.Copy(w, u.active, u.current)
	}
	count, last := 0, 0
	for word, ids := range changed {
		ids, u.active[word] = ids&^u.active[word], ids
		changed[word] = ids
		if ids != 0 {
			count, last = count+bits.OnesCount64(ids), 64*word+bits.Len64(ids)
		}
	}
	if count == 0 {
		return
	}
	run, width := frame.NewRun(false, count, last), r.idWidth()
	for word, ids := range changed {
		for ; ids != 0; ids &= ids - 1 {
			id := netID(64*word + bits.TrailingZeros64(ids))
			run.WriteNext(w, width, id)
			scratch.encoder.writeFirstStep(r.System, w, u.current[id])
		}
	}
	run.WriteEnd(w)
}

// putOffReshaped leaves it to a lagging run to send those whole.
func (u *updates) putOffReshaped(r *Receiver, changed dense.Bits, scratch *Scratch) {
	for id := range changed.All() {
		if at := u.current[id]; r.Snap.Records.BySlot[at] == delta.Reshaped {
			u.putOff(r, id, r.turnOf(id, at, scratch).now(), scratch)
			changed.Remove(id)
		}
	}
}

func personal(snap *snapshot.Snapshot, bit int) *snapshot.Column {
	return &snap.Columns[len(snap.Public)+bit]
}
