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
	walls   [][]segment // by cell
	hurdles []segment
	corners []vec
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

// peeks asks whether both ends can sidestep to a clear line. It takes the walls from the cells along the line, with x as
// the share of the way and y as the distance to the left, and stops at one that shuts the whole corridor.
func (g *wallGrid) peeks(from, to vec, step float64) bool {
	line := to.minus(from)
	length := math.Sqrt(line.dot(line))
	place := func(p vec) vec {
		return vec{line.dot(p.minus(from)) / (length * length), line.cross(p.minus(from)) / length}
	}
	rooms := [2][2]float64{{-step, step}, {-step, step}}
	g.hurdles = g.hurdles[:0]
	for y := g.along(min(from.y, to.y) - step); y <= g.along(max(from.y, to.y)+step); y++ {
		enter := from.toward(to, min(max((float64(y*wallCell)-step-from.y)/line.y, 0), 1))
		leave := from.toward(to, min(max((float64((y+1)*wallCell)+step-from.y)/line.y, 0), 1))
		for x := g.along(min(enter.x, leave.x) - step); x <= g.along(max(enter.x, leave.x)+step); x++ {
			for _, wall := range g.walls[y*g.columns+x] {
				h, between := cut(place(wall.a), place(wall.b), step, &rooms)
				if between && min(h.a.y, h.b.y) < -step && max(h.a.y, h.b.y) > step {
					return false
				} else if between {
					g.hurdles = append(g.hurdles, h)
				}
			}
		}
	}
	eye, target := rooms[0], rooms[1]
	g.corners = append(g.corners[:0], vec{eye[0], target[0]}, vec{eye[1], target[0]}, vec{eye[1], target[1]}, vec{eye[0], target[1]})
	return g.threads(g.corners, g.hurdles)
}

// cut returns the part of a wall between the two ends. Where it passes an end, it limits that end's room to move.
func cut(a, b vec, step float64, rooms *[2][2]float64) (part segment, between bool) {
	if a.x > b.x {
		a, b = b, a
	}
	if b.x < 0 || a.x > 1 || a.y > step && b.y > step || a.y < -step && b.y < -step {
		return part, false
	}
	ends := [2]vec{a, b}
	for end, passes := range [...]bool{a.x < 0, b.x > 1} {
		if !passes {
			continue
		}
		if ends[end] = a.toward(b, (float64(end)-a.x)/(b.x-a.x)); ends[end].y > 0 {
			rooms[end][1] = min(rooms[end][1], ends[end].y)
		} else {
			rooms[end][0] = max(rooms[end][0], ends[end].y)
		}
	}
	return segment{ends[0], ends[1]}, true
}

// threads reports whether some pair of sidesteps in a convex region passes each hurdle on one side or the other.
func (g *wallGrid) threads(region []vec, hurdles []segment) bool {
	var area float64
	for i := 2; i < len(region); i++ {
		area += region[i-1].minus(region[0]).cross(region[i].minus(region[0]))
	}
	if area < 1e-12 || len(hurdles) == 0 {
		return area >= 1e-12
	}
	return g.threads(g.clip(g.clip(region, hurdles[0].a, 1), hurdles[0].b, 1), hurdles[1:]) ||
		g.threads(g.clip(g.clip(region, hurdles[0].a, -1), hurdles[0].b, -1), hurdles[1:])
}

func (g *wallGrid) clip(region []vec, end vec, side float64) []vec {
	start := len(g.corners)
	beyond := func(steps vec) float64 { return side * (steps.x + (steps.y-steps.x)*end.x - end.y) }
	for i, corner := range region {
		next := region[(i+1)%len(region)]
		here, there := beyond(corner), beyond(next)
		if here > 0 {
			g.corners = append(g.corners, corner)
		}
		if (here > 0) != (there > 0) {
			g.corners = append(g.corners, corner.toward(next, here/(here-there)))
		}
	}
	return g.corners[start:]
}
