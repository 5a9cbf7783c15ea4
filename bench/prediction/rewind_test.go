package prediction

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/bench/workload"
)

// BenchmarkLagCompensation ticks two games of mmo3d in turn, of which one keeps the past of its transforms.
func BenchmarkLagCompensation(b *testing.B) {
	var crews [2]*workload.Crew
	for i, options := range [][]sightline.ServerOption{nil, {sightline.LagCompensation(500 * time.Millisecond)}} {
		crew, err := workload.Start(b, workload.MMO3D, options...).Connect(workload.Perfect)
		require.NoError(b, err)
		crews[i] = crew
	}
	var totals [2]time.Duration
	tick := func() {
		for i, crew := range crews {
			took, err := crew.Tick()
			require.NoError(b, err)
			totals[i] += took
		}
	}
	for range warmTicks {
		tick()
	}
	clear(totals[:])
	for b.Loop() {
		tick()
	}
	b.ReportMetric(float64(totals[1])/float64(b.N), "ns/op")
	b.ReportMetric(float64(totals[0])/float64(b.N), "ns/op-without")
	b.ReportMetric(100*float64(totals[1]-totals[0])/float64(totals[0]), "%-added")
}
