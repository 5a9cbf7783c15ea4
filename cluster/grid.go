package cluster

import (
	"iter"
	"math"

	"github.com/sightline/sightline/spatial"
)

const maxRegions = 1 << regionBits

// Grid cuts the ground into at most 4,096 square regions. Those at its edge reach outwards without end, and every layer
// is cut alike. Each worker gets a run of regions, row by row.
type Grid struct {
	// X and Y are the corner with the lowest coordinates, and Size is a region's side.
	X, Y, Size    float64
	Columns, Rows int
}

// Region is one square of a Grid.
type Region struct {
	// Number counts from 0, row by row.
	Number     int
	X, Y, Size float64
}

func (g *Grid) regions() int { return g.Columns * g.Rows }

func (g *Grid) region(number int) Region {
	return Region{number, g.X + float64(number%g.Columns)*g.Size, g.Y + float64(number/g.Columns)*g.Size, g.Size}
}

// A span is the first and last column, and the first and last row, of a block of regions.
type span = [4]int16

// nowhere has no region.
var nowhere = span{math.MaxInt16, -1, math.MaxInt16, -1}

func join(a, b span) span {
	return span{min(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), max(a[3], b[3])}
}

func overlap(a, b span) span {
	return span{max(a[0], b[0]), min(a[1], b[1]), max(a[2], b[2]), min(a[3], b[3])}
}

// around returns the regions that come within a distance of a place, along each axis.
func (g *Grid) around(at spatial.Point, distance float64) span {
	cell := func(offset float64, count int) int16 {
		return int16(max(0, min(math.Floor(offset/g.Size), float64(count-1))))
	}
	x, y := at.X-g.X, at.Y-g.Y
	return span{cell(x-distance, g.Columns), cell(x+distance, g.Columns), cell(y-distance, g.Rows), cell(y+distance, g.Rows)}
}

var anywhere = spatial.Box{Min: [2]float64{math.Inf(-1), math.Inf(-1)}, Max: [2]float64{math.Inf(1), math.Inf(1)}}

// calm returns a box within which around gives what it does at a place, for each of some distances.
func (g *Grid) calm(at spatial.Point, distances ...float64) (box spatial.Box) {
	const safety = 1e-6 // of a region, against rounding
	place, corner := [2]float64{at.X, at.Y}, [2]float64{g.X, g.Y}
	for axis := range place {
		below, above := 1.0, 1.0
		for _, distance := range distances {
			for _, reach := range [...]float64{-distance, distance} {
				cells := (place[axis] - corner[axis] + reach) / g.Size
				below, above = min(below, cells-math.Floor(cells)), min(above, math.Floor(cells)+1-cells)
			}
		}
		box.Min[axis], box.Max[axis] = place[axis]-(below-safety)*g.Size, place[axis]+(above-safety)*g.Size
	}
	return box
}

func (g *Grid) spanOf(region uint16) span {
	column, row := int16(int(region)%g.Columns), int16(int(region)/g.Columns)
	return span{column, column, row, row}
}

func (g *Grid) whole() span { return span{0, int16(g.Columns - 1), 0, int16(g.Rows - 1)} }

func (g *Grid) at(place spatial.Point) uint16 {
	s := g.around(place, 0)
	return uint16(int(s[2])*g.Columns + int(s[0]))
}

func (g *Grid) contains(s span, region uint16) bool { return join(s, g.spanOf(region)) == s }

func (g *Grid) each(s span) iter.Seq[uint16] {
	return func(yield func(uint16) bool) {
		for row := int(s[2]); row <= int(s[3]); row++ {
			for column := int(s[0]); column <= int(s[1]); column++ {
				if !yield(uint16(row*g.Columns + column)) {
					return
				}
			}
		}
	}
}
