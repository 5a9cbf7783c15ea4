package workload

import (
	"os"
	"runtime"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
)

// EnvSeed is the seed that the environment variable SEED names, or 1.
func EnvSeed(tb testing.TB) Seed {
	text := os.Getenv("SEED")
	if text == "" {
		return 1
	}
	seed, err := strconv.ParseUint(text, 10, 32)
	require.NoError(tb, err, "SEED")
	return Seed(seed)
}

// Start makes a workload's game, with its own schema and the seed of EnvSeed.
func Start(tb testing.TB, w Workload, options ...sightline.ServerOption) *Game {
	game, err := New(w, EnvSeed(tb), w.NewSchema(), options...)
	require.NoError(tb, err)
	return game
}

// Measure warms up, and then makes each op of a benchmark one tick. Only the server's time counts, and it
// returns the mean of that.
func (c *Crew) Measure(b *testing.B, warmTicks int) time.Duration {
	tick := func() time.Duration {
		took, err := c.Tick()
		if err != nil {
			b.Fatal(err)
		}
		return took
	}
	for range warmTicks {
		tick()
	}
	runtime.GC()
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	var total, worst time.Duration
	before, fullBefore := c.BytesSent(), c.FullFrames()
	b.ReportAllocs()
	for b.Loop() {
		took := tick()
		total, worst = total+took, max(worst, took)
	}
	b.ReportMetric(float64(total)/float64(b.N), "ns/op")
	b.ReportMetric(worst.Seconds()*1e3, "worst-ms")
	b.ReportMetric(float64(c.BytesSent()-before)/float64(b.N*max(1, len(c.ackers))), "B/player/tick")
	b.ReportMetric(float64(c.server.Stats().Pairs), "pairs")
	b.ReportMetric(float64(c.FullFrames()-fullBefore), "full-frames")
	b.ReportMetric(float64(memory.HeapAlloc)/1e6, "heap-MB")
	return total / time.Duration(b.N)
}
