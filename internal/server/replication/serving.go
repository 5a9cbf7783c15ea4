package replication

import (
	"math/bits"

	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/frame"
	"github.com/sightline/sightline/internal/stream"
	"github.com/sightline/sightline/internal/wire"
)

// reviewTicks is how long a lagging entity may keep its period before that is worked out again.
const reviewTicks = historyTicks

// serving writes the updates of the lagging entities in one frame.
type serving struct {
	*lagging
	r       *Receiver
	w       *wire.Writer
	scratch *Scratch
	limit   int
	served  int
	// oversized is set once an update has been let past the limit.
	oversized bool
}

// run serves the ids of a set from one up to another, and takes them out of it. If only is not nil, it passes over
// those that are not in that too. It returns the id that did not fit, or 0.
func (s *serving) run(set, only dense.Bits, from, to netID) (stoppedAt netID) {
	ids, count := dense.Bits(dense.Spare(s.scratch.changed[:0], len(set))[:len(set)]), 0
	s.scratch.changed = ids
	clear(ids)
	for word := from / 64; 64*word < to; word++ {
		ids[word] = set[word] &^ (1<<(max(from, 64*word)-64*word) - 1) & (1<<(to-64*word) - 1)
		if only != nil {
			ids[word] &= only[word]
		}
		count += bits.OnesCount64(ids[word])
	}
	if count == 0 {
		return 0
	}
	run, width := frame.NewRun(true, count, min(int(to), len(s.lags))-int(from)), s.r.idWidth()
	run.Aged = s.r.Drawing
	for word := 0; word < len(ids) && stoppedAt == 0; word++ {
		for waiting := ids[word]; waiting != 0; waiting &= waiting - 1 {
			id := netID(64*word + bits.TrailingZeros64(waiting))
			set[word] &^= waiting & -waiting
			if !s.repeat(id, &run, width) && !s.serve(id, &run, width) {
				set[word] |= waiting & -waiting
				stoppedAt = id
				break
			}
		}
	}
	run.WriteEnd(s.w)
	return stoppedAt
}

// repeat is serve for the most common case: an id that keeps its interval, and whose update another receiver has had
// already. It reports false, and changes nothing, for any other.
func (s *serving) repeat(id netID, run *frame.Run, width frame.IDWidth) bool {
	const headBits = 96 // more than those of a run and of an update
	lag, encoder, tick := &s.lags[id], &s.scratch.encoder, s.r.Snap.Tick
	if lag.repeats == 0 || lag.dueAt != uint32(tick) || s.scratch.Tally != nil {
		return false
	}
	kept := encoder.lookUp(tick, lag.slot, kindOf(uint32(lag.interval), true))
	if kept == nil || kept.record.Empty() || s.w.Len()+headBits+encoder.arena.Len(kept.record)+run.GapBits(id) > s.limit {
		return false
	}
	run.WriteNext(s.w, width, id)
	s.writeBasis(id, kept.basis)
	s.noteServed(id)
	encoder.write(s.w, kept.record)
	s.served++
	lag.base, lag.dueAt, lag.repeats = uint32(tick), uint32(tick)+uint32(lag.interval), lag.repeats-1
	s.wheel[lag.dueAt%wheelTicks][id/64] |= 1 << (id % 64)
	return true
}

// serve reports false, and changes nothing, if the update does not fit.
func (s *serving) serve(id netID, run *frame.Run, width frame.IDWidth) bool {
	r, lag, tick := s.r, &s.lags[id], s.r.Snap.Tick
	turn := r.turnOf(id, lag.slot, s.scratch)
	if int32(lag.dueAt-uint32(tick)) > 0 && turn.from(tick, id) != tick { // it was only asked, and must go on waiting
		s.schedule(id, tick, turn.from(tick, id), turn)
		return true
	}
	age := uint32(tick) - lag.base
	update := s.scratch.encoder.catchUp(r.System, lag.slot, age, uint32(lag.interval) == age, lag.whole)
	if update.basis != frame.Nothing && update.record.Empty() {
		turn.period = 1 // it has come to rest
	} else if !s.write(id, update, run, width) {
		return false
	}
	s.noteServed(id)
	lag.base, lag.whole, lag.interval, lag.repeats = uint32(tick), false, 0, 0
	if update.basis != frame.Nothing {
		lag.interval = uint8(age)
	}
	if turn.period > 1 {
		next := turn.from(tick+1, id)
		s.schedule(id, tick, next, turn)
		if uint32(lag.interval) == turn.period && next-tick == uint64(turn.period) && !turn.favoured {
			lag.repeats = reviewTicks/lag.interval - 1
		}
	} else {
		r.updates.current[id], lag.slot = lag.slot, 0
		s.count--
	}
	return true
}

func (s *serving) write(id netID, update update, run *frame.Run, width frame.IDWidth) bool {
	w, start, before := s.w, s.w.Len(), *run
	run.WriteNext(w, width, id)
	s.writeBasis(id, update.basis)
	if update.basis == frame.Nothing {
		s.r.writeState(w, &s.r.entries[id], s.scratch)
	} else {
		s.scratch.encoder.write(w, update.record)
	}
	if w.Len() >= s.limit {
		if s.oversized || start > 8*stream.MaxBytes || !s.mayPassLimit(w.Len()-start) {
			w.Rewind(start)
			*run = before
			return false
		}
		s.oversized = true
	}
	s.served++
	s.scratch.Tally.addCatchUp(s.r.System, s.lags[id].slot, update, &s.scratch.encoder)
	return true
}

// mayPassLimit lets through an update that would otherwise wait for ever: one that needs most of a frame, or the first
// of a frame that is too small for any.
func (s *serving) mayPassLimit(bits int) bool {
	return bits > s.limit/2 || s.served == 0 && isOversized(bits, s.limit)
}

// ageOf is how many ticks the client takes an id's update in this frame to span.
func (s *serving) ageOf(id netID) uint8 {
	if !s.r.Drawing {
		return 1
	}
	return uint8(min(max(uint32(s.r.Snap.Tick)-s.lags[id].base, 1), frame.MaxGlide))
}

func (s *serving) writeBasis(id netID, basis frame.Basis) {
	basis.Write(s.w)
	if s.r.Drawing && basis != frame.Steady {
		frame.WriteAge(s.w, s.ageOf(id))
	}
}

func (s *serving) noteServed(id netID) {
	if s.r.delivery != nil {
		lag, tick := &s.lags[id], s.r.Snap.Tick
		s.r.delivery.add(delay{from: tick - uint64(uint32(tick)-lag.base), until: tick, slot: lag.slot, age: s.ageOf(id)})
	}
}
