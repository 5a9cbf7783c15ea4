package replication

import (
	"math/bits"

	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/snapshot"
	"github.com/sightline/sightline/internal/wire"
)

// findChanged lists, in order, the ids that follow the baseline and changed after it.
func (r *Receiver) findChanged(scratch *Scratch) []NetID {
	// Looking up one of the world's changes costs as much as passing over this many of the player's entities.
	const entriesPerLookup = 16
	changed, window := dense.Spare(scratch.changed[:0], len(r.watch)), r.changedSince(r.Baseline())
	switch scratch.changed = changed; {
	case window == nil:
		return r.compareStamps(changed[:0])
	case window.Count == 0:
		return nil
	case window.Count*entriesPerLookup+len(window.Any) < len(r.watch):
		return r.lookUpChanged(window, changed[:0], &scratch.marks)
	}
	// No branch depends on what is read. Slot 0, which stands for no entity, never changes.
	count, words, found := uint32(0), dense.Uncheck(window.Any), dense.Uncheck(changed)
	for id, at := range r.watch {
		*found.At(count) = NetID(id)
		count += uint32(*words.At(at / 64)>>(at%64)) & 1
	}
	return changed[:count]
}

func (r *Receiver) compareStamps(changed []NetID) []NetID {
	for id, at := range r.watch {
		if at != 0 && isAfter(r.Snap.PublicChangedAt[at], r.Baseline(), r.Snap.Tick) {
			changed = append(changed, NetID(id))
		}
	}
	return changed
}

func (r *Receiver) lookUpChanged(window *snapshot.Stirred, changed []NetID, marks *dense.Bits) []NetID {
	for at := range window.Any.All() {
		if id := r.ids.Get(at); r.watch[id] != 0 {
			marks.Add(id)
		}
	}
	for id := range marks.All() {
		changed = append(changed, id)
	}
	*marks = (*marks)[:0]
	return changed
}

// riceShift picks the shortest code for the gaps between ascending ids, were they spread at random.
func riceShift(count int, last NetID) uint {
	return uint(min(bits.Len(uint((int(last)-count)*9/(20*count))), 1<<riceShiftBits-1))
}

func (r *Receiver) writeUpdates(w *wire.Writer, scratch *Scratch) {
	records := &scratch.records
	if crowded := records.serveCrowd(r, r.lastUpdates); crowded && 2*r.lastUpdates > len(r.watch) && r.writeDense(w, records) {
		return
	}
	changed := r.findChanged(scratch)
	if r.lastUpdates = len(changed); w.Flag(len(changed) > 0) {
		shift := riceShift(len(changed), changed[len(changed)-1])
		r.startList(w, len(changed), shift)
		writeList(w, changed, shift, records.listFor(r, changed), records)
	}
}

func (r *Receiver) startList(w *wire.Writer, count int, shift uint) {
	w.Put(uint64(count)|uint64(shift)<<r.idWidth(), r.idWidth()+riceShiftBits)
}

// writeList writes, for each id, the gap from the last and its record.
func writeList(w *wire.Writer, ids []NetID, shift uint, list []record, records *records) {
	for last := NetID(0); len(ids) > 0; {
		count := writeShortUpdates(w, ids, last, shift, list)
		if count == 0 {
			w.Rice(ids[0]-last-1, shift)
			records.write(w, list[0])
			count++
		}
		last, ids, list = ids[count-1], ids[count:], list[count:]
	}
}

// writeShortUpdates is the hot loop of serialization. It goes on while gap and record fit in one store, and makes no
// call, so that its state stays in registers.
func writeShortUpdates(w *wire.Writer, ids []NetID, last NetID, shift uint, list []record) (count int) {
	list = list[:len(ids)]
	shift &= 1<<riceShiftBits - 1
	run, scale := w.Begin(len(ids)), uint64(1)<<shift
	for ; count < len(ids); count++ {
		encoded, gap := list[count], uint64(ids[count]-last-1)
		zeros := uint(gap >> shift)
		length := zeros + 1 + shift + encoded.length()
		if length > wire.MaxPut {
			break
		}
		run = run.Put(((encoded.bits()*scale+gap&(scale-1))*2+1)<<(zeros&63), length)
		last = ids[count]
	}
	w.End(run)
	return count
}
