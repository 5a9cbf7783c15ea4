package spatial

import "github.com/sightline/sightline/internal/shadow"

// Cone limits sight to some directions on the ground. The zero value sees all round.
type Cone struct {
	// Facing is in radians, from the X axis towards the Y axis.
	Facing float64
	// Angle is the full opening in radians. 0 means all round, as does a full turn or more.
	// With a negative or NaN angle, or a facing that is not finite, the cone contains nothing.
	Angle float64
}

// Contains reports whether target is inside the cone of an eye. The edges count, and so does the eye's own place.
func (c Cone) Contains(eye, target Point) bool {
	return shadow.Cone(c).Wedge().Contains(shadow.Point(eye), shadow.Point(target))
}
