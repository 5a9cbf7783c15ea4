package replication

import (
	"slices"

	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/snapshot"
)

// lagging holds the entities that a client has as of some earlier tick, each until its turn comes. Most are in a tier.
// The others are scheduled one by one: they wait in the wheel, and are then due, or late.
type lagging struct {
	count int
	pace  pace

	ids  dense.Bits
	lags []lag // by id
	// wheel has, by the low bits of a tick, the ids whose turn is then or whole rounds later.
	wheel    ring
	turnedTo uint64
	// due are the ids whose turn has come, and late those that have missed theirs. The late cost more, since a client
	// cannot predict them. So they go round from cursor in the room that the others leave, and delay none of those.
	due, late dense.Bits
	cursor    netID
	// favoured ids are served first.
	favoured dense.Bits
	tiers    tiers
	pawn     snapshot.Place // as of the last frame
}

const wheelTicks = 16

// A lag has the low bits of ticks. With a fifth field, the compiler would not keep it in registers.
type lag struct {
	// base is the tick as of which the client has the entity, or had it on entering its tier. It stays when the id no longer lags.
	base, dueAt uint32
	// interval is how many ticks its last update spanned, if the client can predict from that. In a tier it is the period.
	interval uint8
	state    lagState
}

type lagState uint8

const (
	waitsAlone lagState = iota
	// waitsWhole is for an id that the client may not have as of base.
	waitsWhole
	waitsInTier
)

func (l *lagging) has(id netID) bool { return l.count > 0 && l.ids.Has(id) }

// baseOf returns the low bits of the tick as of which the client has an id that lags.
func (l *lagging) baseOf(id netID) uint32 {
	lag := &l.lags[id]
	if lag.state == waitsInTier {
		return uint32(l.tiers.lastTurn(lag))
	}
	return lag.base
}

// add takes an id that starts to lag. await or schedule must follow.
func (l *lagging) add(id netID) {
	if int(id/64) >= len(l.ids) {
		l.grow(int(id/64 + id/256 + 2))
	}
	l.ids[id/64] |= 1 << (id % 64)
	l.count++
}

// grow keeps the sets that each frame reads side by side in memory.
func (l *lagging) grow(words int) {
	sets := [...]*dense.Bits{&l.ids, &l.due, &l.late, &l.favoured, &l.tiers.steady}
	room := make(dense.Bits, words*len(sets))
	for _, set := range sets {
		copy(room, *set)
		*set, room = room[:words:words], room[words:]
	}
	l.wheel.resize(wheelTicks, words)
	for i := range l.tiers.all {
		l.tiers.all[i].resize(l.tiers.all[i].period, words)
	}
	l.lags = slices.Grow(l.lags, 64*words-len(l.lags))[:64*words]
}

// schedule has an id wait by itself, for its first turn from a tick on.
func (l *lagging) schedule(id netID, lag lag, tick, from uint64, turn turn) {
	word, bit, dueAt := id/64, uint64(1)<<(id%64), turn.from(from, id)
	lag.dueAt = uint32(dueAt)
	l.lags[id] = lag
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
		l.wheel.at(dueAt)[word] |= bit
	}
}

// await has an id that the client has as of base wait for its next turn: in a tier, if one takes it. Like leaveTier it only
// writes the id's lag, since in a crowd a read would wait for memory.
func (l *lagging) await(id netID, lag lag, tick, base uint64, turn turn) {
	if l.tiers.servedTo == base && lag.state != waitsWhole && l.tiers.enter(id, base, turn, uint32(lag.interval) == turn.period) {
		lag.interval, lag.state = uint8(turn.period), waitsInTier
		l.lags[id] = lag
	} else {
		l.schedule(id, lag, tick, base+1, turn)
	}
}

// leaveTier makes an id due, for a turn that its tier cannot serve.
func (l *lagging) leaveTier(id netID, turn uint64, period uint32) {
	l.lags[id] = l.tiers.leave(id, turn-uint64(period), period)
	l.due[id/64] |= 1 << (id % 64)
}

// release ends the lag of an id that waits nowhere, and that the client has as of base.
func (l *lagging) release(id netID, base uint32) {
	l.lags[id] = lag{base: base}
	l.ids.Remove(id)
	l.count--
}

// missTurns takes out of the tiers the ids that had a turn up to a tick, and no frame for it.
func (l *lagging) missTurns(through uint64) {
	for i := 0; l.count > 0 && l.tiers.servedTo < through && i < len(l.tiers.all); i++ {
		t := &l.tiers.all[i]
		for tick := l.tiers.servedTo + 1; tick <= through && t.count > 0; tick++ {
			for id := range t.at(tick).All() {
				l.leaveTier(id, tick, t.period)
			}
		}
	}
	l.tiers.servedTo = through
}

// emptyTiers makes all their ids due.
func (l *lagging) emptyTiers() {
	servedTo := l.tiers.servedTo
	l.missTurns(servedTo + historyTicks)
	l.tiers.servedTo = servedTo
}

// withdraw has an id wait nowhere, and returns its lag.
func (l *lagging) withdraw(id netID) lag {
	lag := l.lags[id]
	if lag.state == waitsInTier {
		return l.tiers.leave(id, l.tiers.lastTurn(&lag), uint32(lag.interval))
	}
	l.wheel.at(uint64(lag.dueAt)).Remove(id)
	l.due.Remove(id)
	l.late.Remove(id)
	return lag
}

func (l *lagging) remove(id netID) {
	if l.has(id) {
		l.release(id, l.withdraw(id).base)
	}
}

// hasten has an id served first.
func (l *lagging) hasten(id netID, tick uint64) {
	l.schedule(id, l.withdraw(id), tick, tick, turn{1, true})
}

// servedAfter is for an id that is in no tier.
func (l *lagging) servedAfter(id netID, baseline, tick uint64) bool {
	return int(id) < len(l.lags) && l.lags[id].base != 0 && uint64(uint32(tick)-l.lags[id].base) < tick-baseline
}

func (l *lagging) overdue() int {
	if l.count == 0 {
		return 0
	}
	return l.due.Len() + l.late.Len()
}

// isShort reports whether an entity lags for lack of room.
func (l *lagging) isShort() bool { return l.count > 0 && (l.pace.level > 0 || l.overdue() > 0) }

// advance makes due what waited for a tick, or for those that were skipped before it.
func (l *lagging) advance(tick uint64) {
	if l.count == 0 {
		return
	}
	for turned := max(l.turnedTo, tick-min(tick, wheelTicks)) + 1; turned <= tick; turned++ {
		moveAll(l.wheel.at(turned), l.due)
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
	l.emptyTiers()
	for tick := uint64(0); tick < wheelTicks && l.count > 0; tick++ {
		moveAll(l.wheel.at(tick), l.due)
	}
}

// restart doubts the ids whose base is a frame that may be lost.
func (l *lagging) restart(baseline, tick uint64) {
	l.emptyTiers()
	for id := range l.ids.All() {
		if l.servedAfter(id, baseline, tick) {
			l.lags[id].state = waitsWhole
		}
	}
}
