package bench

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline/bench/workload"
)

// peersPairs is what the peers count after the last timed tick, at seed 1.
var peersPairs = map[string]int{
	"arena": 481, "royale": 58_595, "mmo": 299_802, "crowd": 942_693, "huge": 3_053_213,
	"arena3d": 469, "royale3d": 58_351, "mmo3d": 300_093, "crowd3d": 969_281, "huge3d": 3_051_118,
}

const allTicks = workload.WarmTicks + workload.TimedTicks

func BenchmarkTick(b *testing.B) { measureWorkloads(b, workload.Perfect) }

func BenchmarkFarTick(b *testing.B) { measureWorkloads(b, workload.Far) }

func BenchmarkLossyTick(b *testing.B) { measureWorkloads(b, workload.Lossy) }

func measureWorkloads(b *testing.B, links workload.Links) {
	for _, w := range workload.All {
		b.Run(w.Name, func(b *testing.B) { measure(b, w, links) })
	}
}

func measure(b *testing.B, w workload.Workload, links workload.Links) {
	game := workload.Start(b, w)
	crew, err := game.Connect(links)
	require.NoError(b, err)
	crew.Measure(b, workload.WarmTicks)
	if stats := game.Server.Stats(); stats.Tick == allTicks && workload.EnvSeed(b) == 1 {
		assert.Equal(b, peersPairs[w.Name], stats.Pairs, "pairs")
	}
}

func TestWorkloadsHaveThePeersPairs(t *testing.T) {
	for _, w := range []workload.Workload{workload.Arena, workload.Arena3D, workload.Royale, workload.Royale3D} {
		t.Run(w.Name, func(t *testing.T) { assertPeersPairs(t, w) })
	}
}

func assertPeersPairs(t *testing.T, w workload.Workload) {
	game, err := workload.New(w, 1, w.NewSchema())
	require.NoError(t, err)
	for range allTicks {
		require.NoError(t, game.Server.Tick())
	}
	assert.Equal(t, peersPairs[w.Name], game.Server.Stats().Pairs)
}
