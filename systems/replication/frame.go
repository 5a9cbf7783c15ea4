package replication

import (
	"math"
	"math/bits"
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/snapshot"
	"github.com/sightline/sightline/internal/wire"
)

const (
	idWidthBits   = 5
	riceShiftBits = 4
)

// WriteEntities appends the entities' part of this tick's frame, so that w stays within limit bits.
// WriteValues and then EndFrame must follow.
func (r *Receiver) WriteEntities(w *wire.Writer, limit int, scratch *Scratch) {
	start, changed := w.Len(), r.findChanged(scratch)
	scratch.records.reset(r.Snap, r.Baseline())
	w.Put(uint64(r.idWidth()), idWidthBits)
	if r.Intervals != nil {
		changed = r.slowDown(changed)
	}
	if r.writeEverything(w, limit, changed, scratch) {
		return
	}
	// What does not fit must wait its turn, so everything that changed becomes an exception.
	r.FullFrames++
	w.Rewind(start + idWidthBits)
	for _, id := range changed {
		r.except(id)
	}
	r.writeUpdates(w, nil, scratch)
	r.writeMostPressing(w, limit, scratch)
}

// EndFrame records that this tick's frame was written.
func (r *Receiver) EndFrame() {
	if r.frames.add(r.Snap.Tick); r.firstFrame == 0 {
		r.firstFrame = r.Snap.Tick
	}
}

func (r *Receiver) idWidth() uint { return wire.WidthFor(len(r.entries)) }

// WriteID appends an id. Mirror.ReadID reads it.
func (r *Receiver) WriteID(w *wire.Writer, id NetID) { w.Put(uint64(id), r.idWidth()) }

// findChanged lists, in order, the ids that follow the baseline and changed after it.
func (r *Receiver) findChanged(scratch *Scratch) []NetID {
	base := r.Baseline()
	if r.fewChanged(base) {
		return r.lookUpChanged(base, scratch)
	}
	dense.Reach(&scratch.changed, NetID(len(r.watch)))
	changed, stamps, count := scratch.changed, r.Snap.PublicChangedAt, 0
	// One unsigned comparison tells whether a stamp is after base and not after now. No branch depends on it.
	first, span := uint32(base)+1, uint32(min(r.Snap.Tick-base, math.MaxUint32))
	for id, at := range r.watch {
		changed[count] = NetID(id)
		count += int((uint64(stamps[at]-first) - uint64(span)) >> 63)
	}
	if stamps[0]-first < span { // slot 0, which stands for no entity, passed for changed
		return slices.DeleteFunc(changed[:count], func(id NetID) bool { return r.watch[id] == 0 })
	}
	return changed[:count]
}

// fewChanged reports whether looking up each change in the world is cheaper than passing over the player's table.
func (r *Receiver) fewChanged(base uint64) bool {
	const entriesPerLookup = 8
	if r.Snap.Tick-base > snapshot.HistoryTicks {
		return false
	}
	changes := 0
	for tick := base + 1; tick <= r.Snap.Tick; tick++ {
		changes += len(r.Snap.ChangedIn(tick))
	}
	return changes*entriesPerLookup < len(r.watch)
}

func (r *Receiver) lookUpChanged(base uint64, scratch *Scratch) []NetID {
	for tick := base + 1; tick <= r.Snap.Tick; tick++ {
		for _, at := range r.Snap.ChangedIn(tick) {
			if id := r.ids.Get(at); r.watch[id] != 0 && r.changedAfter(id, base) {
				scratch.marks.Add(id)
			}
		}
	}
	changed := scratch.changed[:0]
	for id := range scratch.marks.All() {
		changed = append(changed, id)
	}
	scratch.changed, scratch.marks = changed[:cap(changed)], scratch.marks[:0]
	return changed
}

// writeEverything reports false, having marked nothing as sent, if that would pass limit.
func (r *Receiver) writeEverything(w *wire.Writer, limit int, changed []NetID, scratch *Scratch) bool {
	if w.Len()+len(r.exceptions)*int(r.idWidth()) > limit {
		return false
	}
	r.writeUpdates(w, changed, scratch)
	scratch.carried = scratch.carried[:0]
	for id := range r.excepted.All() {
		if w.Len() >= limit {
			return false
		}
		if r.isDue(id) {
			r.writeException(w, r.exception(id), limit)
			scratch.carried = append(scratch.carried, id)
		}
	}
	if w.Flag(false); w.Len() > limit {
		return false
	}
	for _, id := range scratch.carried {
		r.markSent(r.exception(id))
	}
	return true
}

func (r *Receiver) markSent(x *exception) {
	x.sent.carry(r.Snap.Tick, r.LastFrame())
	if x.announced = true; x.op == updateOp {
		x.since = r.Snap.Tick
	}
}

