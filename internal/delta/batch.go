package delta

import (
	"slices"
	"unsafe"

	"github.com/sightline/sightline/internal/dense"
)

// BatchSize is the most components in a Batch.
const BatchSize = 64

// Batch takes some components of one type from the game's values to their entities' records.
type Batch struct {
	layout      *Layout
	words       []uint64
	stride      int
	misses      []uint64
	differences []difference
}

// A difference is what one kernel finds of one group of one component, for the next.
type difference struct{ residuals, formerSteps lanes } //nolint:unused // as above

// Values are components of one type that lie in a column. The column must have 8 readable bytes past its end.
type Values struct {
	Column unsafe.Pointer
	Size   int
	// Indexes are those of the chosen components, at most BatchSize.
	Indexes []uint32
}

// At returns the nth chosen component.
func (v *Values) At(n int) unsafe.Pointer { return unsafe.Add(v.Column, int(v.Indexes[n])*v.Size) }

func (b *Batch) start(l *Layout, count int) {
	b.layout, b.stride = l, l.fields+groupLanes // a kernel stores whole registers
	b.words = dense.Spare(b.words[:0], count*b.stride+1)
}

// Words returns those of the nth component that was loaded.
func (b *Batch) Words(n int) []uint64 { return b.words[n*b.stride:][:b.layout.fields] }

// Load turns values into words. It calls clamped for each that is out of its range.
func (b *Batch) Load(l *Layout, values *Values, clamped func(n int, err error)) {
	b.start(l, len(values.Indexes))
	for n := range dense.Ones(b.quantize(values)) {
		if err := l.Plan.Load(values.At(n), b.Words(n)); err != nil {
			clamped(n, err)
		}
	}
}

// LoadOne is Load for a value that lies anywhere.
func (b *Batch) LoadOne(l *Layout, value unsafe.Pointer) (clamped error) {
	b.start(l, 1)
	return l.Plan.Load(value, b.Words(0))
}

// LoadWords is LoadOne for a component that is words already.
func (b *Batch) LoadWords(l *Layout, words []uint64) {
	b.start(l, 1)
	copy(b.Words(0), words)
}

// Targets are where a batch goes.
type Targets struct {
	// Cells holds the rows, and has 3 readable words past its end. Starts has where each component's row begins there.
	Cells  []uint64
	Starts []uint32
	Slots  []uint32
	// Place is the component's ordinal among those of each entity.
	Place int
}

// Record stores the loaded words in their rows, and adds the residuals of those that changed to their records.
// A component that changes twice in a tick, or comes too late for its place, makes its record Reshaped.
func (b *Batch) Record(records *Records, to *Targets) {
	if len(to.Slots) > 0 && b.layout.fields > 0 {
		b.record(records, to)
	}
}

func (b *Batch) recordGo(rs *Records, to *Targets) {
	l := b.layout
	for n, slot := range to.Slots {
		row, now := Row(to.Cells[to.Starts[n]:]), b.Words(n)
		words, steps := l.Words(row), l.Steps(row)
		if slices.Equal(now, words) {
			continue
		}
		record, changedAt := rs.BySlot[slot], row.ChangedAt()
		if changedAt+1 != rs.Tick {
			clear(steps)
		}
		b.misses = b.misses[:0]
		for i, word := range now {
			b.misses = append(b.misses, word-words[i]-steps[i])
			words[i], steps[i] = word, word-words[i]
		}
		row.Stamp(rs.Tick)
		if changedAt == rs.Tick || to.Place < record.passed() || to.Place+1 >= Reshaped.passed() {
			rs.Reshape(slot, record != Reshaped)
			continue
		}
		rs.Write(&rs.writer, record)
		WriteComponentHead(&rs.writer, to.Place-record.passed())
		l.Write(&rs.writer, b.misses)
		rs.BySlot[slot] = rs.Take(&rs.writer) | Record(to.Place+1)<<passedShift
		rs.Changed.Add(slot)
	}
}

// Store is Record for a component that has no part in the shared records. It reports whether the row changed.
func (b *Batch) Store(n int, row Row, tick uint64) (changed bool) {
	now, words, steps := b.Words(n), b.layout.Words(row), b.layout.Steps(row)
	if slices.Equal(now, words) {
		return false
	}
	if row.ChangedAt() != tick {
		clear(steps)
	}
	for i, word := range now {
		words[i], steps[i] = word, steps[i]+word-words[i]
	}
	row.Stamp(tick)
	return true
}

func firstBits(count int) uint64 { return 1<<count - 1 }
