package scale

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/bench/workload"
)

// A unit is one call. The game says again in every tick who sees whom, and one answer in 64 is new.
func BenchmarkHideAndShow(b *testing.B) {
	measure(b, workload.NewSchema(), [2]int{100, 1000}, func(s *stage, size int) func() int {
		s.addPlayers(100)
		enemies := s.scatter(size, sightline.ScopeEveryone, 100)
		s.AddSystem(func(sim *sightline.Sim) {
			for p, player := range s.players {
				for i, enemy := range enemies {
					if (int(sim.Now())+p+i)%128 < 64 {
						sim.HideFrom(player, enemy)
					} else {
						sim.ShowTo(player, enemy)
					}
				}
			}
		})
		return constant(size * len(s.players))
	})
}

// A unit is one acquisition. One in 100 is released and made anew in each tick.
func BenchmarkAcquisitions(b *testing.B) {
	measure(b, workload.NewSchema(), [2]int{1000, 100_000}, func(s *stage, size int) func() int {
		s.addPlayers(100)
		hidden, reveals := s.scatter(size/10, sightline.ScopeListed, 100), make([]sightline.Reveal, size)
		acquire := func(i int) {
			reveals[i] = s.AcquireVisibility(s.players[s.random.IntN(len(s.players))], hidden[s.random.IntN(len(hidden))])
		}
		for i := range reveals {
			acquire(i)
		}
		s.AddSystem(func(sim *sightline.Sim) {
			for range size / 100 {
				i := s.random.IntN(size)
				sim.Release(reveals[i])
				acquire(i)
			}
		})
		return constant(size)
	})
}

// A unit is one entity of a chain whose second half changes ends in every tick, and so changes its top. Ten players see it.
func BenchmarkLongTree(b *testing.B) {
	measure(b, workload.NewSchema(), [2]int{100, 10_000}, func(s *stage, size int) func() int {
		s.addViewers(s.scatter(10, sightline.ScopeSight, 10), 50)
		chain := s.scatter(size, sightline.ScopeSight, 10)
		for i := 1; i < size; i++ {
			require.NoError(b, s.Attach(chain[i], chain[i-1]))
		}
		parents := [2]entity{chain[size/2-1], s.spawn(sightline.ScopeSight, position{})}
		s.AddSystem(func(sim *sightline.Sim) {
			if err := sim.Attach(chain[size/2], parents[sim.Now()%2]); err != nil {
				b.Error(err)
			}
		})
		return constant(size)
	})
}

// A unit is one passenger. A tenth of them change ships in every tick. Ten players see them.
func BenchmarkWideTree(b *testing.B) {
	measure(b, workload.NewSchema(), [2]int{100, 10_000}, func(s *stage, size int) func() int {
		s.addViewers(s.scatter(10, sightline.ScopeSight, 10), 50)
		ships, passengers := s.scatter(2, sightline.ScopeSight, 10), s.scatter(size, sightline.ScopeSight, 10)
		s.AddSystem(func(sim *sightline.Sim) {
			for i := int(sim.Now() % 10); i < size; i += 10 {
				if err := sim.Attach(passengers[i], ships[sim.Now()/10%2]); err != nil {
					b.Error(err)
				}
			}
		})
		return constant(size)
	})
}
