package sight

import (
	"math"

	"github.com/sightline/sightline"
)

// grid is the plain way. Each tick sorts the units into square cells, and each source tests those in the cells that its
// radius touches. Walls have cells of their own, which a line walks until it is blocked. Nothing is allocated.
type grid struct {
	*load
	units []unit
	cells cells
	first []int32 // by cell: where its units begin in sorted
	// sorted has copies of the places, so that a source reads memory in order.
	sorted []sortedUnit
	walls  *wallGrid
	seenAt [][]uint32 // by team and unit: the last tick in sight
	tick   uint32
}

// The cells are the fastest of those tried: 8, 16 and 32 m for units, and 2, 3, 4, 6 and 8 m for walls.
const unitCell, wallCell = 8, 3

type sortedUnit struct {
	vec
	id int32
}

type vec struct{ x, y float64 }

func ground(p sightline.Position) vec { return vec{p.X, p.Y} }
func (v vec) minus(w vec) vec         { return vec{v.x - w.x, v.y - w.y} }
func (v vec) dot(w vec) float64       { return v.x*w.x + v.y*w.y }
func (v vec) cross(w vec) float64     { return v.x*w.y - v.y*w.x }
func (v vec) toward(w vec, share float64) vec {
	return vec{v.x + (w.x-v.x)*share, v.y + (w.y-v.y)*share}
}

type cells struct {
	perMetre float64
	columns  int
}

func newCells(side, size float64) cells { return cells{1 / size, int(math.Ceil(side / size))} }
func (c cells) along(x float64) int     { return min(max(int(x*c.perMetre), 0), c.columns-1) }
func (c cells) of(p vec) int            { return c.along(p.y)*c.columns + c.along(p.x) }

func newGrid(l *load) *grid {
	units, walls := l.start()
	g := &grid{load: l, units: units, cells: newCells(l.side, unitCell), sorted: make([]sortedUnit, len(units))}
	g.first = make([]int32, g.cells.columns*g.cells.columns+1)
	for range l.teams {
		g.seenAt = append(g.seenAt, make([]uint32, len(units)))
	}
	if walls != nil {
		g.walls = newWallGrid(walls, l.side)
	}
	return g
}

func (g *grid) step() {
	g.tick++
	clear(g.first)
	for i := range g.units {
		u := &g.units[i]
		if u.speed != (velocity{}) {
			walk(&u.at, &u.speed, g.side)
		}
		g.first[g.cells.of(ground(u.at))]++
	}
	for i := 1; i < len(g.first); i++ {
		g.first[i] += g.first[i-1]
	}
	for i := range g.units {
		at := ground(g.units[i].at)
		next := &g.first[g.cells.of(at)]
		*next--
		g.sorted[*next] = sortedUnit{at, int32(i)}
	}
	for i := range g.sources {
		g.look(ground(g.units[i].at), g.units[i].radius, g.seenAt[i%g.players%g.teams])
	}
}

func (g *grid) look(eye vec, radius float64, seenAt []uint32) {
	left, right := g.cells.along(eye.x-radius), g.cells.along(eye.x+radius)
	for y := g.cells.along(eye.y - radius); y <= g.cells.along(eye.y+radius); y++ {
		for _, u := range g.sorted[g.first[y*g.cells.columns+left]:g.first[y*g.cells.columns+right+1]] {
			if line := u.minus(eye); line.dot(line) > radius*radius {
				continue
			}
			if g.walls == nil || seenAt[u.id] != g.tick && g.walls.passes(eye, u.vec, g.lookAhead) {
				seenAt[u.id] = g.tick
			}
		}
	}
}

func (g *grid) receives(player, unit int) bool {
	return g.seenAt[player%g.teams][unit] == g.tick || unit < g.sources && unit%g.players == player
}
