package wire

// Run is a Writer's state, for a kernel to go on from.
type Run struct {
	Start  *byte
	Length uint   // in bits
	Tail   uint64 // the bits of the last, unfinished byte
}

// Begin makes room for so many words. Nothing else may write until End.
func (w *Writer) Begin(words int) Run {
	if need := int(w.length/8) + 8*words + 16; need > len(w.buffer) {
		w.buffer = append(w.buffer, make([]byte, need)...)
	}
	return Run{&w.buffer[0], w.length, w.tail}
}

// End takes in what a kernel wrote.
func (w *Writer) End(r Run) { w.length, w.tail = r.Length, r.Tail }
