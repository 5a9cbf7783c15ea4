package scale

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/bench/workload"
)

type stat[Tens, Ones any] struct{ Value, Most int32 }

// statType is one of many component types.
type statType func(side sightline.Side) sightline.ID

func addStat[Tens, Ones any](schema *sightline.Schema) statType {
	sightline.Replicate[stat[Tens, Ones]](schema)
	return sightline.ComponentID[stat[Tens, Ones]]
}

func addTenStats[T any](s *sightline.Schema) []statType {
	return []statType{
		addStat[T, [0]int](s), addStat[T, [1]int](s), addStat[T, [2]int](s), addStat[T, [3]int](s), addStat[T, [4]int](s),
		addStat[T, [5]int](s), addStat[T, [6]int](s), addStat[T, [7]int](s), addStat[T, [8]int](s), addStat[T, [9]int](s),
	}
}

// A unit is one entity. Each has 8 of 50 types, in 200 archetypes, and one in 10 changes one of them in each tick.
// 100 players each see about a twentieth.
func BenchmarkArchetypes(b *testing.B) {
	schema := workload.NewSchema()
	var types []statType
	for _, add := range []func(*sightline.Schema) []statType{addTenStats[int8], addTenStats[int16], addTenStats[int32], addTenStats[int64], addTenStats[bool]} {
		types = append(types, add(schema)...)
	}
	measure(b, schema, [2]int{2000, 100_000}, func(s *stage, size int) func() int {
		s.warmTicks = 64
		archetypes := make([][]sightline.ID, 200)
		for i := range archetypes {
			for _, pick := range s.random.Perm(len(types))[:8] {
				archetypes[i] = append(archetypes[i], types[pick](s))
			}
		}
		things := s.scatter(size, sightline.ScopeSight, 1000)
		for i, e := range things {
			s.World.Add(e, archetypes[i%len(archetypes)]...)
		}
		s.addViewers(things[:100], 128)
		s.AddSystem(func(sim *sightline.Sim) {
			for range size / 10 {
				i := s.random.IntN(size)
				*(*int32)(sim.World.Get(things[i], archetypes[i%len(archetypes)][s.random.IntN(8)]))++
			}
		})
		return constant(size)
	})
}

type heading struct {
	Angle float32 `sightline:"step=0.01"`
}

// A unit is one entity. At the density of mmo, one in five both moves and turns in every tick, and one in 100 is a player.
func BenchmarkTurning(b *testing.B) {
	schema := workload.NewSchema()
	sightline.Replicate[heading](schema)
	measure(b, schema, [2]int{1000, 100_000}, func(s *stage, size int) func() int {
		things := s.scatter(size, sightline.ScopeSight, math.Sqrt(float64(size)*42))
		for _, e := range things[:size/5] {
			sightline.Set(s, e, heading{})
		}
		s.addViewers(things[:size/100], 64)
		positionID, headingID := sightline.ComponentID[position](s), sightline.ComponentID[heading](s)
		s.AddSystem(func(sim *sightline.Sim) {
			movers := sim.Query(positionID, headingID)
			for movers.Next() {
				s.pace(movers.Entity(), (*position)(movers.Get(positionID)))
				(*heading)(movers.Get(headingID)).Angle += 0.03
			}
		})
		return constant(size)
	})
}

type wide struct{ Values [256]float32 }

// A unit is one component of 256 floats. One in 10 changes one of them in each tick. 100 players each see about a twentieth.
func BenchmarkWideComponents(b *testing.B) {
	schema := workload.NewSchema()
	sightline.Replicate[wide](schema)
	measure(b, schema, [2]int{200, 10_000}, func(s *stage, size int) func() int {
		s.warmTicks = 64
		things := s.scatter(size, sightline.ScopeSight, 1000)
		for _, e := range things {
			sightline.Set(s, e, wide{})
		}
		s.addViewers(things[:100], 128)
		s.AddSystem(func(sim *sightline.Sim) {
			for range size / 10 {
				sightline.Get[wide](sim, things[s.random.IntN(size)]).Values[s.random.IntN(256)]++
			}
		})
		return constant(size)
	})
}

// A unit is one server of the arena workload. They all tick in turn.
func BenchmarkServers(b *testing.B) {
	for _, count := range []int{10, 1000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			schema, crews := workload.NewSchema(), make([]*workload.Crew, count)
			for i := range crews {
				game, err := workload.New(workload.Arena, workload.EnvSeed(b)+workload.Seed(i), schema)
				require.NoError(b, err)
				crews[i], err = game.Connect(workload.Perfect)
				require.NoError(b, err)
			}
			tickAll := func() (total time.Duration) {
				for _, crew := range crews {
					took, err := crew.Tick()
					if total += took; err != nil {
						b.Fatal(err)
					}
				}
				return total
			}
			for range 8 {
				tickAll()
			}
			var total time.Duration
			for b.Loop() {
				total += tickAll()
			}
			b.ReportMetric(float64(total)/float64(b.N), "ns/op")
			b.ReportMetric(float64(total)/float64(b.N*count), "ns/unit")
		})
	}
}
