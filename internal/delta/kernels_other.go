//go:build !amd64 || purego

package delta

import (
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/wire"
)

func (b *Batch) quantize(values *Values) (left uint64) { return firstBits(len(values.Indexes)) }

func (b *Batch) record(rs *Records, to *Targets) { b.recordGo(rs, to) }

func (rs *Records) copy(w *wire.Writer, ids dense.Bits, slots []uint32) { rs.copyGo(w, ids, slots) }

func findIDs(ids dense.Bits, slots []uint32, among dense.Bits) { findIDsGo(ids, slots, among) }

func (s *Stores) store(g *group, words []uint64) (left uint64) { return s.storeGo(g, words) }
