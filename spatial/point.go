// Package spatial finds things by place: an index of moving points, and walls that block the lines between them.
// It knows nothing of players or entities, and is useful alone.
//
// Games use [Point], [Walls] with [Polygon] and [Tiles], and [Index] for queries of their own. [Scan], [View], [Eye],
// [Crowd] and [Shade] are what a server builds sight from.
//
// Every answer is that of plain float64 arithmetic, and is the same on every machine.
package spatial

// Point is a place. X and Y span the ground, whichever axes the game uses for it.
type Point struct{ X, Y, Height float64 }

// Layer is a floor, an interior or an instance. Things on different layers never meet.
type Layer uint32

// Finite reports whether no coordinate is NaN or infinite.
func (p Point) Finite() bool { return (p.X-p.X)+(p.Y-p.Y)+(p.Height-p.Height) == 0 }

// GroundDistanceSquared ignores height.
func (p Point) GroundDistanceSquared(q Point) float64 { return sumOfSquares(p.X-q.X, p.Y-q.Y) }

// vec is a place on the ground.
type vec struct{ x, y float64 }

func ground(p Point) vec { return vec{p.X, p.Y} }

// The conversions forbid a fused multiply-add, which would round differently on some machines.
func sumOfSquares(a, b float64) float64 { return float64(a*a) + float64(b*b) }
