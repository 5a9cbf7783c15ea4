package replication

import (
	"math/bits"

	"github.com/sightline/sightline/internal/wire"
)

// riceShift picks the shortest code for the gaps between ascending ids, were they spread at random.
func riceShift(count int, last NetID) uint {
	return uint(min(bits.Len(uint((int(last)-count)*9/(20*count))), 1<<riceShiftBits-1))
}

func (r *Receiver) writeUpdates(w *wire.Writer, scratch *Scratch) {
	records := &scratch.records
	if records.takeUp(r, r.lastUpdates); 2*r.lastUpdates > len(r.watch) {
		if keys, table := records.tableFor(r); table != nil && r.writeDense(w, keys, table, records) {
			return
		}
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
		count := writeShortUpdates(w, ids, last, &gapCodesByShift[shift], list)
		if count == 0 {
			w.Rice(ids[0]-last-1, shift)
			records.write(w, list[0])
			count++
		}
		last, ids, list = ids[count-1], ids[count:], list[count:]
	}
}

// writeShortUpdates is the hot loop of serialization. It goes on while a gap is short and fits in one store with its
// record, and makes no call, so that its state stays in registers.
func writeShortUpdates(w *wire.Writer, ids []NetID, last NetID, codes *gapCodes, list []record) (count int) {
	list = list[:len(ids)]
	run := w.Begin(len(ids))
	for ; count < len(ids); count++ {
		gap := ids[count] - last - 1
		if gap >= shortGaps {
			break
		}
		code, encoded := codes[gap], list[count]
		length := uint(code.length) + encoded.length()
		if length > wire.MaxPut {
			break
		}
		run, last = run.Put(encoded.bits()<<(code.length&63)|uint64(code.bits), length), ids[count]
	}
	w.End(run)
	return count
}

// gapCodes are what Writer.Rice gives for the short gaps at one shift. A code that is too long has a length past MaxPut.
type gapCodes [shortGaps]struct{ bits, length uint32 }

const shortGaps = 256

var gapCodesByShift = func() (byShift [1 << riceShiftBits]gapCodes) {
	var w wire.Writer
	for shift := range byShift {
		for gap := range uint32(shortGaps) {
			w.Rice(gap, uint(shift))
			if code := &byShift[shift][gap]; w.Len() <= 32 {
				code.length = uint32(w.Len())
				code.bits = uint32(w.TakeBack(0))
			} else {
				code.length = wire.MaxPut + 1
			}
			w.Rewind(0)
		}
	}
	return byShift
}()
