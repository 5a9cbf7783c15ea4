package replication

import (
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/wire"
)

// writeDense is writeUpdates for when most ids changed, as in a crowd, and records has them all. With a Rice shift of 0
// the gaps come to one bit for each id, which is its record's own first bit, so no list is needed. It reports false,
// and writes nothing, if the shift turns out to be another.
func (r *Receiver) writeDense(w *wire.Writer, records *records) bool {
	start, last, count := w.Len(), NetID(len(r.watch)-1), 0
	for last > 0 && records.bySlot[r.watch[last]] == 0 {
		last--
	}
	w.Flag(true)
	r.startList(w, 0, 0)
	for rest := r.watch[1 : last+1]; len(rest) > 0; {
		done, changed := writeTwos(w, rest, dense.Uncheck(records.bySlot))
		if rest, count = rest[done:], count+changed; len(rest) > 0 {
			if encoded := records.bySlot[rest[0]]; w.Flag(encoded != 0) {
				records.write(w, encoded)
				count++
			}
			rest = rest[1:]
		}
	}
	if r.lastUpdates = count; count == 0 || riceShift(count, last) != 0 {
		w.Rewind(start)
		return false
	}
	w.Fill(start+1, uint64(count))
	return true
}

// writeTwos goes on while two records fit in one store.
func writeTwos(w *wire.Writer, watch []slot, bySlot dense.Unchecked[record]) (done, changed int) {
	run := w.Begin(len(watch) / 2)
	for ; done < len(watch)-1; done += 2 {
		first, second := *bySlot.At(watch[done]), *bySlot.At(watch[done+1])
		length := first.length() + second.length() + 2
		if length > wire.MaxPut {
			break
		}
		changed += int(first&(1<<lengthBits) + second&(1<<lengthBits))
		run = run.Put(uint64(first>>lengthBits+second>>lengthBits<<first.length()*2), length)
	}
	w.End(run)
	return done, changed >> lengthBits
}
