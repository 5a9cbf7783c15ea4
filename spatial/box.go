package spatial

import "math"

// Box is a rectangle on the ground, edges included.
type Box struct{ Min, Max [2]float64 }

var wholePlane = Box{[2]float64{-math.MaxFloat64, -math.MaxFloat64}, [2]float64{math.MaxFloat64, math.MaxFloat64}}

func (b *Box) contains(x, y float64) bool {
	return b.Min[0] <= x && x <= b.Max[0] && b.Min[1] <= y && y <= b.Max[1]
}

// surrounds leaves out the edges, which a block shares with its neighbours. It is false for NaN.
func (b *Box) surrounds(inner Box) bool {
	return b.Min[0] < inner.Min[0] && inner.Max[0] < b.Max[0] && b.Min[1] < inner.Min[1] && inner.Max[1] < b.Max[1]
}

// squaresFrom returns the squared distances from at to the nearest point of the box and to the farthest.
func (b *Box) squaresFrom(at Point) (near, far float64) {
	nearX, farX := span(b.Min[0]-at.X, b.Max[0]-at.X)
	nearY, farY := span(b.Min[1]-at.Y, b.Max[1]-at.Y)
	return sumOfSquares(nearX, nearY), sumOfSquares(farX, farY)
}

// span is written with branches because min and max on floats are slow in Go: they must look for NaN.
func span(low, high float64) (near, far float64) {
	if -low > high {
		low, high = -high, -low
	}
	if low < 0 {
		low = 0
	}
	return low, high
}

// grown is a little wide, to hold every point that rounding could bring within reach.
func (b *Box) grown(reach float64) Box {
	reach = reach*(1+1e-9) + 1e-150
	if reach*reach > math.MaxFloat64 {
		return wholePlane
	}
	return Box{[2]float64{b.Min[0] - reach, b.Min[1] - reach}, [2]float64{b.Max[0] + reach, b.Max[1] + reach}}
}

func boxAround(centre Point, reach float64) Box {
	return (&Box{[2]float64{centre.X, centre.Y}, [2]float64{centre.X, centre.Y}}).grown(reach)
}

// forTree clamps a box, so that the areas that the R-tree works out stay finite.
func (b *Box) forTree() (low, high [2]float64) {
	const edge = 1e100
	for axis := range 2 {
		low[axis], high[axis] = min(max(b.Min[axis], -edge), edge), min(max(b.Max[axis], -edge), edge)
	}
	return low, high
}
