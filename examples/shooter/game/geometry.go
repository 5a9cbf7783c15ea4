package game

import (
	"math"

	"github.com/sightline/sightline/spatial"
)

// Place leaves out the facing.
func (t *Transform) Place() spatial.Point { return spatial.Point{X: float64(t.X), Y: float64(t.Y)} }

func (t *Transform) moveTo(p spatial.Point) { t.X, t.Y = float32(p.X), float32(p.Y) }

// Distance is measured on the ground.
func Distance(a, b spatial.Point) float64 { return math.Hypot(b.X-a.X, b.Y-a.Y) }

// Bearing is the angle at which to lies, seen from from.
func Bearing(from, to spatial.Point) float64 { return math.Atan2(to.Y-from.Y, to.X-from.X) }

// Ahead is the point at an angle and a distance from another.
func Ahead(from spatial.Point, angle, distance float64) spatial.Point {
	sin, cos := math.Sincos(angle)
	return spatial.Point{X: from.X + cos*distance, Y: from.Y + sin*distance}
}

// distanceToSoldier reports whether a ray passes through a soldier, and after what distance it is nearest to their centre.
func distanceToSoldier(from spatial.Point, angle float64, soldier spatial.Point) (distance float64, hit bool) {
	sin, cos := math.Sincos(angle)
	x, y := soldier.X-from.X, soldier.Y-from.Y
	along, aside := x*cos+y*sin, y*cos-x*sin
	return along, along >= 0 && math.Abs(aside) <= SoldierRadius
}
