package frame

import (
	"math/bits"

	"github.com/sightline/sightline/internal/delta"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/wire"
)

// Run is a list of updates in the order of their ids, each after its gap from the one before.
type Run struct {
	// A Lagging run has entities that were last updated some ticks ago, each with its Basis. In any other run they were
	// at rest or new in the last frame, and are expected to change in the next too.
	Lagging bool
	// Aged is set in a lagging run for a client that draws. Each basis but Steady is then followed by an age.
	Aged  bool
	shift uint
	last  NetID
}

const riceShiftBits = 4

// NewRun prepares the shortest code for so many ids that are spread at random over a span.
func NewRun(lagging bool, count, span int) Run {
	return Run{Lagging: lagging, shift: uint(min(bits.Len(uint(max(span-count, 0)*9/(20*count))), 1<<riceShiftBits-1))}
}

// A Head is the bits between the id of a lagging update and its record or state.
type Head struct{ bits, length uint32 }

// Head has an update's basis, and its age if the run needs that.
func (run *Run) Head(basis Basis, age uint8) Head {
	head := Head{1 << basis & 3, uint32(min(basis+1, 2))}
	if run.Aged && basis != Steady {
		head = Head{head.bits | uint32(age-1)<<head.length, head.length + ageBits}
	}
	return head
}

// WriteNext starts the update of the next id of a run that is not lagging.
func (run *Run) WriteNext(w *wire.Writer, width IDWidth, id NetID) {
	run.WriteNextWith(w, width, id, Head{})
}

// WriteNextWith starts the update of the run's next id.
func (run *Run) WriteNextWith(w *wire.Writer, width IDWidth, id NetID, head Head) {
	gap, first, shift := id-run.last-1, run.last == 0, run.shift
	run.last = id
	if code, length := gapCode(gap, shift, head); !first && length <= wire.MaxPut {
		w.Put(code, length)
		return
	}
	w.Flag(true)
	if first {
		w.Flag(run.Lagging)
		w.Put(uint64(shift), riceShiftBits)
		if run.Aged {
			width.WriteID(w, 0)
		}
		width.WriteID(w, id)
	} else {
		w.Rice(gap, shift)
	}
	w.Put(uint64(head.bits), uint(head.length))
}

// gapCode starts an update that is not the first of its run. It is right if its length is at most wire.MaxPut.
func gapCode(gap NetID, shift uint, head Head) (code uint64, length uint) {
	zeros, low := uint(gap>>(shift%32)), uint64(head.bits)<<(shift%32)|uint64(gap)&(1<<(shift%32)-1)
	return 1 | (low<<2|2)<<(zeros%64), zeros + shift + 2 + uint(head.length)
}

// Tails are the ready updates from which a run takes those of its ids. Each id has one of two forms.
type Tails struct {
	Slots []uint32 // by id
	// Forms has the ids of form 1.
	Forms  dense.Bits
	Heads  [2]Head
	BySlot [2][]delta.Tail
}

// WriteTails appends the updates of ids for as long as they are ready and short, and end before limit. It counts those.
// It does not begin a run.
func (run *Run) WriteTails(w *wire.Writer, ids []NetID, tails *Tails, limit int) (written int) {
	if run.last == 0 {
		return 0
	}
	buffer, at := w.Begin(2 * len(ids))
	last, shift := run.last, run.shift
	for ; written < len(ids); written++ {
		id := ids[written]
		form := tails.Forms[id/64] >> (id % 64) & 1
		tail := dense.At(tails.BySlot[form], tails.Slots[id])
		code, codeLength := gapCode(id-last-1, shift, tails.Heads[form])
		firstLength, secondLength := codeLength+uint(uint8(tail.First)), uint(uint8(tail.Second))
		if tail.First == 0 || firstLength > wire.MaxPut || int(at.Length+firstLength+secondLength) >= limit {
			break
		}
		at, last = at.Put(buffer, code|tail.First>>8<<(codeLength%64), firstLength).Put(buffer, tail.Second>>8, secondLength), id
	}
	w.End(at)
	run.last = last
	return written
}

// WriteEnd ends a run, unless it never began. A 0 after that ends the list of runs.
func (run *Run) WriteEnd(w *wire.Writer) {
	if run.last != 0 {
		w.Flag(false)
	}
}

// ReadRun reads the start of a run, after its first bit. It returns its first id too.
func ReadRun(r *wire.Reader, width IDWidth) (run Run, id NetID) {
	run = Run{Lagging: r.Flag(), shift: uint(r.Bits(riceShiftBits)), last: width.ReadID(r)}
	if run.Lagging && run.last == 0 {
		run.Aged, run.last = true, width.ReadID(r)
	}
	return run, run.last
}

// ReadNext returns the run's next id, or false at its end.
func (run *Run) ReadNext(r *wire.Reader) (NetID, bool) {
	if !r.Flag() {
		return 0, false
	}
	run.last = NetID(min(uint64(run.last)+r.Rice(run.shift)+1, 1<<MaxIDWidth))
	return run.last, true
}

// Basis is what the update of a lagging entity is relative to.
type Basis uint8

// The bases.
const (
	// Steady is a record that predicts the same change as in the entity's last update.
	Steady Basis = iota
	// Resting is a record that predicts no change.
	Resting
	// Nothing is a state.
	Nothing
)

// ReadBasis reads the start of a Head.
func ReadBasis(r *wire.Reader) (b Basis) {
	for b < Nothing && !r.Flag() {
		b++
	}
	return b
}
