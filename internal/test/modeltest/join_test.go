package modeltest

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/sightlinetest"
	"github.com/sightline/sightline/transport"
)

func TestAJoinIntoAHugeViewCompletesUnderLoss(t *testing.T) {
	const entities, movers, patience = 100_000, 500, 2000
	schema := sightline.NewSchema(sightline.Precision(0.5))
	sightline.Replicate[Label](schema)
	g := sightlinetest.New(t, schema)
	all, ids := make([]entity, entities), []sightline.ID{sightline.ComponentID[Label](g), sightline.ComponentID[sightline.Position](g)}
	for i := range all {
		all[i] = g.Spawn(nil, ids...)
		sightline.Set(g, all[i], Label{label(i)})
		sightline.Set(g, all[i], sightline.Position{X: float64(i % 300), Y: float64(i / 300)})
	}
	c, held := g.Join(transport.Faults{Loss: 0.1, Delay: 2}), 0
	c.OnSpawned(func(entity) { held++ })
	for held < entities {
		for i := range movers {
			sightline.Get[sightline.Position](g, all[i*(entities/movers)]).X++
		}
		g.Step(1)
		require.Less(t, g.Now(), uint64(patience), "the client holds only %d", held)
	}
	t.Logf("the join took %d ticks and %d bytes", g.Now(), c.Stats().BytesReceived)
	g.Step(30)
	require.Equal(t, entities, held)
	for e, l := range sightline.All[Label](c) {
		if got, want := *sightline.Get[sightline.Position](c, e), *sightline.Get[sightline.Position](g, all[l.N]); got != want {
			require.Equal(t, want, got, "entity %d", l.N)
		}
		held--
	}
	require.Zero(t, held)
}
