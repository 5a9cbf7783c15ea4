package bench

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline/bench/workload"
	"github.com/sightline/sightline/transport"
)

// burst makes one direction of a link lose 5% of its packets in outages, whose mean length is 3 ticks.
type burst struct{ out bool }

func (b *burst) apply(random *rand.Rand, faults *transport.Faults) {
	const share, meanTicks = 0.05, 3.0
	if b.out {
		b.out = random.Float64() >= 1/meanTicks
	} else {
		b.out = random.Float64() < share/(1-share)/meanTicks
	}
	if b.out {
		faults.Loss = 1
	}
}

// lossyGame has a real client for each round trip, and counts the ticks in which each applies a new frame.
type lossyGame struct {
	*workload.Game
	tb       testing.TB
	decoders []*workload.Decoder
	bursts   [][2]burst // by decoder; nil if packets are lost one by one
	random   *rand.Rand
	ticks    int
	applied  []int // by decoder
}

func newLossyGame(tb testing.TB, w workload.Workload, inBursts bool) *lossyGame {
	g := &lossyGame{Game: workload.Start(tb, w), tb: tb, random: rand.New(rand.NewPCG(uint64(workload.EnvSeed(tb)), 0))}
	g.decoders = newDecoders(tb, g.Game, workload.Lossy, 0, 1, 2, 3, 4, 5, 6, 7, 8)
	g.applied = make([]int, len(g.decoders))
	if inBursts {
		g.bursts = make([][2]burst, len(g.decoders))
	}
	for range workload.WarmTicks {
		g.tick()
	}
	g.ticks = 0
	clear(g.applied)
	return g
}

func (g *lossyGame) tick() {
	for i := range g.bursts {
		toClient, toServer := workload.Far(g.decoders[i].Number)
		g.bursts[i][0].apply(g.random, &toClient)
		g.bursts[i][1].apply(g.random, &toServer)
		g.decoders[i].Link.SetFaults(toClient, toServer)
	}
	require.NoError(g.tb, g.Server.Tick())
	g.ticks++
	for i, d := range g.decoders {
		before := d.Stats().ServerTick
		require.NoError(g.tb, d.Step())
		if d.Stats().ServerTick > before {
			g.applied[i]++
		}
	}
}

// shares returns the share of ticks with a new frame, over all clients and for the worst off.
func (g *lossyGame) shares() (mean, least float64) {
	for _, applied := range g.applied {
		mean += float64(applied) / float64(g.ticks*len(g.applied))
	}
	return mean, float64(slices.Min(g.applied)) / float64(g.ticks)
}

// BenchmarkAppliedFrames is for its metrics, not its time. It wants about -benchtime 2000x.
func BenchmarkAppliedFrames(b *testing.B) {
	for _, w := range []workload.Workload{workload.Arena3D, workload.MMO3D} {
		for _, loss := range []string{"lossy", "bursts"} {
			b.Run(w.Name+"/"+loss, func(b *testing.B) {
				g := newLossyGame(b, w, loss == "bursts")
				for b.Loop() {
					g.tick()
				}
				mean, least := g.shares()
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(mean, "applied")
				b.ReportMetric(least, "least-applied")
			})
		}
	}
}

func TestLossSeldomLeavesATickWithoutAFrame(t *testing.T) {
	play := func(inBursts bool) (mean, least float64) {
		g := newLossyGame(t, workload.Arena3D, inBursts)
		for range 600 {
			g.tick()
		}
		return g.shares()
	}
	_, least := play(false)
	assert.GreaterOrEqual(t, least, 0.9, "when packets are lost one by one")
	// An outage may cost its own length and a round trip, which would leave 85%.
	mean, _ := play(true)
	assert.GreaterOrEqual(t, mean, 0.8, "when packets are lost in bursts")
}
