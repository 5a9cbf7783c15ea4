package spatial

import "math"

// The tests have geometry of their own, so that they share no mistake with package shadow.

const leeway = 1e-6

// These are no smaller than the sizes in package shadow at which it changes its method.
const (
	tableBatch        = 1024
	fewTargets        = 8
	rememberedChanges = 256
)

func (v vec) at(height float64) Point { return Point{v.x, v.y, height} }
func (v vec) plus(w vec) vec          { return vec{v.x + w.x, v.y + w.y} }
func (v vec) minus(w vec) vec         { return vec{v.x - w.x, v.y - w.y} }
func (v vec) times(k float64) vec     { return vec{v.x * k, v.y * k} }
func (v vec) dot(w vec) float64       { return v.x*w.x + v.y*w.y }
func (v vec) left() vec               { return vec{-v.y, v.x} }
func (v vec) rotated(by vec) vec      { return by.times(v.x).plus(by.left().times(v.y)) }
func (v vec) length() float64         { return math.Sqrt(v.dot(v)) }
func (v vec) unit() vec               { return v.times(1 / v.length()) }

func heading(radians float64) vec { return vec{math.Cos(radians), math.Sin(radians)} }

// distanceTo is the distance on the ground to the nearest part of a wall.
func (v vec) distanceTo(wall Wall) float64 {
	from, along := ground(wall.From).minus(v), ground(wall.To).minus(ground(wall.From))
	nearest := from.plus(along.times(min(max(-from.dot(along)/along.dot(along), 0), 1)))
	return nearest.length()
}

// boxesTouch reports whether the boxes around a wall and around a line do.
func boxesTouch(wall Wall, from, to Point) bool {
	overlap := func(a, b, c, d float64) bool { return min(a, b) <= max(c, d) && min(c, d) <= max(a, b) }
	return overlap(wall.From.X, wall.To.X, from.X, to.X) && overlap(wall.From.Y, wall.To.Y, from.Y, to.Y)
}
