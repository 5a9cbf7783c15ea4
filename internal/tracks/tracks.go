// Package tracks remembers where things were in recent ticks, for the server's rewinding and the client's drawing.
package tracks

import (
	"math"

	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/spatial"
)

// Tracks remember where things were. All moves share one log, so that recording a tick writes memory in order, and
// what rests costs nothing.
type Tracks struct {
	Ticks  uint64 // how long a move is remembered
	Trails []trail
	log    []move // a ring, whose length is a power of two
	logged uint64
}

type trail struct {
	Latest spatial.Point
	newest uint64 // its last move, counting the log's from 1
}

// A move ends where the next one starts.
type move struct {
	from    spatial.Point
	tick    uint64 // at which it ended
	took    uint32 // in ticks; 0 for a jump
	earlier uint32 // how far back in the log the move before it is, or 0
}

// Start forgets whatever had the key before.
func (ts *Tracks) Start(key uint32, at spatial.Point) {
	*dense.Reach(&ts.Trails, key) = trail{Latest: at}
}

func (ts *Tracks) entry(number uint64) *move { return &ts.log[number&uint64(len(ts.log)-1)] }

// Move records a place as of tick, for something that left its last place so many ticks before.
func (ts *Tracks) Move(key uint32, to spatial.Point, tick uint64, took uint32) {
	ts.logged++
	if len(ts.log) == 0 || ts.entry(ts.logged).tick > tick-min(tick, ts.Ticks) {
		ts.grow()
	}
	t, m := &ts.Trails[key], ts.entry(ts.logged)
	m.from, m.tick, m.took, m.earlier = t.Latest, tick, took, 0
	if t.newest != 0 {
		m.earlier = uint32(min(ts.logged-t.newest, math.MaxUint32))
	}
	t.Latest, t.newest = to, ts.logged
}

func (ts *Tracks) grow() {
	old := *ts
	ts.log = make([]move, max(64, 2*len(old.log)))
	for back := range uint64(len(old.log)) {
		*ts.entry(ts.logged - 1 - back) = *old.entry(ts.logged - 1 - back)
	}
}

// At never guesses past either end.
func (ts *Tracks) At(key uint32, tick float64) spatial.Point {
	place, number := ts.Trails[key].Latest, ts.Trails[key].newest
	for number != 0 && ts.logged-number < uint64(len(ts.log)) {
		m := ts.entry(number)
		early := float64(m.tick) - tick
		if early <= 0 {
			break
		}
		if early < float64(m.took) {
			return Between(m.from, place, 1-early/float64(m.took))
		}
		place = m.from
		if m.earlier == 0 {
			break
		}
		number -= uint64(m.earlier)
	}
	return place
}

// Between is the point at a share of the way from one place to another.
func Between(from, to spatial.Point, share float64) spatial.Point {
	// The conversion forbids a fused multiply-add, so that every machine gives the same answer.
	mix := func(a, b float64) float64 { return a + float64((b-a)*share) }
	return spatial.Point{X: mix(from.X, to.X), Y: mix(from.Y, to.Y), Height: mix(from.Height, to.Height)}
}
