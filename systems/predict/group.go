package predict

import (
	"fmt"
	"slices"

	"github.com/sightline/sightline/internal/wire"
	"github.com/sightline/sightline/systems/predict/internal/parity"
)

// A group is one batch, whole, and what repairs the loss of those just before it: their copies, or a few parity sums.
// Both leave out each byte that is the same in all of the group's rows.
type group struct {
	head []byte // its row, padded to the longest
	// older are the rows before it, newest first and each as long as head, as their differences from it.
	older   []byte
	count   int
	varying []int // the places at which some differ
	row     []byte
}

const (
	olderBits = 4
	maxOlder  = 1<<olderBits - 1
	maxSums   = 4
)

// gather takes batches oldest first. The last is the head.
func (g *group) gather(batches []batch) {
	width := 0
	for i := range batches {
		width = max(width, rowHeader+len(batches[i].data))
	}
	g.count = len(batches) - 1
	g.head, g.older, g.varying = pad(batches[g.count].appendRow(g.head[:0]), width), g.older[:0], g.varying[:0]
	for back := range g.count {
		g.older = pad(batches[g.count-1-back].appendRow(g.older), (back+1)*width)
	}
	for place, b := range g.head {
		var differs byte
		for at := place; at < len(g.older); at += width {
			g.older[at] ^= b
			differs |= g.older[at]
		}
		if differs != 0 {
			g.varying = append(g.varying, place)
		}
	}
}

func pad(row []byte, length int) []byte {
	start := len(row)
	row = slices.Grow(row, length-start)[:length]
	clear(row[start:])
	return row
}

// size is the most bytes that write appends with so many rows of repair.
func (g *group) size(rows int) int {
	size := batchHeaderMax + len(g.head) - rowHeader
	if g.count > 0 {
		size += len(g.head)/8 + rows*len(g.varying)
	}
	return size
}

func (g *group) difference(back int) []byte { return g.older[back*len(g.head):][:len(g.head)] }

// sumNumber differs for each sum of each recent reply.
func (o origin) sumNumber(index int) uint { return uint(o.stamp)*maxSums + uint(index) }

// write appends what was gathered, with so many sums, or with 0, the copies.
func (g *group) write(w *wire.Writer, head *batch, from origin, sums int) {
	head.write(w, from)
	w.Put(uint64(g.count), olderBits)
	if g.count == 0 {
		return
	}
	w.Uint(uint64(len(g.head) - rowHeader - len(head.data)))
	next := g.varying
	for place := range g.head {
		if w.Flag(len(next) > 0 && next[0] == place) {
			next = next[1:]
		}
	}
	w.Put(uint64(sums), wire.WidthFor(maxSums+1))
	for back := 0; back < g.count && sums == 0; back++ {
		g.writeVarying(w, g.difference(back))
	}
	for index := range sums {
		g.row = pad(g.row[:0], len(g.head))
		for back := range g.count {
			parity.AddScaled(g.row, g.difference(back), parity.Weight(from.sumNumber(index), head.sequence-1-uint64(back)))
		}
		g.writeVarying(w, g.row)
	}
}

func (g *group) writeVarying(w *wire.Writer, row []byte) {
	for _, place := range g.varying {
		w.Put(uint64(row[place]), 8)
	}
}

// readLayout reads what comes between the head and the rows of repair, and returns the count of sums.
func (g *group) readLayout(r *wire.Reader, head *batch) (sums int) {
	g.head, g.count, g.varying = head.appendRow(g.head[:0]), int(r.Bits(olderBits)), g.varying[:0]
	if g.count == 0 || !r.OK() {
		return 0
	}
	g.head = pad(g.head, len(g.head)+r.Below(maxBatchSize+1-len(head.data), "the padding of a batch of inputs"))
	for place := range g.head {
		if r.Flag() {
			g.varying = append(g.varying, place)
		}
	}
	if uint64(g.count) >= head.sequence {
		r.Fail(fmt.Errorf("%d batches of inputs cannot come before number %d", g.count, head.sequence))
	}
	return r.Choice(maxSums+1, "the count of parity sums")
}

// readRow reads a difference, and adds the head to it so many times. The result is valid until the next call.
func (g *group) readRow(r *wire.Reader, headWeight byte) []byte {
	g.row = pad(g.row[:0], len(g.head))
	for _, place := range g.varying {
		g.row[place] = byte(r.Bits(8))
	}
	parity.AddScaled(g.row, g.head, headWeight)
	return g.row
}
