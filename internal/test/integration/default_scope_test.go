package integration

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
)

func TestAForgottenDefaultScopeSendsNothing(t *testing.T) {
	g := newGame(t)
	scout, enemy := g.unit(1), g.unit(2)
	turret, err := g.SpawnPiece(scout, nil)
	require.NoError(t, err)
	g.unit(3) // it has no position, so it needs no scope
	sightline.Set(g, scout, sightline.Sight{Radius: 5})
	sightline.Set(g, scout, sightline.ScopeSight)
	sightline.Set(g, scout, sightline.Owner{Player: g.client.ID})
	for e, x := range map[sightline.Entity]float64{scout: 0, turret: 1, enemy: 50} {
		sightline.Set(g, e, sightline.Position{X: x})
	}
	for range 2 { // without the component, and with its zero value
		err := g.Tick()
		require.ErrorIs(t, err, sightline.ErrNoDefaultScope)
		require.ErrorContains(t, err, "DefaultScope(sightline.ScopeSight)")
		require.NoError(t, g.client.Update())
		require.Zero(t, g.client.Player(), "a frame came")
		sightline.Set(g, enemy, sightline.Scope(0))
	}

	sightline.Set(g, enemy, sightline.ScopeSight)
	g.Step(2)
	assert.ElementsMatch(t, []health{{1}, {3}}, held[health](g.client))
}
