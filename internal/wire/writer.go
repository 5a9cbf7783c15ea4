// Package wire packs bits, and cuts messages into packets. docs/wire-format.md describes what is built from them.
package wire

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// MaxPut is the most bits that one store can append, since up to seven may already wait in the last byte.
const MaxPut = 56

// Writer appends bits, lowest first. The zero value is empty.
type Writer struct {
	buffer []byte
	length uint   // in bits
	tail   uint64 // the bits of the last, unfinished byte
}

// Len counts the bits written.
func (w *Writer) Len() int { return int(w.length) }

// Bytes returns what was written, padded with zeros. It is valid until the next write.
func (w *Writer) Bytes() []byte { return w.buffer[:(w.length+7)/8] }

// Rewind takes back all but the first length bits.
func (w *Writer) Rewind(length int) {
	w.length, w.tail = uint(length), 0
	if length%8 != 0 {
		w.buffer[length/8] &= 1<<(length%8) - 1
		w.tail = uint64(w.buffer[length/8])
	}
}

// Put appends a value that fits in width bits, which is at most MaxPut.
func (w *Writer) Put(value uint64, width uint) {
	at, used := w.length/8, w.length%8
	if int(at)+16 > len(w.buffer) {
		w.buffer = append(w.buffer, make([]byte, len(w.buffer)+64)...)
	}
	word := w.tail | value<<used
	binary.LittleEndian.PutUint64(w.buffer[at:], word)
	w.tail = word >> ((used + width) & 56)
	w.length += width
}

// Fill puts a value where zeros were written for it.
func (w *Writer) Fill(at int, value uint64) {
	word := w.buffer[at/8:]
	binary.LittleEndian.PutUint64(word, binary.LittleEndian.Uint64(word)|value<<(at%8))
	w.Rewind(w.Len())
}

// Bits appends the low width bits of value, up to all 64.
func (w *Writer) Bits(value uint64, width uint) {
	if width > MaxPut {
		w.Put(value&(1<<32-1), 32)
		value, width = value>>32, width-32
	}
	w.Put(value&(1<<width-1), width)
}

// Flag appends one bit and returns it, so that it can head the if statement that writes what it announces.
func (w *Writer) Flag(set bool) bool {
	var bit uint64
	if set {
		bit = 1
	}
	w.Put(bit, 1)
	return set
}

// uintWidths are the sizes that Uint chooses among, with three bits.
var uintWidths = [8]uint{0, 4, 8, 13, 18, 24, 32, 64}

var uintClassOf = func() (classes [65]uint8) {
	for length, class := 0, 0; length <= 64; length++ {
		if uint(length) > uintWidths[class] {
			class++
		}
		classes[length] = uint8(class)
	}
	return classes
}()

// Uint appends any number, in fewer bits the smaller it is.
func (w *Writer) Uint(value uint64) {
	if value <= math.MaxUint32 {
		w.Put(UintCode(value))
	} else {
		w.Put(uint64(len(uintWidths)-1), 3)
		w.Bits(value, 64)
	}
}

// UintCode returns what Uint puts for a number of up to 32 bits.
func UintCode(value uint64) (code uint64, width uint) {
	class := uintClassOf[bits.Len64(value)] & 7
	return uint64(class) | value<<3, 3 + uintWidths[class]
}

// Rice appends value's high part in unary, then its low shift bits.
func (w *Writer) Rice(value uint32, shift uint) {
	zeros := uint(value >> shift)
	for ; zeros >= MaxPut; zeros -= MaxPut {
		w.Put(0, MaxPut)
	}
	w.Put(1<<zeros, zeros+1)
	w.Bits(uint64(value), shift)
}

// Raw appends the first length bits of data.
func (w *Writer) Raw(data []byte, length int) {
	for ; length > MaxPut && len(data) >= 8; data, length = data[MaxPut/8:], length-MaxPut {
		w.Bits(binary.LittleEndian.Uint64(data), MaxPut)
	}
	if length <= MaxPut && len(data) >= 8 {
		w.Bits(binary.LittleEndian.Uint64(data), uint(length))
		return
	}
	for ; length > 0; data, length = data[1:], length-8 {
		w.Bits(uint64(data[0]), uint(min(8, length)))
	}
}

// Blob appends data and its length.
func (w *Writer) Blob(data []byte) {
	w.Uint(uint64(len(data)))
	w.Raw(data, 8*len(data))
}

// WidthFor returns how many bits tell count things apart.
func WidthFor(count int) uint { return uint(bits.Len(uint(max(count, 1) - 1))) }

// Zigzag maps numbers near zero, of either sign, to small ones.
func Zigzag(value int64) uint64 { return uint64(value<<1 ^ value>>63) }

// Unzigzag undoes Zigzag.
func Unzigzag(value uint64) int64 { return int64(value>>1) ^ -int64(value&1) }

// At returns width bits that were written from start on, at most MaxPut.
func (w *Writer) At(start int, width uint) uint64 {
	return binary.LittleEndian.Uint64(w.buffer[start/8:]) >> (start % 8) & (1<<width - 1)
}

// TakeBack rewinds to start, a multiple of 8, and returns the bits after it, which are at most MaxPut.
func (w *Writer) TakeBack(start int) uint64 {
	taken := w.At(start, w.length-uint(start))
	w.length, w.tail = uint(start), 0
	return taken
}
