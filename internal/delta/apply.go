package delta

import (
	"encoding/binary"
	"math"

	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/wire"
)

// peekBits is how much of a group's code is looked up at once. Most codes are no longer.
const peekBits = 12

// A decoded is a group's code, ready to add.
type decoded struct {
	length uint8 // 0 if the code is longer than peekBits
	misses [groupLanes]int8
}

type decodedTable [1 << peekBits]decoded

// decodedCodes are by the count of lanes less one, and then by the next bits.
var decodedCodes = func() *[groupLanes]decodedTable {
	tables := new([groupLanes]decodedTable)
	var r wire.Reader
	var bytes [8]byte
	for i := range tables {
		for code := range tables[i] {
			var z residuals
			binary.LittleEndian.PutUint16(bytes[:], uint16(code))
			r.Reset(bytes[:])
			z.read(&r, i+1)
			if length := 64 - r.Left(); length <= peekBits && max(z[0], z[1], z[2]) < smallLimit {
				tables[i][code] = decoded{uint8(length), [...]int8{int8(wire.Unzigzag(z[0])), int8(wire.Unzigzag(z[1])), int8(wire.Unzigzag(z[2]))}}
			}
		}
	}
	return tables
}()

// A window is a reader's next bits, held in registers. used counts those that the reader has yet to skip.
type window struct {
	bits uint64
	used uint
}

// mostUsed leaves a window enough for a group's code and the two flags that may follow it.
const mostUsed = wire.MaxPut - peekBits - 2

func (w window) skip(width uint) window { return window{w.bits >> (width % 64), w.used + width} }

// stepsKept is a mask for a row's last steps, which are the prediction if it is steady.
func stepsKept(steady bool) (mask uint64) {
	if steady {
		mask = math.MaxUint64
	}
	return mask
}

// Apply reads what Write wrote, and changes a row by it. If steady, each word was predicted to repeat its last step,
// and otherwise to stay.
func (l *Layout) Apply(r *wire.Reader, row Row, steady bool) {
	r.Skip(l.apply(r, window{bits: r.Peek()}, dense.Uncheck(row[:l.RowWidth()]), stepsKept(steady)).used)
}

func (l *Layout) apply(r *wire.Reader, w window, row dense.Unchecked[uint64], kept uint64) window {
	groups := l.groups
	for i := range groups {
		g := &groups[i]
		if w.used > mostUsed {
			r.Skip(w.used)
			w = window{bits: r.Peek()}
		}
		code := &g.decoded[w.bits%(1<<peekBits)]
		if code.length == 0 {
			r.Skip(w.used)
			g.applyLong(r, row, kept)
			w = window{bits: r.Peek()}
			continue
		}
		w = w.skip(uint(code.length))
		steps, words := row.From(g.steps), row.From(g.words)
		*steps.At(0) = *steps.At(0)&kept + uint64(code.misses[0])
		*words.At(0) += *steps.At(0)
		if g.count > 1 {
			*steps.At(1) = *steps.At(1)&kept + uint64(code.misses[1])
			*words.At(1) += *steps.At(1)
		}
		if g.count > 2 {
			*steps.At(2) = *steps.At(2)&kept + uint64(code.misses[2])
			*words.At(2) += *steps.At(2)
		}
		if g.wraps {
			g.wrap(words)
		}
	}
	return w
}

// applyLong takes a code of any length.
func (g *group) applyLong(r *wire.Reader, row dense.Unchecked[uint64], kept uint64) {
	var z residuals
	z.read(r, g.count)
	steps, words := row.From(g.steps), row.From(g.words)
	for lane, residual := range z[:g.count] {
		step := steps.At(uint32(lane))
		*step = *step&kept + uint64(wire.Unzigzag(residual))
		*words.At(uint32(lane)) += *step
	}
	g.wrap(words)
}

func (g *group) wrap(words dense.Unchecked[uint64]) {
	for lane := range uint32(g.count) {
		word := words.At(lane)
		*word = (*word-g.base[lane%4])&g.mask[lane%4] + g.base[lane%4]
	}
}
