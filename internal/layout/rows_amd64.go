//go:build !purego

package layout

import (
	"unsafe"

	"golang.org/x/sys/cpu"
)

// differingWordRows is differingPlain for rows of whole 32-bit words, up to two registers long. It reports false for others.
func differingWordRows(now, was []byte, size int) (differ uint64, done bool) {
	const word, register = 4, 32
	if !cpu.X86.HasAVX2 || size%word != 0 || size <= 2*word || size > 2*register {
		return 0, false
	}
	return differingRowsAVX2(now, &was[0], size, &leadingWords[2*register/word-size/word]), true
}

// leadingWords has ones, and then as many zeros. A mask of any count of leading words starts somewhere among the ones.
var leadingWords = [32]int32{-1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1}

//go:noescape
func differingRowsAVX2(now []byte, was *byte, size int, mask *int32) (differ uint64)

// updateNarrow is Update for whole chunks of rows that are 1, 2, 4 or 8 bytes. Which of those change is often random, so
// it takes no branch on that. It counts the rows that it has done: all, or none.
func (s *Shadow) updateNarrow(column unsafe.Pointer, first, rows int, differ []uint64) (done int) {
	if !cpu.X86.HasAVX2 || s.Size > 8 || s.Size&(s.Size-1) != 0 {
		return 0
	}
	now, was := s.rows(column, first, rows)
	updateNarrowAVX2(now, &was[0], s.Size, &differ[first/Chunk])
	return rows
}

//go:noescape
func updateNarrowAVX2(now []byte, was *byte, size int, differ *uint64)
