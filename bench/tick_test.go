package bench

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline/bench/workload"
)

func BenchmarkTick(b *testing.B) { measureWorkloads(b, workload.Perfect) }

func BenchmarkLossyTick(b *testing.B) { measureWorkloads(b, workload.Lossy) }

func measureWorkloads(b *testing.B, links workload.Links) {
	for _, w := range workload.All {
		b.Run(w.Name, func(b *testing.B) {
			game, err := workload.New(w, workload.EnvSeed(b), workload.NewSchema())
			require.NoError(b, err)
			crew, err := game.Connect(links)
			require.NoError(b, err)
			crew.Measure(b, workload.WarmTicks)
		})
	}
}