// riceShift picks the shortest code for the gaps between ascending ids, were they spread at random.
func riceShift(ids []NetID) uint {
	gaps := int(ids[len(ids)-1]) - len(ids)
	return uint(min(bits.Len(uint(gaps*9/(20*len(ids)))), 1<<riceShiftBits-1))
}

// writeUpdates is the hot loop of serialization: for each id, the gap from the last and a record that is most often
// already encoded, in one store.
func (r *Receiver) writeUpdates(w *wire.Writer, changed []NetID, scratch *Scratch) {
	if !w.Flag(len(changed) > 0) {
		return
	}
	cache, shift, last := &scratch.records, riceShift(changed), NetID(0)
	w.Put(uint64(len(changed)), r.idWidth())
	w.Put(uint64(shift), riceShiftBits)
	for _, id := range changed {
		at, gap := r.watch[id], id-last-1
		encoded := cache.bySlot[at]
		if last = id; encoded == 0 {
			encoded = cache.encode(r.Snap, at)
		}
		zeros := uint(gap >> shift)
		if gapBits := zeros + 1 + shift; gapBits+encoded.length() <= wire.MaxPut {
			w.Put((uint64(encoded>>lengthBits)<<shift<<1|uint64(gap&(1<<shift-1))<<1|1)<<zeros, gapBits+encoded.length())
		} else {
			w.Rice(gap, shift)
			cache.write(w, encoded)
		}
	}
}

func (r *Receiver) writeException(w *wire.Writer, x *exception, limit int) {
	w.Flag(true)
	r.WriteID(w, x.id)
	e := &r.entries[x.id]
	if !w.Flag(x.op == spawnOp) {
		w.Put(uint64(x.op.choice()), 2)
	}
	switch x.op {
	case spawnOp:
		r.writeLink(w, e)
		r.writeKey(w, e.slot)
		writeState(w, r.Snap, e.slot)
	case updateOp:
		if w.Flag(x.linkAt > x.base) {
			r.writeLink(w, e)
		}
		if w.Flag(r.changedAfter(x.id, x.base)) {
			writeUpdate(w, r.Snap, e.slot, x.base)
		}
	default:
		return
	}
	if len(r.Snap.Schema.Personal)+len(r.Snap.Schema.Referring) > 0 {
		r.writePersonal(w, x, limit)
	}
}

// choice numbers the ops other than a spawn, which has a bit of its own.
func (o op) choice() int { return max(0, int(o)-1) }

func opOfChoice(choice uint64) op {
	if choice == 0 {
		return updateOp
	}
	return op(choice + 1)
}

func (r *Receiver) writeLink(w *wire.Writer, e *entry) {
	if w.Flag(e.above != 0) {
		w.Flag(e.piece)
		r.WriteID(w, e.above)
	}
}

func (r *Receiver) keyOf(at slot) (ecs.Key, bool) {
	key := r.Snap.Keys.Get(at)
	return key.Key, key.Player == r.player.ID
}

func (r *Receiver) writeKey(w *wire.Writer, at slot) {
	if key, ours := r.keyOf(at); len(r.Snap.Schema.Prefabs) > 0 && w.Flag(ours) {
		w.Uint(uint64(key))
	}
}

// What follows a column's index in the personal part of an exception.
const (
	goneItem = iota
	wholeItem
	differenceItem // for a stored value, a piece of a patch
	refsItem
)

func (r *Receiver) startItem(w *wire.Writer, column *snapshot.Column, item uint64) {
	w.Put((item<<wire.WidthFor(len(r.Snap.Columns))|uint64(column.Index))<<1|1, 3+wire.WidthFor(len(r.Snap.Columns)))
}

func (r *Receiver) writePersonal(w *wire.Writer, x *exception, limit int) {
	e := &r.entries[x.id]
	for bit := range dense.Ones(e.granted | x.regranted) {
		switch column := r.personal(bit); {
		case e.granted&column.Bit == 0:
			r.startItem(w, column, goneItem)
		case column.Plan == nil:
			if x.op == spawnOp {
				r.values.writeWithSpawn(r, w, x.id, bit, limit)
			}
		case x.regranted&column.Bit != 0:
			r.startItem(w, column, wholeItem)
			writeWhole(w, column.Plan, column.Cell(e.slot))
		case column.Cell(e.slot).ChangedAt() > x.base:
			r.startItem(w, column, differenceItem)
			writeDifference(w, column.Plan, column.Cell(e.slot), x.base)
		}
	}
	if x.refsAt > x.base {
		r.eachReferring(x.id, func(column *snapshot.Column, refs []ecs.Entity) {
			r.startItem(w, column, refsItem)
			for _, target := range refs {
				r.WriteID(w, r.IDOf(target))
			}
		})
	}
	w.Flag(false)
}
