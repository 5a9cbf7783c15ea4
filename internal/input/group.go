package input

import (
	"fmt"
	"slices"

	"github.com/sightline/sightline/internal/parity"
	"github.com/sightline/sightline/internal/wire"
)

// A Group is one batch, whole, and what repairs the loss of those just before it: their copies, or a few parity sums.
// Both leave out each byte that is the same in all of the group's rows.
type Group struct {
	Head []byte // its row, padded to the longest
	// older are the rows before it, newest first and each as long as head, as their differences from it.
	older   []byte
	Count   int
	Varying []int // the places at which some differ
	row     []byte
}

const (
	olderBits = 4
	// MaxOlder is the most batches that a group repairs.
	MaxOlder = 1<<olderBits - 1
	// MaxSums is the most parity sums in a group.
	MaxSums = 4
)

// Gather takes batches oldest first. The last is the head.
func (g *Group) Gather(batches []Batch) {
	width := 0
	for i := range batches {
		width = max(width, RowHeader+len(batches[i].Data))
	}
	g.Count = len(batches) - 1
	g.Head, g.older, g.Varying = pad(batches[g.Count].appendRow(g.Head[:0]), width), g.older[:0], g.Varying[:0]
	for back := range g.Count {
		g.older = pad(batches[g.Count-1-back].appendRow(g.older), (back+1)*width)
	}
	for place, b := range g.Head {
		var differs byte
		for at := place; at < len(g.older); at += width {
			g.older[at] ^= b
			differs |= g.older[at]
		}
		if differs != 0 {
			g.Varying = append(g.Varying, place)
		}
	}
}

func pad(row []byte, length int) []byte {
	start := len(row)
	row = slices.Grow(row, length-start)[:length]
	clear(row[start:])
	return row
}

// Size is the most bytes that write appends with so many rows of repair.
func (g *Group) Size(rows int) int {
	size := batchHeaderMax + len(g.Head) - RowHeader
	if g.Count > 0 {
		size += len(g.Head)/8 + rows*len(g.Varying)
	}
	return size
}

func (g *Group) difference(back int) []byte { return g.older[back*len(g.Head):][:len(g.Head)] }

// SumNumber differs for each sum of each recent reply.
func (o Origin) SumNumber(index int) uint { return uint(o.Stamp)*MaxSums + uint(index) }

// Write appends what was gathered, with so many sums, or with 0, the copies.
func (g *Group) Write(w *wire.Writer, head *Batch, from Origin, sums int) {
	head.write(w, from)
	w.Put(uint64(g.Count), olderBits)
	if g.Count == 0 {
		return
	}
	w.Uint(uint64(len(g.Head) - RowHeader - len(head.Data)))
	next := g.Varying
	for place := range g.Head {
		if w.Flag(len(next) > 0 && next[0] == place) {
			next = next[1:]
		}
	}
	w.Put(uint64(sums), wire.WidthFor(MaxSums+1))
	for back := 0; back < g.Count && sums == 0; back++ {
		g.writeVarying(w, g.difference(back))
	}
	for index := range sums {
		g.row = pad(g.row[:0], len(g.Head))
		for back := range g.Count {
			parity.AddScaled(g.row, g.difference(back), parity.Weight(from.SumNumber(index), head.Sequence-1-uint64(back)))
		}
		g.writeVarying(w, g.row)
	}
}

func (g *Group) writeVarying(w *wire.Writer, row []byte) {
	for _, place := range g.Varying {
		w.Put(uint64(row[place]), 8)
	}
}

// ReadLayout reads what comes between the head and the rows of repair, and returns the count of sums.
func (g *Group) ReadLayout(r *wire.Reader, head *Batch) (sums int) {
	g.Head, g.Count, g.Varying = head.appendRow(g.Head[:0]), int(r.Bits(olderBits)), g.Varying[:0]
	if g.Count == 0 || !r.OK() {
		return 0
	}
	g.Head = pad(g.Head, len(g.Head)+r.Below(MaxBatchSize+1-len(head.Data), "the padding of a batch of inputs"))
	for place := range g.Head {
		if r.Flag() {
			g.Varying = append(g.Varying, place)
		}
	}
	if uint64(g.Count) >= head.Sequence {
		r.Fail(fmt.Errorf("%d batches of inputs cannot come before number %d", g.Count, head.Sequence))
	}
	return r.Choice(MaxSums+1, "the count of parity sums")
}

// ReadRow reads a difference, and adds the head to it so many times. The result is valid until the next call.
func (g *Group) ReadRow(r *wire.Reader, headWeight byte) []byte {
	g.row = pad(g.row[:0], len(g.Head))
	for _, place := range g.Varying {
		g.row[place] = byte(r.Bits(8))
	}
	parity.AddScaled(g.row, g.Head, headWeight)
	return g.row
}
