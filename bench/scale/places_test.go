package scale

import (
	"math"
	"testing"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/bench/workload"
)

// A unit is one visible pair. Everyone paces about one of five towns, 20 km apart, and one in ten is a player.
func BenchmarkTowns(b *testing.B) {
	measure(b, workload.NewSchema(), [2]int{1000, 10_000}, func(s *stage, size int) func() int {
		var people []entity
		for i := range size {
			people = append(people, s.spawn(sightline.ScopeSight, position{X: float64(i%5)*20_000 + 60*s.random.NormFloat64(), Y: 60 * s.random.NormFloat64()}))
		}
		s.addViewers(people[:size/10], 64)
		s.moveAll(s.pace)
		return s.pairs
	})
}

// A unit is one entity. All stand on one point, which moves. Ten players see them.
func BenchmarkOnePoint(b *testing.B) {
	measure(b, workload.NewSchema(), [2]int{1000, 10_000}, func(s *stage, size int) func() int {
		s.addViewers(s.scatter(size, sightline.ScopeSight, 0)[:10], 64)
		s.moveAll(func(_ entity, at *position) { at.X += 0.1 })
		return constant(size)
	})
}

// A unit is one entity. All land somewhere new in every tick, at the density of mmo, and one in 100 is a player.
func BenchmarkTeleports(b *testing.B) {
	measure(b, workload.NewSchema(), [2]int{1000, 100_000}, func(s *stage, size int) func() int {
		side := math.Sqrt(float64(size) * 42)
		s.warmTicks = 4
		s.addViewers(s.scatter(size, sightline.ScopeSight, side)[:size/100], 64)
		s.moveAll(func(_ entity, at *position) { *at = s.anywhere(side) })
		return constant(size)
	})
}

// A unit is one entity. The size is how many ticks 200 of them have drifted east for, at differing speeds, before the timing.
func BenchmarkDrift(b *testing.B) {
	measure(b, workload.NewSchema(), [2]int{1000, 1_000_000}, func(s *stage, size int) func() int {
		const entities = 200
		s.warmTicks = size
		s.addViewers(s.scatter(entities, sightline.ScopeSight, 200)[:2], 48)
		s.moveAll(func(e entity, at *position) {
			at.X += 0.25
			s.pace(e, at)
		})
		return constant(entities)
	})
}

// A unit is one entity. Nothing changes, at the density of mmo, and one in 100 is a player.
func BenchmarkRest(b *testing.B) {
	measure(b, workload.NewSchema(), [2]int{1000, 1_000_000}, func(s *stage, size int) func() int {
		s.addViewers(s.scatter(size, sightline.ScopeSight, math.Sqrt(float64(size)*42))[:size/100], 64)
		return constant(size)
	})
}

// A unit is one entity. Twenty players receive them all, and one in 100 changes in each tick.
func BenchmarkEveryoneReceives(b *testing.B) {
	measure(b, workload.NewSchema(), [2]int{1000, 100_000}, func(s *stage, size int) func() int {
		s.warmTicks += size / 1000
		s.addPlayers(20)
		things := s.scatter(size, sightline.ScopeEveryone, 1000)
		s.AddSystem(func(sim *sightline.Sim) {
			for range size / 100 {
				sightline.Get[workload.Health](sim, things[s.random.IntN(size)]).Points++
			}
		})
		return constant(size)
	})
}
