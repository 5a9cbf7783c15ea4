package replication

import (
	"math/bits"

	"github.com/sightline/sightline/internal/delta"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/frame"
)

// serveTiers appends a run for each tier. What a tier cannot serve becomes due.
func (s *serving) serveTiers() {
	for i := range s.tiers.all {
		if t := &s.tiers.all[i]; t.count > 0 {
			s.writeTier(t.at(s.tick), t.period)
		}
	}
	s.tiers.servedTo = s.tick
	for i := range s.tiers.all {
		if t := &s.tiers.all[i]; t.count > 0 {
			s.reviewTier(t.at(s.tick), t.period)
		}
	}
}

func (s *serving) writeTier(set dense.Bits, period uint32) {
	ids := set.AppendTo(s.scratch.ids[:0])
	s.scratch.ids = ids
	steady := 0
	for word, waiting := range set {
		steady += bits.OnesCount64(waiting & s.tiers.steady[word])
	}
	if len(ids) == 0 {
		return
	}
	run, tails := s.newRun(len(ids), len(s.r.entries)), frame.Tails{Slots: s.r.updates.slots, Forms: s.tiers.steady}
	for form, count := range [2]int{len(ids) - steady, steady} {
		kind := kindOf(period, form == 1)
		tails.Heads[form], tails.BySlot[form] = run.Head(kind.basis(), s.glideOf(period)), s.scratch.encoder.tailsFor(kind, count)
	}
	for len(ids) > 0 && s.serveInTier(ids[0], period, &run) {
		ids = ids[1:]
		if s.r.crowded {
			ids = ids[run.WriteTails(s.w, ids, &tails, s.limit):]
		}
	}
	run.WriteEnd(s.w)
	for _, left := range ids {
		s.leaveTier(left, s.tick, period)
	}
	s.noteTier(set, period)
}

// serveInTier reports false, and changes nothing, if the update does not fit. An id that has no record leaves its tier.
func (s *serving) serveInTier(id netID, period uint32, run *frame.Run) bool {
	at, kind := s.r.updates.slots[id], kindOf(period, s.tiers.steady.Has(id))
	switch record := s.scratch.encoder.encoded(at, kind); record {
	case delta.Unchanged: // it has come to rest
		s.tiers.leave(id, s.tick, period)
		s.release(id, uint32(s.tick))
		s.noteServed(at, period)
	case delta.Reshaped:
		s.leaveTier(id, s.tick, period)
	default:
		start, before := s.w.Len(), *run
		run.WriteNextWith(s.w, s.r.idWidth(), id, run.Head(kind.basis(), s.glideOf(period)))
		s.scratch.encoder.arena.WriteTail(s.w, record)
		if s.w.Len() >= s.limit {
			s.w.Rewind(start)
			*run = before
			return false
		}
	}
	return true
}

// noteTier takes the ids that a tier has served.
func (s *serving) noteTier(ids dense.Bits, period uint32) {
	if encoder := &s.scratch.encoder; s.r.Delivery != nil || s.scratch.Tally != nil {
		for id := range ids.All() {
			at := s.r.updates.slots[id]
			s.noteServed(at, period)
			if s.scratch.Tally != nil {
				s.scratch.Tally.addCatchUp(at, encoder.catchUp(at, period, s.tiers.steady.Has(id), false), encoder)
			}
		}
	}
	for word, served := range ids {
		s.tiers.steady[word] |= served
		s.served += bits.OnesCount64(served)
	}
}

// reviewTier asks whether the ids that were just served should keep their period. It asks each once in 16 ticks.
func (s *serving) reviewTier(ids dense.Bits, period uint32) {
	const reviewTicks = 16
	turns := max(reviewTicks/period, 1)
	for word := uint32(s.tick / uint64(period) % uint64(turns)); int(word) < len(ids); word += turns {
		for bit := range dense.Ones(ids[word]) {
			id := 64*word + netID(bit)
			if turn := s.r.turnOfOther(id, s.scratch); turn.period != period || turn.favoured {
				s.follow(id, s.tiers.leave(id, s.tick, period), turn)
			}
		}
	}
}
