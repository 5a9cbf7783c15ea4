package bench

import (
	"cmp"
	"math"
	"slices"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/bench/workload"
)

// state is all that a client may know of one entity, in either form.
type state struct {
	at, velocity [3]float64 // the two axes along the ground, and then the height
	rotation     [4]float64
	exact        exactState
}

type exactState struct {
	kind, health, gait         uint8
	ammo                       uint16
	hasAmmo, hasGait, hasSpeed bool
}

// tolerance is how far a client's state may be from the server's.
type tolerance struct{ metres, metresPerSecond, degrees float64 }

// toleranceOf allows the 3d form half a step, and the rounding of a float32.
func toleranceOf(w workload.Workload) tolerance {
	if w.Layout == nil {
		return tolerance{}
	}
	return tolerance{0.005 + float64(w.Side)/(1<<24), 0.025 + 1e-6, 0.3}
}

func axes(v workload.Vec3) [3]float64 { return [3]float64{float64(v.X), float64(v.Z), float64(v.Y)} }

func stateOf(side sightline.Side, e sightline.Entity) (s state) {
	if at := sightline.Get[sightline.Position](side, e); at != nil {
		s.at = [3]float64{at.X, at.Y, at.Z}
	}
	if t := sightline.Get[workload.Transform](side, e); t != nil {
		s.at, s.rotation = axes(t.Pos), [4]float64{float64(t.Rot.X), float64(t.Rot.Y), float64(t.Rot.Z), float64(t.Rot.W)}
	}
	if motion := sightline.Get[workload.Motion](side, e); motion != nil {
		s.velocity, s.exact.hasSpeed = axes(motion.Velocity), true
	}
	if gait := sightline.Get[workload.Gait](side, e); gait != nil {
		s.exact.gait, s.exact.hasGait = gait.ID, true
	}
	if ammo := sightline.Get[workload.Ammo](side, e); ammo != nil {
		s.exact.ammo, s.exact.hasAmmo = ammo.Rounds, true
	}
	s.exact.kind, s.exact.health = sightline.Get[workload.Kind](side, e).ID, sightline.Get[workload.Health](side, e).Points
	return s
}

// degreesBetween is the angle of the turn from one rotation to the other.
func degreesBetween(p, q [4]float64) float64 {
	if p == q {
		return 0
	}
	var pq, pp, qq float64
	for i := range p {
		pq, pp, qq = pq+p[i]*q[i], pp+p[i]*p[i], qq+q[i]*q[i]
	}
	return 2 * math.Acos(min(1, math.Abs(pq)/math.Sqrt(pp*qq))) * 180 / math.Pi
}

func (limit tolerance) allows(truth, held state) bool {
	within := func(a, b [3]float64, most float64) bool {
		return max(math.Abs(a[0]-b[0]), math.Abs(a[1]-b[1]), math.Abs(a[2]-b[2])) <= most
	}
	return truth.exact == held.exact && within(truth.at, held.at, limit.metres) &&
		within(truth.velocity, held.velocity, limit.metresPerSecond) && degreesBetween(truth.rotation, held.rotation) <= limit.degrees
}

// unmatched pairs off the states that are within the tolerance of each other, and returns the rest of each list.
func (limit tolerance) unmatched(truth, held []state) (missing, wrong []state) {
	byFirstAxis := func(a, b state) int { return cmp.Compare(a.at[0], b.at[0]) }
	missing = slices.SortedFunc(slices.Values(truth), byFirstAxis)
	slices.SortFunc(held, byFirstAxis)
	for _, h := range held {
		i := slices.IndexFunc(missing, func(s state) bool { return limit.allows(s, h) })
		if i < 0 {
			wrong = append(wrong, h)
			continue
		}
		missing[i] = missing[0]
		missing = missing[1:]
	}
	return missing, wrong
}
