package integration

import (
	"errors"
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
)

// Despawning moves the last entity into the row that is freed, and so must wait until the rows have been read.
func TestAFaultHandlerMayDespawn(t *testing.T) {
	var g *game
	g = newGame(t, sightline.OnFault(func(err error) {
		fault, _ := errors.AsType[*sightline.EntityError](err)
		g.Despawn(fault.Entity)
	}))
	broken, last := g.unit(1), g.unit(2)
	sightline.Set(g, broken, sightline.Position{})
	sightline.Set(g, last, sightline.Position{})
	g.Step(2)
	sightline.Get[sightline.Position](g, broken).X = math.NaN()
	sightline.Get[health](g, broken).Points, sightline.Get[health](g, last).Points = 3, 4
	g.Step(1)
	require.ElementsMatch(t, []health{{3}, {4}}, held[health](g.client))
	g.Step(1)
	require.Equal(t, []health{{4}}, held[health](g.client))
}
