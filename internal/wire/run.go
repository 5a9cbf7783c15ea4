package wire

import (
	"encoding/binary"
	"unsafe"
)

// Run is a Writer's state as a value, which a loop can keep in registers. It checks no bounds.
type Run struct {
	start  unsafe.Pointer
	length uint
	tail   uint64
}

// Begin makes room for so many calls of Put. Nothing else may write until End.
func (w *Writer) Begin(puts int) Run {
	if need := int(w.length/8) + 8*puts + 16; need > len(w.buffer) {
		w.buffer = append(w.buffer, make([]byte, need)...)
	}
	return Run{unsafe.Pointer(&w.buffer[0]), w.length, w.tail}
}

// Put is Writer.Put.
func (r Run) Put(value uint64, width uint) Run {
	used := r.length % 8
	word := r.tail | value<<used
	binary.LittleEndian.PutUint64((*[8]byte)(unsafe.Add(r.start, r.length/8))[:], word)
	return Run{r.start, r.length + width, word >> ((used + width) & 56)}
}

// End takes in what a run wrote.
func (w *Writer) End(r Run) { w.length, w.tail = r.length, r.tail }
