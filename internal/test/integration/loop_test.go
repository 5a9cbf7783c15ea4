package integration

import (
	"context"
	"errors"
	"math"
	"testing"

	"github.com/mlange-42/arche/ecs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/sightlinetest"
	"github.com/sightline/sightline/transport"
)

func TestAnEnginesOwnSystemsRunBetweenTheHalvesOfATick(t *testing.T) {
	type order struct{}
	schema := newSchema()
	sightline.RegisterCommand[order](schema)
	g := sightlinetest.New(t, schema)
	client, e := g.Join(transport.Faults{}), g.Spawn(nil)
	var ran []string
	g.Step(2)
	sightline.OnCommand(g.Server, func(sightline.PlayerID, order) { ran = append(ran, "command") })
	g.AddSystem(func(*sightline.Sim) { ran = append(ran, "system") })
	g.Do(func() { ran = append(ran, "posted") })
	require.NoError(t, sightline.Send(client.Client, order{}))
	require.NoError(t, client.Update())

	require.ErrorContains(t, g.EndTick(), "must take turns")
	require.NoError(t, g.BeginTick())
	require.ErrorContains(t, g.BeginTick(), "must take turns")
	ran = append(ran, "engine")
	sightline.Set(g, e, health{5})
	require.NoError(t, g.EndTick())
	require.NoError(t, client.Update())
	assert.Equal(t, []string{"posted", "command", "engine", "system"}, ran)
	assert.Equal(t, []health{{5}}, held[health](client))
}

func TestAQueryLeftOpenFailsTheTickUntilItIsClosed(t *testing.T) {
	for name, leaveOpen := range map[string]func(g *game, open func()){
		"between ticks": func(_ *game, open func()) { open() },
		"posted":        func(g *game, open func()) { g.Do(open) },
		"in a system":   func(g *game, open func()) { g.AddSystem(func(*sightline.Sim) { open() }) },
		"at the commit": func(g *game, open func()) { g.OnGained(func(sightline.PlayerID, ecs.Entity) { open() }) },
	} {
		t.Run(name, func(t *testing.T) {
			g := newGame(t)
			g.Step(2)
			g.unit(1)
			var q *ecs.Query
			leaveOpen(g, func() {
				if q == nil {
					q = new(g.World.Query(ecs.All()))
				}
			})
			require.ErrorContains(t, errors.Join(g.Tick(), g.Tick()), "a query was neither run to its end nor closed")
			q.Close()
			g.Step(2)
			assert.Equal(t, []health{{1}}, held[health](g.client))
		})
	}
}

func TestRunEndsWithItsContextAndTellsTheClients(t *testing.T) {
	g := newGame(t, sightline.TickRate(1000))
	g.unit(1)
	ctx, stop := context.WithCancel(t.Context())
	g.AddSystem(func(sim *sightline.Sim) {
		if sim.Now() == 5 {
			stop()
		}
	})
	require.NoError(t, g.Run(ctx))
	assert.EqualValues(t, 5, g.Now())
	why, closed := errors.AsType[*transport.Closed](g.client.Update())
	require.True(t, closed)
	assert.Equal(t, transport.ShuttingDown, why.Code)
}

func TestRunEndsWithAMistakeInTheGamesCode(t *testing.T) {
	g := newGame(t)
	g.AddSystem(func(*sightline.Sim) { assert.ErrorContains(t, g.Tick(), "no system or callback may call them") })
	g.AddSystem(func(sim *sightline.Sim) { sightline.MarkChanged[brain](sim, ecs.Entity{}) })
	assert.ErrorContains(t, g.Run(t.Context()), "brain is not in the schema")
}

func TestAFaultNamesItsEntityAndItsHandlerMayDespawnIt(t *testing.T) {
	var g *game
	var faulty []ecs.Entity
	g = newGame(t, sightline.DefaultScope(sightline.ScopeEveryone), sightline.OnFault(func(fault error) {
		about, is := errors.AsType[*sightline.EntityError](fault)
		require.True(t, is, fault)
		faulty = append(faulty, about.Entity)
		g.Despawn(about.Entity)
	}))
	lost, blind := g.unit(1), g.unit(2)
	g.unit(3)
	g.Step(1)
	sightline.Set(g, lost, sightline.Position{X: math.NaN()})
	sightline.Set(g, blind, sightline.Sight{Radius: -1})
	g.Step(2)
	assert.ElementsMatch(t, []ecs.Entity{lost, blind}, faulty)
	assert.Equal(t, []health{{3}}, held[health](g.client))
}
