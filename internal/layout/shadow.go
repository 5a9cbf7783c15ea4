package layout

import (
	"bytes"
	"unsafe"
)

// Chunk is how many rows are compared at once: one for each bit of a mask.
const Chunk = 64

// Shadow is a copy of a column as it was when last compared.
type Shadow struct {
	Size int // of one row, in bytes
	copy []uint64
}

// Resize keeps the rows that remain. New ones hold anything.
func (s *Shadow) Resize(rows int) {
	if words := (rows*s.Size + 7) / 8; words > len(s.copy) {
		s.copy = append(s.copy, make([]uint64, words-len(s.copy))...)
	}
}

// Row returns a row of a column.
func (s *Shadow) Row(column unsafe.Pointer, row int) unsafe.Pointer {
	return unsafe.Add(column, row*s.Size)
}

// Update copies up to Chunk rows from first on, and returns a bit for each that differed.
func (s *Shadow) Update(column unsafe.Pointer, first, rows int) (differ uint64) {
	if s.Size == 0 {
		return 0
	}
	live, kept := s.Row(column, first), s.Row(unsafe.Pointer(unsafe.SliceData(s.copy)), first)
	now, was := unsafe.Slice((*byte)(live), rows*s.Size), unsafe.Slice((*byte)(kept), rows*s.Size)
	if bytes.Equal(now, was) {
		return 0
	}
	differ = s.differingRows(now, was, rows)
	copy(was, now)
	return differ
}

// differingRows has the compiler write a comparison without calls for each common size.
func (s *Shadow) differingRows(now, was []byte, rows int) uint64 {
	switch s.Size {
	case 1:
		return differingOf[[1]byte](now, was, rows)
	case 2:
		return differingOf[[2]byte](now, was, rows)
	case 4:
		return differingOf[[4]byte](now, was, rows)
	case 8:
		return differingOf[[8]byte](now, was, rows)
	case 12:
		return differingOf[[12]byte](now, was, rows)
	case 16:
		return differingOf[[16]byte](now, was, rows)
	case 24:
		return differingOf[[24]byte](now, was, rows)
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

func differingPlain(now, was []byte, rows int) (differ uint64) {
	size := len(now) / rows
	for row := range rows {
		if !bytes.Equal(now[row*size:][:size], was[row*size:][:size]) {
			differ |= 1 << row
		}
	}
	return differ
}
