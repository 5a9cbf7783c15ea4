package sight

import (
	"math"

	"github.com/sightline/sightline/spatial"
)

type segment struct{ a, b vec }

func (s segment) blocks(from, to vec) bool {
	line, a, b := to.minus(from), s.a.minus(from), s.b.minus(from)
	return line.cross(a)*line.cross(b) <= 0 && a.cross(b)*a.minus(line).cross(b.minus(line)) <= 0 && line != vec{}
}

type wallGrid struct {
	cells
	walls [][]segment // by cell
	peek
}

func newWallGrid(walls []spatial.Wall, side float64) *wallGrid {
	g := &wallGrid{cells: newCells(side, wallCell)}
	g.walls = make([][]segment, g.columns*g.columns)
	for _, wall := range walls {
		a, b := vec{wall.From.X, wall.From.Y}, vec{wall.To.X, wall.To.Y}
		for y := g.along(min(a.y, b.y)); y <= g.along(max(a.y, b.y)); y++ {
			for x := g.along(min(a.x, b.x)); x <= g.along(max(a.x, b.x)); x++ {
				g.walls[y*g.columns+x] = append(g.walls[y*g.columns+x], segment{a, b})
			}
		}
	}
	return g
}

func (g *wallGrid) passes(from, to vec, lookAhead float64) bool {
	return g.clear(from, to) || lookAhead > 0 && g.peeks(from, to, lookAhead)
}

// clear walks the cells of a line from the eye outwards.
func (g *wallGrid) clear(from, to vec) bool {
	axis := func(from, to float64) (cell, step, left int, next, each float64) {
		cell, step, left = g.along(from), 1, g.along(to)-g.along(from)
		edge := float64((cell + 1) * wallCell)
		if to < from {
			step, left, edge = -1, -left, edge-wallCell
		}
		return cell, step, left, (edge - from) / (to - from), wallCell / math.Abs(to-from)
	}
	x, stepX, leftX, nextX, eachX := axis(from.x, to.x)
	y, stepY, leftY, nextY, eachY := axis(from.y, to.y)
	for range leftX + leftY + 1 {
		for _, wall := range g.walls[y*g.columns+x] {
			if wall.blocks(from, to) {
				return false
			}
		}
		if nextX < nextY {
			x, nextX = x+stepX, nextX+eachX
		} else {
			y, nextY = y+stepY, nextY+eachY
		}
	}
	return true
}
