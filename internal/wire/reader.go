package wire

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
)

// ErrTruncated means that a message ended before all that it announced.
var ErrTruncated = errors.New("the message is cut short")

// Reader reads what a Writer wrote. After its first error it reads only zeros, so a parser can check once at the end.
type Reader struct {
	data []byte
	at   uint // in bits
	err  error
	// short is all of data, if that is less than a word.
	short uint64
}

// Reset starts on data.
func (r *Reader) Reset(data []byte) {
	*r = Reader{data: data}
	for i := 0; i < len(data) && len(data) < 8; i++ {
		r.short |= uint64(data[i]) << (8 * i)
	}
}

// Err returns the first fault.
func (r *Reader) Err() error {
	if r.err == nil && r.at > 8*uint(len(r.data)) {
		return ErrTruncated
	}
	return r.err
}

// OK reports that there is no fault so far.
func (r *Reader) OK() bool { return r.err == nil && r.at <= 8*uint(len(r.data)) }

// Fail records a fault that the parser found, unless an earlier one explains it.
func (r *Reader) Fail(err error) {
	r.err = r.Err()
	if r.err == nil {
		r.err = err
	}
	r.data, r.short = nil, 0
}

// Finish is Err, but also objects to bytes that were not read.
func (r *Reader) Finish() error {
	if extra := r.Left() / 8; extra > 0 {
		r.Fail(fmt.Errorf("%d bytes follow the end of the message", extra))
	}
	return r.Err()
}

// Left counts the bits not yet read.
func (r *Reader) Left() int { return max(0, 8*len(r.data)-int(r.at)) }

// Skip passes over bits that Peek has shown.
func (r *Reader) Skip(width uint) { r.at += width }

// Peek returns at least MaxPut bits, without reading them.
func (r *Reader) Peek() uint64 {
	if len(r.data) < 8 {
		return r.short >> r.at
	}
	from := min(r.at/8, uint(len(r.data)-8))
	return binary.LittleEndian.Uint64(r.data[from:]) >> (r.at - 8*from)
}

// Bits reads up to 64 bits.
func (r *Reader) Bits(width uint) uint64 {
	if width > MaxPut {
		return r.Bits(32) | r.Bits(width-32)<<32
	}
	value := r.Peek() & (1<<width - 1)
	r.at += width
	return value
}

// Flag reads one bit.
func (r *Reader) Flag() bool {
	bit := dataAt(r.data, r.at/8) >> (r.at % 8)
	r.at++
	return bit&1 != 0
}

func dataAt(data []byte, at uint) byte {
	if at < uint(len(data)) {
		return data[at]
	}
	return 0
}

// Uint reads what Writer.Uint wrote.
func (r *Reader) Uint() uint64 { return r.Bits(uintWidths[r.Bits(3)]) }

// Below reads a Uint that must be less than limit, and returns 0 if it is not.
func (r *Reader) Below(limit int, what string) int { return r.check(r.Uint(), limit, what) }

// Choice reads which of count things is meant, in WidthFor(count) bits. Check OK before using it if count may be 0.
func (r *Reader) Choice(count int, what string) int {
	return r.check(r.Bits(WidthFor(count)), count, what)
}

func (r *Reader) check(value uint64, limit int, what string) int {
	if value >= uint64(limit) {
		r.Fail(fmt.Errorf("%s is %d, but must be below %d", what, value, limit))
		return 0
	}
	return int(value)
}

// Rice reads what Writer.Rice wrote.
func (r *Reader) Rice(shift uint) uint64 {
	var high uint64
	for {
		zeros := uint(bits.TrailingZeros64(r.Peek() | 1<<MaxPut))
		high += uint64(zeros)
		r.at += zeros
		if zeros < MaxPut || !r.OK() {
			r.at++
			return high<<shift | r.Bits(shift)
		}
	}
}

// AppendBlob reads what Writer.Blob wrote. A length beyond the message's end allocates nothing.
func (r *Reader) AppendBlob(data []byte) []byte {
	length := r.Uint()
	if length > uint64(r.Left()/8) {
		r.Fail(ErrTruncated)
		return data
	}
	for range length {
		data = append(data, byte(r.Bits(8)))
	}
	return data
}
