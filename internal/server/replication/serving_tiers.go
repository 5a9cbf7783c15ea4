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

func (s *serving) writeTier(ids dense.Bits, period uint32) {
	// These are by an id's bit in steady.
	kinds := [2]updateKind{kindOf(period, false), kindOf(period, true)}
	entries := s.gather(ids, period, kinds)
	if len(entries) == 0 {
		return
	}
	run, glide := s.newRun(len(entries), len(s.r.entries)), s.glideOf(period)
	heads := [2]frame.Head{run.Head(kinds[0].basis(), glide), run.Head(kinds[1].basis(), glide)}
	written := run.WriteAll(s.w, s.r.idWidth(), entries, &heads, &s.scratch.encoder.arena, s.limit)
	run.WriteEnd(s.w)
	for _, left := range entries[written:] {
		s.leaveTier(left.ID, s.tick, period)
	}
	s.noteTier(ids, period)
}

// gather finds the records of some ids. Those that have none leave their tier.
func (s *serving) gather(ids dense.Bits, period uint32, kinds [2]updateKind) []frame.Entry {
	encoder, slots := &s.scratch.encoder, s.r.updates.slots
	all, steady := 0, 0
	for word, waiting := range ids {
		all, steady = all+bits.OnesCount64(waiting), steady+bits.OnesCount64(waiting&s.tiers.steady[word])
	}
	caches := [2][]delta.Record{encoder.cacheFor(kinds[0], all-steady), encoder.cacheFor(kinds[1], steady)}
	s.scratch.entries = dense.Spare(s.scratch.entries[:0], all)
	entries, count := s.scratch.entries, 0
	for word, waiting := range ids {
		for steady := s.tiers.steady[word]; waiting != 0; waiting &= waiting - 1 {
			bit := uint32(bits.TrailingZeros64(waiting))
			id, form := 64*netID(word)+bit, uint32(steady>>(bit%64))&1
			record := dense.At(caches[form], slots[id])
			if record.Empty() {
				record = s.encodeForTier(id, period, kinds[form])
				if record.Empty() {
					continue
				}
			}
			entry := &entries[count]
			entry.Record, entry.ID, entry.Head, count = record, id, form, count+1
		}
	}
	return entries[:count]
}

// encodeForTier returns an empty record for an id that leaves its tier instead.
func (s *serving) encodeForTier(id netID, period uint32, kind updateKind) delta.Record {
	at := s.r.updates.slots[id]
	record := s.scratch.encoder.encoded(at, kind)
	switch record {
	case delta.Unchanged: // it has come to rest
		s.tiers.leave(id, s.tick, period)
		s.release(id, uint32(s.tick))
		s.noteServed(at, period)
	case delta.Reshaped:
		s.leaveTier(id, s.tick, period)
	}
	return record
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
	const everySixteenth = 0x0001000100010001
	asked := bits.RotateLeft64(everySixteenth*(1<<period-1), -int(s.tick%16))
	for word := range ids {
		for bit := range dense.Ones(ids[word] & asked) {
			id := netID(64*word + bit)
			if turn := s.r.turnOf(id, s.r.updates.slots[id], s.scratch); turn.period != period || turn.favoured {
				s.follow(id, s.tiers.leave(id, s.tick, period), turn)
			}
		}
	}
}
