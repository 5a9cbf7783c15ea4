package replication

import (
	"math/bits"

	"github.com/sightline/sightline/internal/cache"
	"github.com/sightline/sightline/internal/delta"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/frame"
	"github.com/sightline/sightline/internal/stream"
	"github.com/sightline/sightline/internal/wire"
)

// serving writes the updates of the lagging entities in one frame.
type serving struct {
	*lagging
	r       *Receiver
	w       *wire.Writer
	scratch *Scratch
	tick    uint64
	limit   int
	served  int
	// oversized is set once an update has been let past the limit.
	oversized bool
}

// serveAll appends runs with the ids whose turn has come, as far as there is room.
func (s *serving) serveAll(load *load) {
	s.advance(s.tick)
	if s.limit == 0 {
		s.missTurns(s.tick)
		return
	}
	if s.pace.canStop(s.count, load.currentBits, load.share) || s.r.Intervals != nil && s.pawnJumped() {
		s.reviewAll()
	}
	w, limit := s.w, s.limit
	all, dueStart, late := netID(64*len(s.due)), w.Len(), s.late.Len()
	if late > 0 {
		s.run(s.late, s.favoured, 0, all)
		dueStart, s.served = w.Len(), 0
		s.limit -= s.pace.roomForLate(late, max(0, limit-w.Len()))
	}
	s.run(s.due, s.favoured, 0, all)
	s.serveTiers()
	s.run(s.due, nil, 0, all)
	load.dueBits, load.served, load.missed = w.Len()-dueStart, s.served, s.due.Len()
	moveAll(s.due, s.late)
	if from := s.cursor; late > 0 || load.missed > 0 {
		s.limit = limit
		s.cursor = s.run(s.late, nil, from, all)
		if s.cursor == 0 {
			s.cursor = s.run(s.late, nil, 0, from)
		}
		load.late = s.late.Len()
	}
	load.ticks = int(min(s.tick-s.r.frames.last, wheelTicks))
	s.pace.adjust(load)
}

// pawnJumped reports a move so long that what is now near should not wait for its turn to be noticed.
func (s *serving) pawnJumped() bool {
	const shareOfDistance = 8
	s.scratch.nearest.findPawn(s.r)
	was, jump := s.pawn, s.r.Intervals.nearest()/shareOfDistance
	s.pawn = s.scratch.nearest.pawn
	return was.Valid != s.pawn.Valid || was.GroundDistanceSquared(s.pawn.Point) > jump*jump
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
	for id := range ids.All() {
		cache.Fetch(&s.lags[id])
	}
	run := s.newRun(count, min(int(to), len(s.r.entries))-int(from))
	for id := range ids.All() {
		set.Remove(id)
		if !s.serve(id, &run) {
			set.Add(id)
			stoppedAt = id
			break
		}
	}
	run.WriteEnd(s.w)
	return stoppedAt
}

func (s *serving) newRun(count, span int) frame.Run {
	run := frame.NewRun(true, count, span)
	run.Aged = s.r.Drawing
	return run
}

// serve reports false, and changes nothing, if the update does not fit.
func (s *serving) serve(id netID, run *frame.Run) bool {
	at, lag := s.r.updates.slots[id], s.lags[id]
	turn := s.r.turnOf(id, s.scratch)
	if int32(lag.dueAt-uint32(s.tick)) > 0 && turn.from(s.tick, id) != s.tick { // it was only asked, and must go on waiting
		s.schedule(id, lag, s.tick, s.tick, turn)
		return true
	}
	age := uint32(s.tick) - lag.base
	update := s.scratch.encoder.catchUp(at, age, uint32(lag.interval) == age, lag.state == waitsWhole)
	if update.record == delta.Unchanged {
		turn.period = 1 // it has come to rest
	} else if !s.write(id, age, update, run) {
		return false
	}
	s.noteServed(at, age)
	lag.base, lag.state, lag.interval = uint32(s.tick), waitsAlone, 0
	if update.basis != frame.Nothing {
		lag.interval = uint8(age)
	}
	s.follow(id, lag, turn)
	return true
}

// follow has an id that was just served wait for its next turn, or be current.
func (s *serving) follow(id netID, lag lag, turn turn) {
	if turn.period == 1 {
		s.release(id, lag.base)
	} else {
		s.await(id, lag, s.tick, s.tick, turn)
	}
}

func (s *serving) write(id netID, age uint32, update update, run *frame.Run) bool {
	w, start, before := s.w, s.w.Len(), *run
	run.WriteNextWith(w, s.r.idWidth(), id, run.Head(update.basis, s.glideOf(age)))
	if update.basis == frame.Nothing {
		s.scratch.filling.writeState(&s.r.entries[id])
	} else {
		s.scratch.encoder.arena.WriteTail(w, update.record)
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
	s.scratch.Tally.addCatchUp(s.r.updates.slots[id], update, &s.scratch.encoder)
	return true
}

// mayPassLimit lets through an update that would otherwise wait for ever: one that needs most of a frame, or the first
// of a frame that is too small for any.
func (s *serving) mayPassLimit(bits int) bool {
	return bits > s.limit/2 || s.served == 0 && isOversized(bits, s.limit)
}

// glideOf is how many ticks the client takes an update of some age to span.
func (s *serving) glideOf(age uint32) uint8 {
	if !s.r.Drawing {
		return 1
	}
	return uint8(min(max(age, 1), frame.MaxGlide))
}

func (s *serving) noteServed(at slot, age uint32) {
	if s.r.Delivery != nil {
		s.r.Delivery.add(delay{from: s.tick - uint64(age), until: s.tick, slot: at, age: s.glideOf(age)})
	}
}
