//go:build !purego

package delta

import (
	"math"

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

// recording is all that differAVX2 and recordAVX2 read.
type recording struct {
	batch      *Batch
	records    *Records
	to         *Targets
	tickBefore uint64
	// A record that equals fresh starts with this head. None does if the head would be long.
	fresh                  Record
	freshHead, freshLength uint64
	// changed is not zero for each component that has.
	changed [BatchSize]byte //nolint:unused // the kernels use it
	// discarded takes the place of a record that is Reshaped.
	discarded Record //nolint:unused // the kernel writes it
}

// mostPassedAtOnce is the most components that a head passes over within one put.
const mostPassedAtOnce = 12

// record takes two passes, each with few branches: one finds the residuals of a group, and one packs them.
func (b *Batch) record(rs *Records, to *Targets) {
	if !hasKernels || to.Place+1 >= Reshaped.passed() {
		b.recordGo(rs, to)
		return
	}
	job := recording{batch: b, records: rs, to: to, tickBefore: rs.Tick - 1, freshHead: 1 | 2<<to.Place, freshLength: uint64(to.Place) + 2}
	if to.Place > mostPassedAtOnce {
		job.fresh = math.MaxUint64
	}
	groups := b.layout.groups
	b.differences = dense.Spare(b.differences[:0], len(to.Slots)*len(groups))
	for i := range groups {
		differAVX2(&job, &groups[i], &b.words[groups[i].first], &b.differences[i])
	}
	rs.reserve(len(to.Slots) * (lengthBytes + rs.longest))
	recordAVX2(&job, &b.differences[0])
}

//go:noescape
func differAVX2(job *recording, of *group, words *uint64, out *difference)

//go:noescape
func recordAVX2(job *recording, differences *difference)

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

func (s *Stores) store(g *group, words []uint64) (left uint64) {
	if !hasKernels {
		return s.storeGo(g, words)
	}
	return storeAVX2(g, s, &words[0])
}

//go:noescape
func storeAVX2(of *group, s *Stores, words *uint64) (left uint64)
