package replication

import (
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/wire"
)

// writeDense is writeUpdates for when most ids changed. With a Rice shift of 0 the gaps come to one bit for each id,
// which is its record's own first bit, so no list is needed. The record of each id is table[keys[id]], or 0 if it did
// not change. It reports false, and writes nothing, if the shift turns out to be another.
func (r *Receiver) writeDense(w *wire.Writer, keys []uint32, table []record, records *records) bool {
	start, last, count := w.Len(), NetID(len(keys)-1), 0
	for last > 0 && table[keys[last]] == 0 {
		last--
	}
	w.Flag(true)
	r.startList(w, 0, 0)
	for rest := keys[1 : last+1]; len(rest) > 0; {
		done, changed := writeTwos(w, rest, dense.Uncheck(table))
		if rest, count = rest[done:], count+changed; len(rest) > 0 {
			if encoded := table[rest[0]]; w.Flag(encoded != 0) {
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
func writeTwos(w *wire.Writer, keys []uint32, table dense.Unchecked[record]) (done, changed int) {
	run := w.Begin(len(keys) / 2)
	for ; done < len(keys)-1; done += 2 {
		first, second := *table.At(keys[done]), *table.At(keys[done+1])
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
