package wire

import "encoding/binary"

// Cursor is a Writer's place, which a hot loop or a kernel can keep in registers.
type Cursor struct {
	Length uint   // in bits
	Tail   uint64 // the bits of the last, unfinished byte
}

// Put is Writer.Put for a buffer that has room.
func (c Cursor) Put(buffer []byte, value uint64, width uint) Cursor {
	at, used := c.Length/8, c.Length%8
	word := c.Tail | value<<used
	binary.LittleEndian.PutUint64(buffer[at:at+8], word)
	return Cursor{c.Length + width, word >> ((used + width) & 56)}
}

// Begin makes room for so many words. Nothing else may write until End.
func (w *Writer) Begin(words int) (buffer []byte, at Cursor) {
	if need := int(w.length/8) + 8*words + 16; need > len(w.buffer) {
		w.buffer = append(w.buffer, make([]byte, need)...)
	}
	return w.buffer, Cursor{w.length, w.tail}
}

// End takes in what was written up to a cursor, and drops anything after it.
func (w *Writer) End(at Cursor) {
	w.length, w.tail, w.buffer[at.Length/8] = at.Length, at.Tail, byte(at.Tail)
}
