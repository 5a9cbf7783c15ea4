// Package grid cuts the ground into regions.
package grid

import (
	"iter"
	"math"

	"github.com/sightline/sightline/spatial"
)

// RegionBits is the width of a region's number.
const RegionBits = 12

// Grid is a cluster.Grid.
type Grid struct {
	X, Y, Size    float64
	Columns, Rows int
}

// Regions counts them.
func (g *Grid) Regions() int { return g.Columns * g.Rows }

// A Span is the first and last column, and the first and last row, of a block of regions.
type Span [4]int16

// Nowhere has no region.
var Nowhere = Span{math.MaxInt16, -1, math.MaxInt16, -1}

// Join returns the least one that has both.
func (a Span) Join(b Span) Span {
	return Span{min(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), max(a[3], b[3])}
}

// Overlap returns the regions that both have.
func (a Span) Overlap(b Span) Span {
	return Span{max(a[0], b[0]), min(a[1], b[1]), max(a[2], b[2]), min(a[3], b[3])}
}

// Around returns the regions that come within a distance of a place, along each axis.
func (g *Grid) Around(at spatial.Point, distance float64) Span {
	cell := func(offset float64, count int) int16 {
		return int16(max(0, min(math.Floor(offset/g.Size), float64(count-1))))
	}
	x, y := at.X-g.X, at.Y-g.Y
	return Span{cell(x-distance, g.Columns), cell(x+distance, g.Columns), cell(y-distance, g.Rows), cell(y+distance, g.Rows)}
}

// Distance is how far a place is from a region. Those at the edge reach outwards without end.
func (g *Grid) Distance(at spatial.Point, region uint16) float64 {
	along := func(offset float64, cell int16, count int) (gap float64) {
		if cell > 0 {
			gap = max(gap, float64(cell)*g.Size-offset)
		}
		if int(cell) < count-1 {
			gap = max(gap, offset-float64(cell+1)*g.Size)
		}
		return gap
	}
	s := g.SpanOf(region)
	return math.Hypot(along(at.X-g.X, s[0], g.Columns), along(at.Y-g.Y, s[2], g.Rows))
}

// Anywhere is the whole ground.
var Anywhere = spatial.Box{Min: [2]float64{math.Inf(-1), math.Inf(-1)}, Max: [2]float64{math.Inf(1), math.Inf(1)}}

// Leeway returns a box within which Around gives what it does at a place, for each of some distances.
func (g *Grid) Leeway(at spatial.Point, distances ...float64) (box spatial.Box) {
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

// SpanOf has one region.
func (g *Grid) SpanOf(region uint16) Span {
	column, row := int16(int(region)%g.Columns), int16(int(region)/g.Columns)
	return Span{column, column, row, row}
}

// Whole has every region.
func (g *Grid) Whole() Span { return Span{0, int16(g.Columns - 1), 0, int16(g.Rows - 1)} }

// At returns the region of a place.
func (g *Grid) At(place spatial.Point) uint16 {
	s := g.Around(place, 0)
	return uint16(int(s[2])*g.Columns + int(s[0]))
}

// Contains reports whether s has a region.
func (g *Grid) Contains(s Span, region uint16) bool { return s.Join(g.SpanOf(region)) == s }

// Each visits the regions of s.
func (g *Grid) Each(s Span) iter.Seq[uint16] {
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

// OfWall returns the region of a wall's middle.
func (g *Grid) OfWall(wall spatial.Wall) uint16 {
	return g.At(spatial.Point{X: (wall.From.X + wall.To.X) / 2, Y: (wall.From.Y + wall.To.Y) / 2})
}
