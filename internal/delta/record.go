package delta

import (
	"encoding/binary"

	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/wire"
)

// Record is some bits, or where to find them in an Arena. The zero value has none.
//
// Its lowest byte is its length, or longFlag. The next byte counts the components that it has passed. The rest is its
// bits, or their offset in the arena.
type Record uint64

const (
	longFlag       = 0x80
	passedShift    = 8
	payloadShift   = 16
	longestInPlace = 64 - payloadShift

	// Reshaped stands for a change that differences cannot express, so that the entity must be sent whole. It has no bits.
	Reshaped Record = 0xff << passedShift
	// Unchanged has no bits either. Unlike the zero value, it says that someone has looked.
	Unchanged Record = 1 << passedShift
)

func (r Record) passed() int { return int(uint8(r >> passedShift)) }

// Arena holds the bits of long records, each after its length in 8 bytes. The zero value is empty.
type Arena struct {
	bytes []byte
	used  int
}

const (
	lengthBytes = 8
	// overrun is how far past a record's end a kernel may read or write.
	overrun = 64
)

// Reset ends all its records.
func (a *Arena) Reset() { a.used = 0 }

func (a *Arena) reserve(bytes int) {
	if need := a.used + bytes + overrun; need > len(a.bytes) {
		a.bytes = dense.Spare(a.bytes, need-len(a.bytes))
	}
}

// Take makes a record of all that w holds, and empties w.
func (a *Arena) Take(w *wire.Writer) Record {
	length := w.Len()
	if length == 0 {
		return 0
	}
	if length <= longestInPlace {
		return Record(w.TakeBack(0))<<payloadShift | Record(length)
	}
	return a.Keep(w)
}

// Keep is Take for records that are as often long as short. It puts all in the arena, so that writing them need not branch.
// It returns Unchanged if w is empty.
func (a *Arena) Keep(w *wire.Writer) Record {
	length := w.Len()
	if length == 0 {
		return Unchanged
	}
	a.reserve(lengthBytes + len(w.Bytes()))
	binary.LittleEndian.PutUint64(a.bytes[a.used:], uint64(length))
	start := a.used + lengthBytes
	a.used = start + copy(a.bytes[start:], w.Bytes())
	w.Rewind(0)
	return Record(start)<<payloadShift | longFlag
}

// A Tail is what WriteTail would append of a record, in place, so that reading it touches no other memory. It is two
// values for Put, each above a byte with its length. The zero value stands for a record that is empty or too long.
type Tail struct{ First, Second uint64 }

// TailFirstBits is the most bits in a Tail's first value. That leaves room in its Put for what goes before it.
const TailFirstBits = 40

// Tail takes a record that Keep made.
func (a *Arena) Tail(r Record) Tail {
	if r&longFlag == 0 {
		return Tail{}
	}
	bytes, length := a.long(r)
	if length > TailFirstBits+wire.MaxPut {
		return Tail{}
	}
	// The record loses its first bit and gains a 0, so it keeps its length.
	first := min(length, TailFirstBits)
	low := binary.LittleEndian.Uint64(bytes) >> 1 & firstBits(min(length-1, TailFirstBits))
	high := binary.LittleEndian.Uint64(bytes[TailFirstBits/8:]) >> 1 & firstBits(max(length-1-TailFirstBits, 0))
	return Tail{low<<8 | uint64(first), high<<8 | uint64(length-first)}
}

// Write appends a record's bits.
func (a *Arena) Write(w *wire.Writer, r Record) {
	if r&longFlag == 0 {
		w.Put(uint64(r>>payloadShift), uint(uint8(r)))
	} else {
		w.Raw(a.long(r))
	}
}

// WriteTail appends an entity's record without its first bit, which is always 1, and with the 0 that ends it.
func (a *Arena) WriteTail(w *wire.Writer, r Record) {
	if r&longFlag == 0 {
		w.Put(uint64(r>>(payloadShift+1)), uint(uint8(r)))
		return
	}
	bytes, length := a.long(r)
	if length >= 2*wire.MaxPut {
		w.Put(uint64(bytes[0]>>1), 7)
		w.Raw(bytes[1:], length-8)
		w.Flag(false)
		return
	}
	first := uint(min(length, wire.MaxPut))
	rest := uint(length) - first
	w.Put(binary.LittleEndian.Uint64(bytes)&(1<<(first%64)-1)>>1, first-1)
	w.Put(binary.LittleEndian.Uint64(bytes[wire.MaxPut/8:])&(1<<(rest%64)-1), rest+1)
}

func (a *Arena) long(r Record) (bytes []byte, length int) {
	start := int(r >> payloadShift)
	return a.bytes[start:], int(binary.LittleEndian.Uint64(a.bytes[start-lengthBytes:]))
}

// WriteComponentHead starts a component's part of an entity's record: a 1, and in unary how many of the entity's
// components are passed over. Whoever sends the record ends it with a 0.
func WriteComponentHead(w *wire.Writer, passedOver int) {
	if passedOver <= wire.MaxPut-2 {
		w.Put(1|2<<passedOver, uint(passedOver)+2)
		return
	}
	w.Flag(true)
	w.Rice(uint32(passedOver), 0)
}

// ReadComponentHead reads what WriteComponentHead wrote, after its first bit. It returns the rank of the component,
// given that of the record's last one, or -1. The shape is not empty.
func ReadComponentHead(r *wire.Reader, shape *Shape, last int) (rank int) {
	rank = shape.After(last)
	for !r.Flag() && r.OK() {
		rank = shape.After(rank)
	}
	return rank
}
