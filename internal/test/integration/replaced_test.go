package integration

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/sightlinetest"
	"github.com/sightline/sightline/transport"
)

func TestWhatIsShownAgainIsNeverHeldTwice(t *testing.T) {
	type Number struct{ N int }
	schema := sightline.NewSchema()
	sightline.Replicate[Number](schema)
	g, random := sightlinetest.New(t, schema, sightline.Budget(6000)), rand.New(rand.NewPCG(1, 1))
	c := g.Join(transport.Faults{Delay: 3, Loss: 0.3})
	roots := make([]sightline.Entity, 40)
	for i := range roots {
		roots[i] = g.Spawn(func(e sightline.Entity) { sightline.Set(g, e, Number{2 * i}) })
		_, err := g.SpawnPiece(roots[i], func(e sightline.Entity) { sightline.Set(g, e, Number{2*i + 1}) })
		require.NoError(t, err)
	}
	for range 400 {
		for _, root := range roots {
			if g.ShowTo(c.ID, root); random.IntN(12) == 0 {
				g.HideFrom(c.ID, root)
			}
		}
		g.Step(1)
		held := map[Number]bool{}
		for _, number := range sightline.All[Number](c) {
			require.False(t, held[*number])
			held[*number] = true
		}
	}
	require.NotZero(t, g.Stats().Players[0].FullFrames)
}
