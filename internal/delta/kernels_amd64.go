//go:build !purego

package delta

import (
	"golang.org/x/sys/cpu"

	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/wire"
)

var hasKernels = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2

// quantize returns a bit for each value that it left to the plan.
func (b *Batch) quantize(values *Values) (left uint64) {
	if !hasKernels || len(values.Indexes) == 0 {
		return firstBits(len(values.Indexes))
	}
	for i := range b.layout.groups {
		g := &b.layout.groups[i]
		left |= quantizeAVX2(g, values, &b.words[g.first], b.stride)
	}
	return left
}

//go:noescape
func quantizeAVX2(of *group, values *Values, words *uint64, stride int) (left uint64)

// recording is all that recordAVX2 reads.
type recording struct {
	// Rows are compared a register at a time. The last starts at word lastBlock, and lastLanes masks its padding.
	lastLanes lanes
	lastBlock int

	batch   *Batch
	layout  *Layout
	records *Records
	to      *Targets
	// discarded takes the place of a record that is Reshaped.
	discarded Record //nolint:unused // the kernel writes it
}

func (b *Batch) record(rs *Records, to *Targets) {
	if !hasKernels || to.Place+1 >= Reshaped.passed() {
		b.recordGo(rs, to)
		return
	}
	job := recording{lastBlock: (b.layout.fields - 1) &^ 3, batch: b, layout: b.layout, records: rs, to: to}
	for lane := range b.layout.fields - job.lastBlock {
		job.lastLanes[lane] = firstBits(64)
	}
	rs.reserve(len(to.Slots) * (lengthBytes + rs.longest))
	recordAVX2(&job)
}

//go:noescape
func recordAVX2(job *recording)

func (rs *Records) copy(w *wire.Writer, ids dense.Bits, slots []uint32) {
	if !hasKernels {
		rs.copyGo(w, ids, slots)
		return
	}
	buffer, at := w.Begin(len(slots) + (min(rs.used, len(slots)*rs.longest)+overrun)/8)
	at.Length, at.Tail = copyAVX2(rs, ids, &slots[0], &buffer[0], at.Length, at.Tail)
	w.End(at)
}

//go:noescape
func copyAVX2(rs *Records, ids []uint64, slots *uint32, out *byte, length uint, tail uint64) (newLength uint, newTail uint64)

func findIDs(ids dense.Bits, slots []uint32, among dense.Bits) {
	if !hasKernels {
		findIDsGo(ids, slots, among)
		return
	}
	findIDsAVX2(&among[0], &ids[0], slots)
}

//go:noescape
func findIDsAVX2(among, ids *uint64, slots []uint32)

// store returns a bit for each row that it left to the plan.
func (s *Storer) store() (left uint64) {
	if !hasKernels {
		return firstBits(s.count)
	}
	for i := range s.Layout.groups {
		g := &s.Layout.groups[i]
		if g.source != exactSource {
			left |= storeAVX2(g, s)
			continue
		}
		for field := g.first; field < g.first+g.count; field++ {
			for n := range s.count {
				s.Layout.Plan.Fields[field].Store(s.values[n], s.wordsOf(n)[field])
			}
		}
	}
	return left
}

//go:noescape
func storeAVX2(of *group, s *Storer) (left uint64)
