package spatial

import "math"

// Cone limits sight to some directions on the ground. The zero value sees all round.
type Cone struct {
	// Facing is in radians, from the X axis towards the Y axis.
	Facing float64
	// Angle is the full opening in radians. 0 means all round, as does a full turn or more.
	// With a negative or NaN angle, or a facing that is not finite, the cone contains nothing.
	Angle float64
}

// Contains reports whether target is inside the cone of an eye. The edges count, and so does the eye's own place.
// To test many targets, call Wedge once.
func (c Cone) Contains(eye, target Point) bool { return c.Wedge().Contains(eye, target) }

// Wedge is a Cone with its sines and cosines worked out, to the same bits on every machine.
// The zero value sees all round.
type Wedge struct {
	facing, half vec
	limited      bool
}

// Wedge prepares the cone for many tests.
func (c Cone) Wedge() Wedge {
	switch {
	case c.Angle == 0 || c.Angle >= 2*math.Pi:
		return Wedge{}
	case c.Angle > 0 && c.Facing-c.Facing == 0:
		return Wedge{heading(math.Mod(c.Facing, 2*math.Pi)), heading(c.Angle / 2), true}
	}
	return Wedge{half: vec{math.NaN(), math.NaN()}, limited: true}
}

// Contains is Cone.Contains.
func (w Wedge) Contains(eye, target Point) bool { return w.holds(ground(target).minus(ground(eye))) }

// edgeTolerance, in radians, keeps a target on the edge inside although no float64 is exactly its angle.
const edgeTolerance = 1e-12

func (w Wedge) holds(direction vec) bool {
	if !w.limited {
		return true
	}
	v := direction.relativeTo(w.facing)
	v.y = math.Abs(v.y)
	return v.cross(w.half) >= -edgeTolerance*(math.Abs(v.x)+v.y)
}

func (w Wedge) edges() (right, left vec) {
	return w.facing.relativeTo(w.half), w.facing.rotated(w.half)
}
