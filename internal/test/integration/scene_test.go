package integration

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/sightlinetest"
)

func TestAScopeRemovedInsideAQueryCountsAtOnce(t *testing.T) {
	g := sightlinetest.New(t, sightline.NewSchema(), sightline.DefaultScope(sightline.ScopeListed))
	player, e := g.AddPlayer(), g.Spawn(nil)
	sightline.Set(g, e, sightline.ScopeTeam)
	for range sightline.All[sightline.Scope](g) {
		sightline.Remove[sightline.Scope](g, e)
		require.True(t, g.ShowTo(player, e))
	}
	g.Step(1)
	require.True(t, g.Receives(player, e))
}

func TestAScopeSetAgainInsideAQueryCountsAtOnce(t *testing.T) {
	g := sightlinetest.New(t, sightline.NewSchema())
	player, e := g.AddPlayer(), g.Spawn(nil)
	sightline.Set(g, e, sightline.ScopeTeam)
	for range sightline.All[sightline.Scope](g) {
		sightline.Remove[sightline.Scope](g, e)
		sightline.Set(g, e, sightline.ScopeListed)
		require.True(t, g.ShowTo(player, e))
	}
	g.Step(1)
	require.True(t, g.Receives(player, e))
}

func TestATypeIsFoundOnceTheWorldHasIt(t *testing.T) {
	type Late struct{ N int }
	g := sightlinetest.New(t, sightline.NewSchema())
	e := g.Spawn(nil)
	require.Nil(t, sightline.Get[Late](g, e))
	require.Zero(t, testing.AllocsPerRun(10, func() { sightline.Get[Late](g, e) }))
	g.World.Add(e, sightline.ComponentID[Late](g))
	require.Equal(t, &Late{}, sightline.Get[Late](g, e))
}

func TestAHideBeforeTheAdoptionHolds(t *testing.T) {
	for _, inQuery := range []bool{false, true} {
		g := sightlinetest.New(t, sightline.NewSchema())
		kept, lifted, liftedLater, e := g.AddPlayer(), g.AddPlayer(), g.AddPlayer(), g.World.NewEntity()
		for _, player := range g.Players() {
			require.False(t, g.HideFrom(player, e))
		}
		g.ResetVisibility(lifted, e)
		g.Step(2)

		query := g.Query()
		if !inQuery {
			query.Close()
		}
		g.Adopt(e)
		require.True(t, g.ShowTo(liftedLater, e))
		if inQuery {
			query.Close()
		}
		g.Step(1)
		require.False(t, g.Receives(kept, e))
		require.True(t, g.Receives(lifted, e))
		require.True(t, g.Receives(liftedLater, e))
	}
}

func TestAHideBeforeTheAdoptionEndsWithItsEntity(t *testing.T) {
	g := sightlinetest.New(t, sightline.NewSchema())
	player, first := g.AddPlayer(), g.World.NewEntity()
	g.HideFrom(player, first)
	g.World.RemoveEntity(first)
	second := g.World.NewEntity()
	require.Equal(t, first.ID(), second.ID())
	g.Adopt(second)
	g.Step(1)
	require.True(t, g.Receives(player, second))
}
