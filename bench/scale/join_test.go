package scale

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/bench/workload"
)

// BenchmarkOneJoin is one player who joins a world of which they receive all. It reports the time of all the ticks that
// this takes, less that of as many without the player, and the slowest of them. A unit is an entity.
func BenchmarkOneJoin(b *testing.B) {
	for _, entities := range []int{100_000, 1_000_000} {
		b.Run(fmt.Sprint(entities), func(b *testing.B) {
			var total, worst time.Duration
			for range b.N {
				took, slowest := join(b, entities)
				total, worst = total+took, max(worst, slowest)
			}
			b.ReportMetric(float64(total)/float64(b.N), "ns/op")
			b.ReportMetric(float64(total)/float64(b.N*entities), "ns/unit")
			b.ReportMetric(worst.Seconds()*1e3, "worst-ms")
		})
	}
}

func join(b *testing.B, entities int) (total, worst time.Duration) {
	schema := workload.NewSchema()
	server, err := sightline.NewServer(sightline.NewWorld(), schema, sightline.DefaultScope(sightline.ScopeEveryone))
	require.NoError(b, err)
	s := &stage{Server: server, random: rand.New(rand.NewPCG(1, 0))}
	pawn := s.scatter(entities, sightline.ScopeEveryone, 2000)[0]
	crew, err := workload.NewCrew(server, schema, workload.Perfect)
	require.NoError(b, err)
	tick := func() time.Duration {
		took, err := crew.Tick()
		require.NoError(b, err)
		return took
	}
	idle := min(tick(), tick(), tick(), tick())
	runtime.GC()

	player := s.AddPlayer()
	s.SetPawn(player, pawn)
	require.NoError(b, crew.Join(player))
	for joining := true; joining; {
		took := tick()
		stats := s.Stats().Players[0]
		total, worst, joining = total+took-idle, max(worst, took), stats.Entities < entities || stats.Backlog > 0
	}
	return total, worst
}
