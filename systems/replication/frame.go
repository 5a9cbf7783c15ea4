package replication

import (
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
	start := w.Len()
	w.Put(uint64(r.idWidth()), idWidthBits)
	if !r.full && r.Intervals == nil && r.writeEverything(w, limit, scratch) {
		return
	}
	w.Rewind(start + idWidthBits)
	r.full = scratch.filling.writeMostPressing(r, w, limit, r.findChanged(scratch), scratch)
	r.leftOut = r.full || r.Intervals == nil && slices.ContainsFunc(r.exceptions, func(x exception) bool {
		return x.sent.newest != r.Snap.Tick && x.sent.inFlight(r.acked) // the frame that has it may be lost
	})
}

// EndFrame records that this tick's frame was written.
func (r *Receiver) EndFrame() {
	if r.leftOut {
		r.leftOut, r.FullFrames = false, r.FullFrames+1
	}
	if r.frames.add(r.Snap.Tick); r.firstFrame == 0 {
		r.firstFrame = r.Snap.Tick
	}
}

func (r *Receiver) idWidth() uint { return wire.WidthFor(len(r.entries)) }

// WriteID appends an id. Mirror.ReadID reads it.
func (r *Receiver) WriteID(w *wire.Writer, id NetID) { w.Put(uint64(id), r.idWidth()) }

// writeEverything reports false, having marked nothing as sent, if that would pass limit.
func (r *Receiver) writeEverything(w *wire.Writer, limit int, scratch *Scratch) bool {
	const likelyException = 96 // bits, about a small spawn: a join that is not likely to fit is not written twice
	if w.Len()+len(r.exceptions)*likelyException > limit {
		return false
	}
	r.writeUpdates(w, scratch)
	for id := range r.excepted.All() {
		if w.Len() >= limit {
			return false
		}
		r.writeException(w, r.exception(id), limit)
	}
	if w.Flag(false); w.Len() > limit {
		return false
	}
	for i := range r.exceptions {
		r.markSent(&r.exceptions[i])
	}
	return true
}

func (r *Receiver) markSent(x *exception) {
	x.sent.carry(r.Snap.Tick, r.LastFrame())
	if x.announced = true; x.op == updateOp {
		x.since = r.Snap.Tick
	}
}

func (r *Receiver) writeException(w *wire.Writer, x *exception, limit int) {
	e, head, width := &r.entries[x.id], uint64(x.id)<<1|1, 1+r.idWidth()
	if x.op == spawnOp {
		w.Put(head|1<<width, width+1)
	} else {
		w.Put(head|uint64(x.op.choice())<<(width+1), width+3)
	}
	switch x.op {
	case spawnOp:
		r.writeLink(w, e)
		r.writeJump(w, e, x.revived)
		r.writeKey(w, e.slot)
		writeSpawnState(w, r.Snap, x)
	case updateOp:
		if w.Flag(x.linkAt > x.base) {
			r.writeLink(w, e)
		}
		if w.Flag(r.changedAfter(x.id, x.base)) {
			writeUpdate(w, r.Snap, e.slot, x.base, 0)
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

// writeJump is for a client that has the entity already: from an earlier copy of the spawn, or from before a
// staleness that it never heard of.
func (r *Receiver) writeJump(w *wire.Writer, e *entry, revived bool) {
	if jumpedAt := max(r.Snap.Teleports.Get(e.slot), e.since); w.Flag(revived || jumpedAt > e.since) {
		w.Uint(r.Snap.Tick - jumpedAt)
	}
}

func (r *Receiver) keyOf(at slot) (ecs.Key, bool) {
	key := r.Snap.Keys.Get(at)
	return key.Key, key.Player == r.player.ID
}

func (r *Receiver) writeKey(w *wire.Writer, at slot) {
	if len(r.Snap.Schema.Prefabs) == 0 {
		return
	}
	if key, ours := r.keyOf(at); w.Flag(ours) {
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
			writeWhole(w, r.Snap, column, e.slot)
		case r.Snap.ChangedAfter(column, e.slot, x.base):
			r.startItem(w, column, differenceItem)
			writeDifference(w, r.Snap, column, e.slot, x.base)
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
