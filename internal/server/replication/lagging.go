package replication

import (
	"slices"

	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/snapshot"
	"github.com/sightline/sightline/internal/wire"
)

// lagging holds the entities that a client has as of some earlier tick, each until its turn comes.
type lagging struct {
	lags  []lag // by id
	count int
	// wheel has, by the low bits of a tick, the ids whose turn is then or whole rounds later.
	wheel    [wheelTicks]dense.Bits
	turnedTo uint64
	// due are the ids whose turn has come, and late those that have missed theirs. The late cost more, since a client
	// cannot predict them. So they go round from cursor in the room that the others leave, and delay none of those.
	due, late dense.Bits
	cursor    netID
	// favoured ids are served first.
	favoured dense.Bits
	pace     pace
	pawn     snapshot.Place // as of the last frame
}

const wheelTicks = 16

// A lag has the low bits of ticks.
type lag struct {
	slot slot // 0 if the id does not lag
	// base is the tick as of which the client has the entity. It stays when the id no longer lags.
	base, dueAt uint32
	// interval is how many ticks its last update spanned, if the client can predict from that.
	interval uint8
	// repeats counts the turns for which it keeps that interval, without asking whether it should.
	repeats uint8
	// whole is set if the client's state is not that of base.
	whole bool
}

func (l *lagging) add(id netID, at slot, tick uint64, turn turn, whole bool) {
	*dense.Reach(&l.lags, id) = lag{slot: at, base: uint32(tick - 1), whole: whole}
	l.count++
	if int(id/64) >= len(l.due) {
		l.grow(len(l.lags)/64 + len(l.lags)/256 + 2)
	}
	l.schedule(id, tick, turn.from(tick, id), turn)
}

// grow keeps all the sets side by side in memory.
func (l *lagging) grow(words int) {
	sets := []*dense.Bits{&l.due, &l.late, &l.favoured}
	for i := range l.wheel {
		sets = append(sets, &l.wheel[i])
	}
	room := make(dense.Bits, words*len(sets))
	for _, set := range sets {
		copy(room, *set)
		*set, room = room[:words:words], room[words:]
	}
	l.lags = slices.Grow(l.lags, 64*words-len(l.lags))
}

func (l *lagging) schedule(id netID, tick, dueAt uint64, turn turn) {
	word, bit := id/64, uint64(1)<<(id%64)
	l.lags[id].dueAt = uint32(dueAt)
	l.favoured[word] &^= bit
	if turn.favoured {
		l.favoured[word] |= bit
	}
	switch {
	case turn.period == 1:
		l.late[word] |= bit
	case dueAt == tick:
		l.due[word] |= bit
	default:
		l.wheel[dueAt%wheelTicks][word] |= bit
	}
}

func (l *lagging) remove(id netID) {
	if int(id) < len(l.lags) && l.lags[id].slot != 0 {
		l.wheel[l.lags[id].dueAt%wheelTicks].Remove(id)
		l.due.Remove(id)
		l.late.Remove(id)
		l.lags[id].slot = 0
		l.count--
	}
}

func (l *lagging) servedAfter(id netID, baseline, tick uint64) bool {
	return int(id) < len(l.lags) && l.lags[id].base != 0 && uint64(uint32(tick)-l.lags[id].base) < tick-baseline
}

// advance makes due what waited for a tick, or for those that were skipped before it.
func (l *lagging) advance(tick uint64) {
	for turned := max(l.turnedTo, tick-min(tick, wheelTicks)) + 1; turned <= tick && l.count > 0; turned++ {
		moveAll(l.wheel[turned%wheelTicks], l.due)
	}
	l.turnedTo = tick
}

func moveAll(from, to dense.Bits) {
	for word, ids := range from {
		from[word], to[word] = 0, to[word]|ids
	}
}

// reviewAll has every id asked again when its turn should be.
func (l *lagging) reviewAll() {
	for id := range l.lags {
		l.lags[id].repeats = 0
	}
	for _, ids := range l.wheel {
		moveAll(ids, l.due)
	}
}

// pawnJumped reports a move so long that what is now near should not wait for its turn to be noticed.
func (l *lagging) pawnJumped(r *Receiver, scratch *Scratch) bool {
	const shareOfDistance = 8
	scratch.nearest.findPawn(r)
	was, jump := l.pawn, r.Intervals.nearest()/shareOfDistance
	l.pawn = scratch.nearest.pawn
	return was.Valid != l.pawn.Valid || was.GroundDistanceSquared(l.pawn.Point) > jump*jump
}

// restart doubts the ids whose base is a frame that may be lost.
func (l *lagging) restart(baseline, tick uint64) {
	for id := range l.lags {
		if l.servedAfter(netID(id), baseline, tick) {
			l.lags[id].whole, l.lags[id].repeats = true, 0
		}
	}
}

// write appends runs with the ids whose turn has come, as far as there is room.
func (l *lagging) write(r *Receiver, w *wire.Writer, limit int, load load, scratch *Scratch) {
	if l.count == 0 && l.pace.level == 0 {
		return
	}
	l.advance(r.Snap.Tick)
	if limit == 0 {
		return
	}
	if l.pace.canStop(l.count, load.currentBits, load.share) || r.Intervals != nil && l.pawnJumped(r, scratch) {
		l.reviewAll()
	}
	s := serving{lagging: l, r: r, w: w, scratch: scratch, limit: limit}
	all, dueStart, behind := netID(64*len(l.due)), w.Len(), l.late.Len() > 0
	if behind {
		s.run(l.late, l.favoured, 0, all)
		dueStart, s.served = w.Len(), 0
		s.limit -= max(0, limit-w.Len()) / 4
	}
	s.run(l.due, l.favoured, 0, all)
	s.run(l.due, nil, 0, all)
	load.dueBits, load.served, load.missed = w.Len()-dueStart, s.served, l.due.Len()
	moveAll(l.due, l.late)
	if from := l.cursor; behind || load.missed > 0 {
		s.limit = limit
		l.cursor = s.run(l.late, nil, from, all)
		if l.cursor == 0 {
			l.cursor = s.run(l.late, nil, 0, from)
		}
		load.late = l.late.Len()
	}
	load.ticks = int(min(r.Snap.Tick-r.frames.last, wheelTicks))
	l.pace.adjust(load)
}
