package replication

import (
	"slices"

	"github.com/sightline/sightline/internal/dense"
)

// A ring has a set of ids for each tick of a period.
type ring struct {
	period, words uint32
	sets          dense.Bits
}

func (r *ring) phaseOf(tick uint64) uint32 { return uint32(tick % uint64(r.period)) }

func (r *ring) at(tick uint64) dense.Bits { return r.sets[r.phaseOf(tick)*r.words:][:r.words] }

func (r *ring) resize(period uint32, words int) {
	grown := ring{period, uint32(words), make(dense.Bits, int(period)*words)}
	for tick := range uint64(r.period) {
		copy(grown.at(tick), r.at(tick))
	}
	*r = grown
}

// tiers hold the lagging ids that are updated at a fixed period, of up to historyTicks. Such an id stays in one set of
// its tier's ring, so serving it writes nothing of its own, and all receivers need only two kinds of update for a period.
type tiers struct {
	// all has the longest period first, so that a full frame leaves out the ids that have waited least.
	all []tier
	// servedTo is the last tick dealt with. An id is served at each of its turns, or leaves its tier.
	servedTo uint64
	// steady are the ids whose last update spanned their tier's period.
	steady dense.Bits
}

type tier struct {
	ring
	count uint32
	loads [historyTicks]uint32 // the size of each set
}

func (ts *tiers) of(period uint32) *tier {
	place := 0
	for ; place < len(ts.all) && ts.all[place].period >= period; place++ {
		if ts.all[place].period == period {
			return &ts.all[place]
		}
	}
	ts.all = slices.Insert(ts.all, place, tier{})
	ts.all[place].resize(period, len(ts.steady))
	return &ts.all[place]
}

// lastTurn is the tick as of which the client has an id of a tier.
func (ts *tiers) lastTurn(lag *lag) uint64 {
	return ts.servedTo - uint64((uint32(ts.servedTo)-lag.base)%uint32(lag.interval))
}

// enter takes an id that the client has as of base, the last tick dealt with. It refuses a turn that has no tier, and
// one that would put too many turns on one tick. A turn by the id itself is never too many, since ids spread evenly.
func (ts *tiers) enter(id netID, base uint64, turn turn, steady bool) (entered bool) {
	if turn.period == 1 || turn.period > historyTicks || turn.favoured {
		return false
	}
	t := ts.of(turn.period)
	load := &t.loads[t.phaseOf(base)]
	if *load*t.period > t.count+t.count/16 && turn.from(base, id) != base {
		return false
	}
	t.at(base)[id/64] |= 1 << (id % 64)
	ts.servedTo, t.count, *load = base, t.count+1, *load+1
	if steady {
		ts.steady[id/64] |= 1 << (id % 64)
	}
	return true
}

// leave takes out an id whose last turn was at base. It returns the lag that the tier stood for.
func (ts *tiers) leave(id netID, base uint64, period uint32) lag {
	t, left := ts.of(period), lag{base: uint32(base), dueAt: uint32(base) + period}
	t.at(base).Remove(id)
	t.count--
	t.loads[t.phaseOf(base)]--
	if ts.steady.Has(id) {
		left.interval = uint8(period)
		ts.steady.Remove(id)
	}
	return left
}
