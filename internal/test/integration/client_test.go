package integration

import (
	"testing"
	"time"

	"github.com/mlange-42/arche/ecs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/sightlinetest"
	"github.com/sightline/sightline/transport"
)

func TestAClientsOwnComponentsLastAsLongAsTheEntity(t *testing.T) {
	g := newGame(t)
	client, routes := g.client, sightline.StoreOf[route](g.client)
	client.OnSpawned(func(e ecs.Entity) {
		sightline.Set(client, e, brain{1})
		require.NoError(t, routes.Set(e, route{}))
	})
	client.OnRemoved(func(e ecs.Entity, _ sightline.Reason) {
		_, has := routes.Get(e)
		assert.True(t, has, "so that the game can free what it holds")
	})
	cursor := client.World.NewEntity(sightline.ComponentID[armour](client))
	e := g.unit(1)
	g.Step(2)
	first := find(client, 1)
	sightline.Get[brain](client, first).Mood = 2

	sightline.Set(g, e, armour{3})
	sightline.Get[health](g, e).Points = 4
	g.Step(2)
	sightline.Remove[armour](g, e)
	g.Step(2)
	assert.Equal(t, first, find(client, 4))
	assert.Equal(t, []brain{{2}}, held[brain](client))

	g.HideFrom(client.ID, e)
	g.Step(2)
	assert.Empty(t, held[brain](client))
	for range routes.All() {
		t.Error("a stored value outlived its entity")
	}
	g.ShowTo(client.ID, e)
	g.Step(2)
	assert.Equal(t, []brain{{1}}, held[brain](client))
	assert.True(t, client.Alive(cursor))
}

func TestAClientThatRemovesAServersEntityKeepsItsOwnIntact(t *testing.T) {
	g := newGame(t)
	e := g.unit(1)
	g.Step(2)
	gone := find(g.client, 1)
	g.client.World.RemoveEntity(gone)
	own := g.client.World.NewEntity()
	require.Equal(t, gone.ID(), own.ID())

	sightline.Set(g, e, health{2})
	sightline.Set(g, e, armour{2})
	g.unit(3)
	g.Step(3)
	assert.Empty(t, g.client.World.Ids(own))
	assert.ElementsMatch(t, []health{{2}, {3}}, held[health](g.client), "it comes back when it changes")

	g.Despawn(e)
	g.Step(2)
	assert.True(t, g.client.Alive(own))
}

func TestAClientWhoseWorldWasResetSaysSo(t *testing.T) {
	g := newGame(t)
	g.unit(1)
	g.Step(2)
	g.client.World.Reset()
	assert.ErrorContains(t, g.client.Update(), "world was Reset")

	g.Clients = nil
	serverEnd, clientEnd := transport.Pipe()
	next := g.JoinOver(g.client.ID, serverEnd, clientEnd, sightline.Resume(g.client.Token()))
	g.Step(3)
	assert.Equal(t, []health{{1}}, held[health](next))
}

func TestTheServersNextChangeReplacesWhatAClientWrote(t *testing.T) {
	g := newGame(t)
	e := g.unit(100)
	sightline.Set(g, e, armour{100})
	g.Step(2)
	mirrored := find(g.client, 100)
	sightline.Get[health](g.client, mirrored).Points = -7
	sightline.Remove[armour](g.client, mirrored)
	sightline.Set(g, e, health{101})
	sightline.Set(g, e, armour{101})
	g.Step(2)
	assert.Equal(t, []health{{101}}, held[health](g.client))
	assert.Equal(t, []armour{{101}}, held[armour](g.client))
}

func TestAdvanceSavesNoTimeUpWhileDisconnected(t *testing.T) {
	g := newGame(t)
	g.client.AddSystem(func(*sightline.Sim) {})
	g.Step(10)
	g.client.Link.ServerEnd().Close(transport.Closed{Code: transport.TimedOut})
	for range 600 {
		require.Error(t, g.client.Advance(17*time.Millisecond))
	}
	_, clientEnd := transport.Pipe()
	require.NoError(t, g.client.Reconnect(clientEnd))
	before := g.client.Now()
	require.NoError(t, g.client.Advance(17*time.Millisecond))
	assert.LessOrEqual(t, g.client.Now()-before, uint64(2))
}

func TestAdvanceMakesUpForAQuarterOfASecondAtMost(t *testing.T) {
	g := newGame(t)
	g.unit(1)
	require.NoError(t, g.Tick())
	g.client.Link.Advance()
	require.NoError(t, g.client.Advance(time.Second/100))
	require.NoError(t, g.client.Advance(-time.Hour))
	assert.Empty(t, held[health](g.client), "less than a tick has passed")
	require.NoError(t, g.client.Advance(time.Second/100))
	assert.Len(t, held[health](g.client), 1)

	schema := newSchema()
	mine := schema.Prefab("mine")
	client := sightlinetest.New(t, schema).Join(transport.Faults{}, sightline.PendingExpiry(20))
	pending, err := client.SpawnPredicted(client.ID, 1, mine, nil)
	require.NoError(t, err)
	require.NoError(t, client.Advance(time.Hour))
	assert.True(t, client.Alive(pending), "after 15 updates")
	require.NoError(t, client.Advance(time.Hour))
	assert.False(t, client.Alive(pending), "after 30")

	client.Close()
	var closed *transport.Closed
	require.ErrorAs(t, client.Advance(0), &closed)
}
