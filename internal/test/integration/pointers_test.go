package integration

import (
	"runtime"
	"strings"
	"testing"

	"github.com/mlange-42/arche/ecs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
)

type route struct{ Next struct{ Steps []int } }

func assertNamesTheFieldAndTheWayOut(t *testing.T, err error) {
	t.Helper()
	assert.ErrorContains(t, err, "route.Next.Steps")
	assert.ErrorContains(t, err, "StoreOf")
}

func TestAComponentWithAPointerIsRefusedWhereverItAppears(t *testing.T) {
	schema := newSchema()
	sightline.Replicate[route](schema)
	_, err := sightline.NewServer(sightline.NewWorld(), schema)
	assertNamesTheFieldAndTheWayOut(t, err)

	g := newGame(t)
	e, routeID := g.unit(1), ecs.ComponentID[route](g.World)
	own := g.World.NewEntity(routeID)
	g.Step(1) // the game's own entities are its own affair

	sightline.Set(g, e, route{})
	assertNamesTheFieldAndTheWayOut(t, g.Tick())
	assert.False(t, g.World.Has(e, routeID))

	g.World.Add(e, routeID)
	assertNamesTheFieldAndTheWayOut(t, g.Tick())
	g.World.Remove(e, routeID)
	g.Step(1)

	g.Adopt(own)
	assertNamesTheFieldAndTheWayOut(t, g.Tick())

	g.client.World.Add(find(g.client, 1), ecs.ComponentID[route](g.client.World))
	assertNamesTheFieldAndTheWayOut(t, g.client.Update())
}

func TestTheGamesOwnPointerComponentsCanBeRead(t *testing.T) {
	g := newGame(t)
	own := g.World.NewEntity(ecs.ComponentID[route](g.World))
	assert.NotNil(t, sightline.Get[route](g, own))
	assert.Len(t, held[route](g), 1)
	sightline.Remove[route](g, own)
	assert.Empty(t, held[route](g))
}

func TestAStoredValueOutlastsMovesAndEndsWithItsEntity(t *testing.T) {
	g := newGame(t)
	e, routes, titles := g.unit(1), sightline.StoreOf[route](g), sightline.StoreOf[title](g)
	require.NoError(t, routes.Edit(e, func(r *route) { r.Next.Steps = append(r.Next.Steps, 4, 5) }))
	require.NoError(t, titles.Set(e, title{strings.Repeat("a", 3)}))
	sightline.Set(g, e, armour{})
	runtime.GC()
	g.Step(2)
	kept, _ := routes.Get(e)
	assert.Equal(t, []int{4, 5}, kept.Next.Steps)
	sent, _ := sightline.StoreOf[title](g.client).Get(find(g.client, 1))
	assert.Equal(t, title{"aaa"}, sent)
	_, has := sightline.StoreOf[route](g.client).Get(find(g.client, 1))
	assert.False(t, has, "it was not registered")

	g.World.RemoveEntity(e)
	_, has = routes.Get(e)
	assert.False(t, has)
	assert.Error(t, routes.Set(e, route{}))
}

func TestAPointerToAValueIsToldApartFromOneInside(t *testing.T) {
	g := newGame(t)
	sightline.Set(g, g.unit(1), &armour{})
	const want = "*integration.armour is a pointer: give the integration.armour itself"
	require.ErrorContains(t, g.Tick(), want)
	require.ErrorContains(t, sightline.Emit(g, &armour{}, sightline.ToEveryone()), want)
}
