package spatial

import (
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
		walls := wallsOf(b, list...)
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
