package shadow

import "math"

// Cone is spatial.Cone.
type Cone struct{ Facing, Angle float64 }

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

// Contains reports whether target is inside the wedge of an eye.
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
