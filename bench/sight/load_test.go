package sight

import (
	"math"
	"math/rand/v2"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/spatial"
)

// A load is one game. Unit i is a source of player i % players if i < sources, and player p is in team p % teams.
type load struct {
	name                    string
	players, teams          int // with as many teams as players, nobody shares sight
	units, sources, moverIn int
	side, lookAhead         float64
	radius                  func(*rand.Rand) float64
	walls                   func(random *rand.Rand, side float64) []spatial.Wall
	fronts                  bool // each of two teams starts in its own half
}

func always(radius float64) func(*rand.Rand) float64 {
	return func(*rand.Rand) float64 { return radius }
}

var (
	rts     = load{name: "rts", players: 8, teams: 2, units: 20_000, sources: 20_000, moverIn: 2, side: 1024, radius: always(16)}
	maze    = load{name: "maze", players: 200, teams: 200, units: 20_000, sources: 200, moverIn: 5, side: 512, radius: always(48), walls: labyrinth}
	shooter = load{name: "shooter", players: 10, teams: 2, units: 10, sources: 10, moverIn: 1, side: 128, radius: always(200), walls: crates, lookAhead: 0.5}

	loads = []load{
		rts, rts.with("rts-fronts", func(l *load) { l.fronts = true }),
		maze, maze.with("maze-scattered", func(l *load) { l.walls = scattered }),
		shooter,
	}
)

func (l load) with(name string, change func(*load)) load {
	l.name = name
	change(&l)
	return l
}

type velocity struct{ X, Y float64 }

type unit struct {
	at     sightline.Position
	speed  velocity // zero unless it moves
	radius float64
}

// start gives the same units and walls at every call.
func (l *load) start() (units []unit, walls []spatial.Wall) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range l.units {
		u := unit{at: sightline.Position{X: l.side * random.Float64(), Y: l.side * random.Float64()}}
		if l.fronts {
			u.at.X = (u.at.X + l.side*float64(i%2)) / 2
		}
		if i < l.sources {
			u.radius = l.radius(random)
		}
		if i/l.players%l.moverIn == 0 { // up to 6/32 m a tick along each axis, as in the standard workloads
			u.speed = velocity{(2*random.Float64() - 1) * 6 / 32, (2*random.Float64() - 1) * 6 / 32}
		}
		units = append(units, u)
	}
	if l.walls != nil {
		walls = l.walls(random, l.side)
	}
	return units, walls
}

// walk turns back at the edges of the map. Walls stop only sight.
func walk(at *sightline.Position, speed *velocity, side float64) {
	if x := at.X + speed.X; x < 0 || x >= side {
		speed.X = -speed.X
	}
	if y := at.Y + speed.Y; y < 0 || y >= side {
		speed.Y = -speed.Y
	}
	at.X, at.Y = at.X+speed.X, at.Y+speed.Y
}

// labyrinth is 10,000 walls: a maze of 100 by 100 cells, dug depth first, with 201 more openings that make loops.
func labyrinth(random *rand.Rand, side float64) (walls []spatial.Wall) {
	const cells = 100
	type cell struct{ x, y int }
	visited, open := map[cell]bool{}, map[[2]cell]bool{}
	var dig func(cell)
	dig = func(from cell) {
		visited[from] = true
		for _, i := range random.Perm(4) {
			to := [...]cell{{from.x + 1, from.y}, {from.x - 1, from.y}, {from.x, from.y + 1}, {from.x, from.y - 1}}[i]
			if min(to.x, to.y) >= 0 && max(to.x, to.y) < cells && !visited[to] {
				open[[2]cell{from, to}], open[[2]cell{to, from}] = true, true
				dig(to)
			}
		}
	}
	dig(cell{})
	corner := func(x, y int) spatial.Point {
		return spatial.Point{X: float64(x) * side / cells, Y: float64(y) * side / cells}
	}
	for line := range cells + 1 {
		for i := range cells {
			if !open[[2]cell{{line - 1, i}, {line, i}}] {
				walls = append(walls, spatial.Wall{From: corner(line, i), To: corner(line, i+1)})
			}
			if !open[[2]cell{{i, line - 1}, {i, line}}] {
				walls = append(walls, spatial.Wall{From: corner(i, line), To: corner(i+1, line)})
			}
		}
	}
	random.Shuffle(len(walls), func(i, j int) { walls[i], walls[j] = walls[j], walls[i] })
	return walls[:10_000]
}

// scattered is 10,000 walls of 2 to 6 m, at any place and angle.
func scattered(random *rand.Rand, side float64) (walls []spatial.Wall) {
	for range 10_000 {
		from, length := spatial.Point{X: side * random.Float64(), Y: side * random.Float64()}, 2+4*random.Float64()
		sin, cos := math.Sincos(2 * math.Pi * random.Float64())
		walls = append(walls, spatial.Wall{From: from, To: spatial.Point{X: from.X + length*cos, Y: from.Y + length*sin}})
	}
	return walls
}

// crates is 2,000 walls: 500 boxes with sides of 0.5 to 2.5 m.
func crates(random *rand.Rand, side float64) (walls []spatial.Wall) {
	for range 500 {
		x, y := side*random.Float64(), side*random.Float64()
		right, top := x+0.5+2*random.Float64(), y+0.5+2*random.Float64()
		walls = append(walls, spatial.Polygon(
			spatial.Point{X: x, Y: y}, spatial.Point{X: right, Y: y}, spatial.Point{X: right, Y: top}, spatial.Point{X: x, Y: top})...)
	}
	return walls
}
