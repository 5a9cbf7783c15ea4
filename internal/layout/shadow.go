package layout

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"unsafe"
)

// Chunk is how many rows are compared at once: one for each bit of a mask.
const Chunk = 64

// Shadow is a copy of a column as it was when last compared.
type Shadow struct {
	Size int // of one row, in bytes
	copy []uint64
}

// Resize keeps the rows that remain. New ones hold anything. A register's worth past the last may be read.
func (s *Shadow) Resize(rows int) {
	if words := (rows*s.Size+7)/8 + 4; words > len(s.copy) {
		s.copy = append(s.copy, make([]uint64, words-len(s.copy))...)
	}
}

// Copy returns the start of the copy.
func (s *Shadow) Copy() unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(s.copy)) }

// Row returns a row of a column.
func (s *Shadow) Row(column unsafe.Pointer, row int) unsafe.Pointer {
	return unsafe.Add(column, row*s.Size)
}

func (s *Shadow) rows(column unsafe.Pointer, first, rows int) (now, was []byte) {
	live, kept := s.Row(column, first), s.Row(s.Copy(), first)
	return unsafe.Slice((*byte)(live), rows*s.Size), unsafe.Slice((*byte)(kept), rows*s.Size)
}

// Update copies the rows of a column from one, a multiple of Chunk, up to another. It sets in differ, which has a word
// for each Chunk of the column, a bit for each row that differed.
func (s *Shadow) Update(column unsafe.Pointer, from, to int, differ []uint64) {
	const wideRow = 65
	for row := from; row < to && s.Size >= wideRow; row++ {
		if now, was := s.rows(column, row, 1); !bytes.Equal(now, was) {
			differ[row/Chunk] |= 1 << (row % Chunk)
			copy(was, now)
		}
	}
	if s.Size == 0 || s.Size >= wideRow {
		return
	}
	// Narrow columns are skipped in spans of several chunks, to spread the cost of a call.
	const spanBytes = 1024
	span := Chunk * max(1, spanBytes/Chunk/s.Size)
	for start := from; start < to; start += span {
		end := min(start+span, to)
		if bytes.Equal(s.rows(column, start, end-start)) {
			continue
		}
		first := start
		if whole := (end - start) &^ (Chunk - 1); whole > 0 {
			first += s.updateNarrow(column, start, whole, differ)
		}
		for ; first < end; first += Chunk {
			count := min(Chunk, end-first)
			if now, was := s.rows(column, first, count); span == Chunk || !bytes.Equal(now, was) {
				changed := s.differingRows(now, was, count)
				differ[first/Chunk] |= changed
				s.copyRows(was, now, changed)
			}
		}
	}
}

// copyRows copies from the first changed row to the last, which spares a write to memory for the others.
func (s *Shadow) copyRows(was, now []byte, changed uint64) {
	from, to := bits.TrailingZeros64(changed)*s.Size, bits.Len64(changed)*s.Size
	copy(was[from:to], now[from:to])
}

// differingRows has the compiler write a comparison without calls for each common size.
func (s *Shadow) differingRows(now, was []byte, rows int) uint64 {
	if differ, done := differingWordRows(now, was, s.Size); done {
		return differ
	}
	switch s.Size {
	case 1:
		return DifferingBytes(now, was)
	case 2:
		return differingOf[uint16](now, was, rows)
	case 4:
		return differingOf[uint32](now, was, rows)
	case 8:
		return differingOf[uint64](now, was, rows)
	case 12:
		return differingOf[[3]uint32](now, was, rows)
	case 16:
		return differingOf[[2]uint64](now, was, rows)
	case 24:
		return differingTriples(now, was, rows)
	}
	return differingPlain(now, was, rows)
}

func differingOf[Row comparable](now, was []byte, rows int) (differ uint64) {
	a, b := unsafe.Slice((*Row)(unsafe.Pointer(&now[0])), rows), unsafe.Slice((*Row)(unsafe.Pointer(&was[0])), rows)
	for row := range a {
		if a[row] != b[row] {
			differ |= 1 << (row % Chunk)
		}
	}
	return differ
}

// DifferingBytes has a bit for each of up to Chunk bytes. Which bytes change is random, so it does not branch on that.
func DifferingBytes(now, was []byte) (differ uint64) {
	const lows, gather = 0x7f7f7f7f7f7f7f7f, 0x0002040810204081
	if len(now) < Chunk {
		for i := len(now) - 1; i >= 0; i-- {
			differ = differ<<1 | (uint64(now[i]^was[i])+0xff)>>8
		}
		return differ
	}
	for row := 0; row < Chunk; row += 8 {
		flipped := binary.LittleEndian.Uint64(now[row:]) ^ binary.LittleEndian.Uint64(was[row:])
		differ |= ((flipped&lows + lows) | flipped) &^ lows * gather >> 56 << row
	}
	return differ
}

// differingTriples is for the size of a Position, at which the compiler would make a call.
func differingTriples(now, was []byte, rows int) (differ uint64) {
	a, b := unsafe.Slice((*[3]uint64)(unsafe.Pointer(&now[0])), rows), unsafe.Slice((*[3]uint64)(unsafe.Pointer(&was[0])), rows)
	for row := rows - 1; row >= 0; row-- {
		flipped := a[row][0] ^ b[row][0] | (a[row][1] ^ b[row][1]) | (a[row][2] ^ b[row][2])
		differ = differ<<1 | (flipped|-flipped)>>63
	}
	return differ
}

func differingPlain(now, was []byte, rows int) (differ uint64) {
	size := len(now) / rows
	for row := range rows {
		if !bytes.Equal(now[row*size:][:size], was[row*size:][:size]) {
			differ |= 1 << row
		}
	}
	return differ
}
