package network

import (
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/bench/workload"
)

func start(b *testing.B, w workload.Workload, links workload.Links, options ...sightline.ServerOption) (*workload.Game, *workload.Crew) {
	game := workload.Start(b, w, options...)
	crew, err := game.Connect(links)
	require.NoError(b, err)
	return game, crew
}

func run(b *testing.B, crew *workload.Crew, ticks int) (took time.Duration) {
	for range ticks {
		one, err := crew.Tick()
		require.NoError(b, err)
		took += one
	}
	return took
}

// BenchmarkCrowd runs crowd3d with no limit, then with half the bytes that this took, and then with slower
// updates beyond half the sight.
func BenchmarkCrowd(b *testing.B) {
	for i, links := range []workload.Links{workload.Far, workload.Lossy} {
		b.Run([]string{"far", "lossy"}[i], func(b *testing.B) {
			b.Run("unlimited", func(b *testing.B) {
				_, crew := start(b, workload.Crowd3D, links)
				crew.Measure(b, workload.WarmTicks)
			})
			b.Run("half", func(b *testing.B) {
				const ticks = 16
				game, crew := start(b, workload.Crowd3D, links)
				run(b, crew, workload.WarmTicks)
				before := crew.BytesSent()
				run(b, crew, ticks)
				for _, player := range game.PlayerIDs {
					game.Server.SetBudget(player, int(crew.BytesSent()-before)*game.Server.TickRate()/(2*ticks*game.Players))
				}
				crew.Measure(b, 2*ticks)
			})
			b.Run("slow", func(b *testing.B) {
				_, crew := start(b, workload.Crowd3D, links, sightline.SlowBeyond(float64(workload.Crowd3D.Sight)/2, 4))
				crew.Measure(b, workload.WarmTicks)
			})
		})
	}
}

// BenchmarkJoin times the tick in which all of a workload's players finish their handshakes, and the one after it.
func BenchmarkJoin(b *testing.B) {
	for _, w := range []workload.Workload{workload.MMO3D, workload.Crowd3D} {
		b.Run(w.Name, func(b *testing.B) {
			var joining, next time.Duration
			for range b.N {
				game := workload.Start(b, w)
				crew, err := workload.NewCrew(game.Server, game.Schema, workload.Perfect)
				require.NoError(b, err)
				run(b, crew, 2)
				require.NoError(b, crew.Join(game.PlayerIDs...))
				runtime.GC()
				joining += run(b, crew, 1)
				next += run(b, crew, 1)
			}
			b.ReportMetric(float64(joining)/float64(b.N), "ns/op")
			b.ReportMetric(next.Seconds()*1e3/float64(b.N), "next-ms")
		})
	}
}
