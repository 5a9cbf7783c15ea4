package ecs_test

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
