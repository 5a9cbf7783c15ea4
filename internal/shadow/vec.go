package shadow

import "math"

const (
	// leeway is the share by which a shortcut errs on the safe side. It is far above any rounding error.
	leeway = 1e-6
	// tiny keeps a divisor from being zero.
	tiny = 1e-300
)

// vec is a place or a direction on the ground. Its products are converted to forbid a fused multiply-add.
type vec struct{ x, y float64 }

func ground(p Point) vec { return vec{p.X, p.Y} }

func (v vec) at(height float64) Point { return Point{v.x, v.y, height} }
func (v vec) plus(w vec) vec          { return vec{v.x + w.x, v.y + w.y} }
func (v vec) minus(w vec) vec         { return vec{v.x - w.x, v.y - w.y} }
func (v vec) times(k float64) vec     { return vec{float64(v.x * k), float64(v.y * k)} }
func (v vec) dot(w vec) float64       { return float64(v.x*w.x) + float64(v.y*w.y) }
func (v vec) cross(w vec) float64     { return float64(v.x*w.y) - float64(v.y*w.x) }
func (v vec) length() float64         { return math.Sqrt(v.dot(v)) }
func (v vec) left() vec               { return vec{-v.y, v.x} }
func (v vec) before(w vec) bool       { return v.x < w.x || v.x == w.x && v.y < w.y }

func (v vec) unit() vec {
	length := v.length() + tiny
	return vec{v.x / length, v.y / length}
}

// rotated turns v by the angle of a unit vector, and relativeTo turns it back.
func (v vec) rotated(by vec) vec      { return by.times(v.x).plus(by.left().times(v.y)) }
func (v vec) relativeTo(axis vec) vec { return vec{axis.dot(v), axis.cross(v)} }

// bearingPerRadian bounds how fast a bearing grows with the true angle.
const bearingPerRadian = 1.06 * 2 / math.Pi

// bearing is a cheap stand-in for the angle of v, in quarter turns from -2 to 2. It keeps the order of directions, and
// opposite ones differ by 2. It has no branches, because directions cannot be predicted.
func (v vec) bearing() float64 {
	return math.Copysign(1-math.Copysign(bearingFromAxisY(math.Abs(v.x), math.Abs(v.y)), v.x), v.y)
}

func bearingFromAxisY(x, y float64) float64 {
	z := (x - y) / (x + y + tiny)
	return 0.5 + float64(z*(2/math.Pi-float64((2/math.Pi-0.5)*z*z)))
}

// arcsineBound is at least the arcsine of a number in [0, 1].
func arcsineBound(x float64) float64 { return x + (math.Pi/2-1)*x*x*x }

// heading is the unit vector at an angle. Package math's sine and cosine round differently on different machines.
func heading(radians float64) vec {
	quarters := math.Round(radians / (math.Pi / 2))
	x := radians - float64(quarters*(math.Pi/2))
	v, square := vec{1, 1}, x*x
	for n := 16.0; n > 0; n -= 2 {
		v = vec{1 - float64(v.x*(square/(n*(n-1)))), 1 - float64(v.y*(square/(n*(n+1))))}
	}
	v.y = float64(v.y * x)
	for range int64(quarters) & 3 {
		v = v.left()
	}
	return v
}

func clamp(x, low, high float64) float64 { return min(max(x, low), high) }
