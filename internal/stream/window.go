package stream

import (
	"slices"

	"github.com/sightline/sightline/internal/parity"
)

// window holds the symbols of the last few ticks, for parity to cover.
type window struct {
	bytes   []byte
	symbols []keptSymbol // oldest first
	last    uint64       // the sequence number of the newest
	row     byte
}

type keptSymbol struct {
	tick       uint64
	start, end int32
}

func (w *window) clear() { w.bytes, w.symbols = w.bytes[:0], w.symbols[:0] }

func (w *window) add(tick uint64, p *packet) {
	if len(w.symbols) == parity.MaxCovered {
		w.symbols = slices.Delete(w.symbols, 0, 1)
	}
	w.makeRoom(symbolHeader + len(p.payload))
	start := len(w.bytes)
	w.bytes, w.last = appendSymbol(w.bytes, p.flags, len(p.payload), p.payload), p.sequence
	w.symbols = append(w.symbols, keptSymbol{tick, int32(start), int32(len(w.bytes))})
}

// makeRoom moves the symbols to the front once the buffer is full, and keeps it at least twice their size.
func (w *window) makeRoom(size int) {
	if len(w.bytes)+size <= cap(w.bytes) {
		return
	}
	dropped := int32(len(w.bytes))
	if len(w.symbols) > 0 {
		dropped = w.symbols[0].start
	}
	for i := range w.symbols {
		w.symbols[i].start -= dropped
		w.symbols[i].end -= dropped
	}
	w.bytes = slices.Delete(w.bytes, 0, int(dropped))
	if need := len(w.bytes) + size; 2*need > cap(w.bytes) {
		w.bytes = slices.Grow(w.bytes, 3*need+MaxPacket)
	}
}

func (w *window) dropBefore(tick uint64) {
	old := 0
	for old < len(w.symbols) && w.symbols[old].tick < tick {
		old++
	}
	w.symbols = slices.Delete(w.symbols, 0, old)
}

// packetSize bounds a packet with the window's parity.
func (w *window) packetSize() int {
	longest := int32(0)
	for _, s := range w.symbols {
		longest = max(longest, s.end-s.start)
	}
	return longHeader + parityHeader + int(longest)
}

// nextParity makes a packet unlike the last ones.
func (w *window) nextParity(scratch *Scratch) packet {
	w.row++
	sum, first := scratch.parity[:0], w.last+1-uint64(len(w.symbols))
	for i, s := range w.symbols {
		sum = parity.AddScaled(sum, w.bytes[s.start:s.end], parity.Weight(uint(w.row), first+uint64(i)))
	}
	scratch.parity = sum
	return packet{flags: parityFlag, sequence: w.last, covers: byte(len(w.symbols)), row: w.row, payload: sum}
}
