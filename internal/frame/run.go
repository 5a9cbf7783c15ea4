package frame

import (
	"math/bits"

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

// GapBits is the part of what WriteNext would append that grows with the gap.
func (run *Run) GapBits(id NetID) int { return int((id - run.last) >> run.shift) }

// WriteNext starts the update of the run's next id.
func (run *Run) WriteNext(w *wire.Writer, width IDWidth, id NetID) {
	gap, first := id-run.last-1, run.last == 0
	run.last = id
	switch zeros := uint(gap >> run.shift); {
	case first:
		w.Flag(true)
		w.Flag(run.Lagging)
		w.Put(uint64(run.shift), riceShiftBits)
		if run.Aged {
			width.WriteID(w, 0)
		}
		width.WriteID(w, id)
	case zeros < 32:
		w.Put(1|(uint64(gap&(1<<run.shift-1))<<1|1)<<(zeros+1), zeros+run.shift+2)
	default:
		w.Flag(true)
		w.Rice(gap, run.shift)
	}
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

// Write appends a basis.
func (b Basis) Write(w *wire.Writer) { w.Put(1<<b&3, uint(min(b+1, 2))) }

// ReadBasis reads what Write wrote.
func ReadBasis(r *wire.Reader) (b Basis) {
	for b < Nothing && !r.Flag() {
		b++
	}
	return b
}
