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
	count, words := 0, window.Any
	for id, at := range r.watch {
		changed[count] = NetID(id)
		count += int(words[at/64] >> (at % 64) & 1)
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
func riceShift(ids []NetID) uint {
	gaps := int(ids[len(ids)-1]) - len(ids)
	return uint(min(bits.Len(uint(gaps*9/(20*len(ids)))), 1<<riceShiftBits-1))
}

func (r *Receiver) writeUpdates(w *wire.Writer, changed []NetID, scratch *Scratch) {
	if !w.Flag(len(changed) > 0) {
		return
	}
	scratch.records.provide(r, changed)
	r.writeList(w, changed, riceShift(changed), r.watch, &scratch.records)
}

// writeList writes, for each id, the gap from the last and the record that places has for it.
func (r *Receiver) writeList(w *wire.Writer, changed []NetID, shift uint, places []slot, records *records) {
	w.Put(uint64(len(changed)), r.idWidth())
	w.Put(uint64(shift), riceShiftBits)
	for done, last := 0, NetID(0); done < len(changed); {
		count := writeShortUpdates(w, changed[done:], last, shift, places, records.bySlot)
		if count == 0 {
			w.Rice(changed[done]-last-1, shift)
			records.write(w, records.bySlot[places[changed[done]]])
			count++
		}
		done += count
		last = changed[done-1]
	}
}

// writeShortUpdates is the hot loop of serialization. It goes on while gap and record fit in one store, and makes no
// call, so that its state stays in registers.
func writeShortUpdates(w *wire.Writer, ids []NetID, last NetID, shift uint, watch []slot, bySlot []record) (count int) {
	shift &= 1<<riceShiftBits - 1
	run, scale := w.Begin(len(ids)), uint64(1)<<shift
	for _, id := range ids {
		encoded, gap := bySlot[watch[id]], uint64(id-last-1)
		zeros := uint(gap >> shift)
		length := zeros + 1 + shift + encoded.length()
		if length > wire.MaxPut {
			break
		}
		run = run.Put(((encoded.bits()*scale+gap&(scale-1))*2+1)<<(zeros&63), length)
		last = id
		count++
	}
	w.End(run)
	return count
}
