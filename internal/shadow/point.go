// Package shadow works out what walls hide: whether one line is blocked, and for one eye, which of many targets it sees,
// what it could see after a step, and the outline of its sight. Package spatial is its public face.
package shadow

// Point is spatial.Point.
type Point struct{ X, Y, Height float64 }

func (p Point) finite() bool { return (p.X-p.X)+(p.Y-p.Y)+(p.Height-p.Height) == 0 }

func (p Point) groundDistanceSquared(q Point) float64 {
	line := ground(p).minus(ground(q))
	return line.dot(line)
}

// box is a rectangle on the ground, edges included.
type box struct{ Min, Max [2]float64 }

func boxOfLine(a, b vec) box {
	return box{[2]float64{min(a.x, b.x), min(a.y, b.y)}, [2]float64{max(a.x, b.x), max(a.y, b.y)}}
}

// boxAround is a little wide, to hold every point that rounding could bring within reach.
func boxAround(centre Point, reach float64) box {
	reach = reach*(1+1e-9) + 1e-150
	return box{[2]float64{centre.X - reach, centre.Y - reach}, [2]float64{centre.X + reach, centre.Y + reach}}
}

func (b box) touches(other box) bool {
	return b.Min[0] <= other.Max[0] && other.Min[0] <= b.Max[0] && b.Min[1] <= other.Max[1] && other.Min[1] <= b.Max[1]
}
