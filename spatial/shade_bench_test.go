package spatial

import (
	"math"
	"math/rand/v2"
	"testing"
)

type shadeLoad struct {
	name                 string
	walls, eyes, targets int
	side, reach, speed   float64
}

var shadeLoads = []shadeLoad{
	{"maze512", 10000, 200, 20000, 512, 48, 0.15},
	{"maze1024", 10000, 200, 20000, 1024, 48, 0.15},
	{"shooter10", 2000, 10, 10, 256, 400, 0.05},
	{"shooter100", 2000, 10, 100, 256, 400, 0.05},
}

// BenchmarkShade times one tick in which every eye moves, and asks about the targets that were in reach at the start.
func BenchmarkShade(b *testing.B) {
	for _, load := range shadeLoads {
		random := rand.New(rand.NewPCG(1, 2))
		place := func() vec { return vec{random.Float64(), random.Float64()}.times(load.side) }
		list := make([]Wall, load.walls)
		for i := range list {
			from := place()
			span := heading(random.Float64() * 7).times(2 + 4*random.Float64())
			list[i] = Wall{From: from.at(0), To: from.plus(span).at(0)}
		}
		walls, grid := wallsOf(b, list...), newWallGrid(list, load.side)
		movers := make([]shadeMover, load.targets)
		for i := range movers {
			movers[i] = shadeMover{place(), heading(random.Float64() * 7)}
		}
		run := func(name string, look func(shade *Shade, eye Point, targets []Point) int) {
			b.Run(load.name+"/"+name, func(b *testing.B) { load.run(b, movers, look) })
		}
		withShade := func(sees func(*Shade, Point) bool) func(*Shade, Point, []Point) int {
			return func(shade *Shade, eye Point, targets []Point) (seen int) {
				shade.Aim(walls, 0, eye, load.reach+2*shadeOrbit)
				return countSeen(targets, func(target Point) bool { return sees(shade, target) })
			}
		}
		run("grid", func(_ *Shade, eye Point, targets []Point) int {
			return countSeen(targets, func(target Point) bool { return grid.clear(eye, target) })
		})
		run("nothing", func(*Shade, Point, []Point) int { return 0 })
		run("Clear", withShade((*Shade).Clear))
		answers := make([]bool, load.targets)
		run("ClearEach", func(shade *Shade, eye Point, targets []Point) (seen int) {
			shade.Aim(walls, 0, eye, load.reach+2*shadeOrbit)
			shade.ClearEach(targets, answers)
			for _, answer := range answers[:len(targets)] {
				if answer {
					seen++
				}
			}
			return seen
		})
		run("Peeks", withShade(func(s *Shade, target Point) bool { return s.Peeks(target, 0, 0.5) }))
		run("ClearToDisc", withShade(func(s *Shade, p Point) bool { return s.ClearToDisc(p, 0.5, load.reach, Cone{}) }))
	}
}

func countSeen(targets []Point, sees func(Point) bool) (seen int) {
	for _, target := range targets {
		if sees(target) {
			seen++
		}
	}
	return seen
}

// shadeMover goes round a circle, so that the pairs in reach stay much the same.
type shadeMover struct{ centre, phase vec }

const shadeOrbit = 4

func (load shadeLoad) run(b *testing.B, movers []shadeMover, look func(*Shade, Point, []Point) int) {
	shades, inReach, pairs := make([]Shade, load.eyes), make([][]int32, load.eyes), 0
	for eye := range inReach {
		for i, mover := range movers {
			if i != eye && mover.centre.minus(movers[eye].centre).length() <= load.reach {
				inReach[eye] = append(inReach[eye], int32(i))
				pairs++
			}
		}
	}
	places, targets, ticks, seen := make([]Point, len(movers)), []Point{}, 0, 0
	tick := func() {
		arm := heading(float64(ticks) * load.speed / shadeOrbit).times(shadeOrbit)
		for i, mover := range movers {
			places[i] = mover.centre.plus(arm.rotated(mover.phase)).at(0)
		}
		for eye := range shades {
			targets = targets[:0]
			for _, i := range inReach[eye] {
				targets = append(targets, places[i])
			}
			seen += look(&shades[eye], places[eye], targets)
		}
		ticks++
	}
	for range 100 {
		tick()
	}
	b.ReportAllocs()
	for b.Loop() {
		tick()
	}
	b.ReportMetric(float64(pairs), "pairs")
	b.ReportMetric(float64(seen)/float64(ticks), "seen")
}

// wallGrid is the plain way: walls listed by cell, and a walk through the cells of each line.
type wallGrid struct {
	columns int
	cells   [][][2]vec
}

const wallGridCell, wallGridBorder = 8, 16

func newWallGrid(walls []Wall, side float64) *wallGrid {
	g := &wallGrid{columns: int(side+2*wallGridBorder) / wallGridCell}
	g.cells = make([][][2]vec, g.columns*g.columns)
	for _, wall := range walls {
		a, b := ground(wall.From), ground(wall.To)
		for y := wallCell(min(a.y, b.y)); y <= wallCell(max(a.y, b.y)); y++ {
			for x := wallCell(min(a.x, b.x)); x <= wallCell(max(a.x, b.x)); x++ {
				g.cells[y*g.columns+x] = append(g.cells[y*g.columns+x], [2]vec{a, b})
			}
		}
	}
	return g
}

func wallCell(x float64) int { return int((x + wallGridBorder) / wallGridCell) }

func (g *wallGrid) clear(from, to Point) bool {
	axis := func(from, to float64) (cell, step, left int, next, each float64) {
		cell, step, left = wallCell(from), 1, wallCell(to)-wallCell(from)
		edge := float64((cell+1)*wallGridCell - wallGridBorder)
		if to < from {
			step, left, edge = -1, -left, edge-wallGridCell
		}
		return cell, step, left, (edge - from) / (to - from), wallGridCell / math.Abs(to-from)
	}
	x, stepX, leftX, nextX, eachX := axis(from.X, to.X)
	y, stepY, leftY, nextY, eachY := axis(from.Y, to.Y)
	line := ground(to).minus(ground(from))
	for range leftX + leftY + 1 {
		for _, wall := range g.cells[y*g.columns+x] {
			a, b := wall[0].minus(ground(from)), wall[1].minus(ground(from))
			if line.cross(a)*line.cross(b) <= 0 && a.cross(b)*a.minus(line).cross(b.minus(line)) <= 0 {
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
