package replication

import "github.com/sightline/sightline/internal/wire"

// A record is an update's length, a bit that is always set, and the update's bits. If they do not fit there, it has
// their place in records.long instead. 0 is no record.
type record uint64

const (
	lengthBits = 6
	longRecord = 1<<lengthBits - 1
	bitsShift  = lengthBits + 1
	offsetBits = 32
)

func newRecord(bits uint64, length uint) record {
	return record(bits<<bitsShift | 1<<lengthBits | uint64(length))
}

func (r record) length() uint { return uint(r & (1<<lengthBits - 1)) }

func (r record) bits() uint64 { return uint64(r >> bitsShift) }

func takeRecord(w *wire.Writer, start int) record {
	length := uint(w.Len() - start)
	return newRecord(w.TakeBack(start), length)
}
