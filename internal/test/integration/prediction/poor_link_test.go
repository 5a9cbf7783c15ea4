package prediction

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	sl "github.com/sightline/sightline"
)

func TestPlayOnAPoorLink(t *testing.T) {
	const ticks = 3600
	var planted, confirmed, rollbacks, lost, lead, bytes uint64
	for seed := range seeds(3) {
		g, random := newGame(t), rand.New(rand.NewPCG(seed, 0))
		g.Seed = seed
		p := g.join(poor)
		p.input = func() (Move, bool) {
			return Move{random.Float64() / 7, -random.Float64() / 9, random.IntN(10) == 0}, true
		}
		for range ticks {
			from, before, spawned := p.Now(), *sl.Get[sl.Position](p, p.own), p.heard["spawned"]
			wasRight := p.Stats().Rollbacks
			g.Step(1)
			for tick := from + 1; tick <= p.Now(); tick++ {
				if before.X += p.sent[tick].X; p.sent[tick].Plant {
					planted, spawned = planted+1, spawned+1
				}
			}
			if lead += uint64(p.lead(g)); p.Stats().Rollbacks == wasRight {
				require.InDelta(t, before.X, sl.Get[sl.Position](p, p.own).X, step, "the move shows on the tick of its input")
			}
			require.GreaterOrEqual(t, p.heard["spawned"], spawned, "so does the bomb")
		}
		p.input, bytes = nil, bytes+p.Stats().BytesSent
		g.Step(2 * fuse)
		g.requireInStep(p)
		require.Empty(t, having[Bomb](p))
		confirmed, rollbacks, lost = confirmed+p.Stats().Confirmed, rollbacks+p.Stats().Rollbacks, lost+g.statsOf(p.ID).InputsLost
	}
	all := float64(ticks * seeds(3))
	t.Logf("%.0f ticks: %d of %d bombs confirmed, %d rollbacks, %d inputs lost, a lead of %.1f ticks, %.0f bytes sent per tick",
		all, confirmed, planted, rollbacks, lost, float64(lead)/all, float64(bytes)/all)
	require.GreaterOrEqual(t, float64(confirmed), 0.99*float64(planted))
	require.Zero(t, rollbacks)
}
