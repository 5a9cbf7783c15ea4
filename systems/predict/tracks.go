package predict

import (
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/spatial"
)

// tracks remember where things were. Only what has moved has a trail.
type tracks struct {
	length int // of a trail
	latest []spatial.Point
	trails []trail
	spare  [][]sample
}

type sample struct {
	tick uint64
	at   spatial.Point
	// jump says that it got here from the sample before without passing between.
	jump bool
}

// A trail is a ring.
type trail struct {
	samples []sample
	added   int
}

func (t *trail) add(s sample) {
	t.samples[t.added%len(t.samples)] = s
	t.added++
}

func (t *trail) back(steps int) *sample { return &t.samples[(t.added-1-steps)%len(t.samples)] }

// start forgets whatever had the key before.
func (ts *tracks) start(key uint32, at spatial.Point) {
	*dense.Reach(&ts.latest, key) = at
	if t := dense.Reach(&ts.trails, key); t.samples != nil {
		ts.spare, *t = append(ts.spare, t.samples), trail{}
	}
}

// move records a place as of tick, for something that was still in its last place as of before.
func (ts *tracks) move(key uint32, before, tick uint64, to spatial.Point, jump bool) {
	t := &ts.trails[key]
	if t.samples == nil && len(ts.spare) > 0 {
		t.samples = dense.Pop(&ts.spare)
	} else if t.samples == nil {
		t.samples = make([]sample, ts.length)
	}
	if t.added == 0 || t.back(0).tick < before {
		t.add(sample{tick: before, at: ts.latest[key]})
	}
	t.add(sample{tick, to, jump})
	ts.latest[key] = to
}

// at never guesses past either end.
func (ts *tracks) at(key uint32, tick float64) spatial.Point {
	t := &ts.trails[key]
	later := sample{at: ts.latest[key], jump: true}
	for steps := range min(t.added, len(t.samples)) {
		earlier := *t.back(steps)
		if float64(earlier.tick) <= tick {
			if later.jump {
				return earlier.at
			}
			return between(earlier.at, later.at, (tick-float64(earlier.tick))/float64(later.tick-earlier.tick))
		}
		later = earlier
	}
	return later.at
}

func between(from, to spatial.Point, share float64) spatial.Point {
	mix := func(a, b float64) float64 { return a + float64((b-a)*share) }
	return spatial.Point{X: mix(from.X, to.X), Y: mix(from.Y, to.Y), Height: mix(from.Height, to.Height)}
}
