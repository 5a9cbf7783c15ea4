package integration

import (
	"math/rand/v2"
	"testing"

	"github.com/mlange-42/arche/ecs"
	"github.com/mlange-42/arche/ecs/event"
	"github.com/mlange-42/arche/generic"
	"github.com/mlange-42/arche/listener"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/sightlinetest"
	"github.com/sightline/sightline/transport"
)

type transform struct {
	Yaw float32
	Pos struct{ X, Y, Z float32 }
}

func TestTheGamesOwnTransformIsThePosition(t *testing.T) {
	schema := newSchema(sightline.Transform[transform]("Pos.X", "Pos.Z", "Pos.Y"), sightline.Precision(0.5))
	g := sightlinetest.New(t, schema, sightline.DefaultScope(sightline.ScopeSight))
	client := g.Join(transport.Faults{})
	scout, bird := g.Spawn(nil), g.Spawn(nil)
	sightline.Set(g, scout, transform{})
	sightline.Set(g, scout, sightline.Owner{Player: client.ID})
	sightline.Set(g, scout, sightline.Sight{Radius: 10})
	sightline.Set(g, bird, health{1})
	sightline.Set(g, bird, transform{0.123, struct{ X, Y, Z float32 }{3.1, 500, 4}})
	g.Step(1)
	assert.Equal(t, &transform{0.123, struct{ X, Y, Z float32 }{3, 500, 4}}, sightline.Get[transform](client, find(client, 1)),
		"height does not count, and only the axes are rounded")
	assert.Empty(t, held[sightline.Position](client))
	assert.Empty(t, held[sightline.Position](g))

	sightline.Get[transform](g, bird).Pos.Z = 11
	g.Step(1)
	assert.Empty(t, held[health](client))
}

func TestATransformWithAWrongAxisIsRefusedByName(t *testing.T) {
	for _, axes := range [][3]string{{"Pos.X", "Pos.W", ""}, {"Pos.X", "Pos.X", ""}, {"Pos.X", "Pos", ""}} {
		_, err := sightline.NewServer(sightline.NewWorld(), sightline.NewSchema(sightline.Transform[transform](axes[0], axes[1], axes[2])))
		assert.ErrorContains(t, err, `"`+axes[1]+`"`)
	}
}

func TestOnlyAdoptedEntitiesAndRegisteredComponentsLeaveTheServer(t *testing.T) {
	g := newGame(t)
	units := generic.NewMap2[health, brain](g.World)
	early, late := units.NewWith(&health{1}, &brain{7}), units.NewWith(&health{2}, &brain{7})
	require.NoError(t, sightline.StoreOf[title](g).Set(late, title{"set before"}))
	g.Adopt(early)
	g.Step(2)
	assert.Equal(t, []health{{1}}, held[health](g.client))
	assert.Empty(t, held[brain](g.client))

	first := find(g.client, 1)
	g.Adopt(early)
	g.Adopt(late)
	g.Step(1)
	assert.ElementsMatch(t, []health{{1}, {2}}, held[health](g.client))
	assert.Equal(t, first, find(g.client, 1), "a second Adopt does nothing")
	text, _ := sightline.StoreOf[title](g.client).Get(find(g.client, 2))
	assert.Equal(t, title{"set before"}, text)
}

func TestAWorldServesOneSide(t *testing.T) {
	_, err := sightline.NewServer(newGame(t).World, newSchema())
	assert.ErrorContains(t, err, "already belongs to a server or a client")
}

func TestRemovingARootThroughArcheTakesAllBeneathIt(t *testing.T) {
	g := newGame(t)
	tank, rider := g.unit(1), g.unit(3)
	turret, err := g.SpawnPiece(tank, func(e ecs.Entity) { sightline.Set(g, e, health{2}) })
	require.NoError(t, err)
	require.NoError(t, g.Attach(rider, turret))
	g.Step(1)
	g.World.RemoveEntity(tank)
	g.Step(1)
	assert.Equal(t, map[int]sightline.Reason{1: sightline.Destroyed, 2: sightline.Destroyed, 3: sightline.Destroyed}, g.removed)
	assert.Empty(t, held[health](g))
}

func TestARecycledEntityInheritsNothing(t *testing.T) {
	g := newGame(t)
	old := g.unit(1)
	g.HideFrom(g.client.ID, old)
	require.NoError(t, sightline.StoreOf[title](g).Set(old, title{"old"}))
	g.Step(1)
	g.World.RemoveEntity(old)
	heir := g.unit(2)
	require.Equal(t, old.ID(), heir.ID())
	g.Step(1)
	assert.Equal(t, []health{{2}}, held[health](g.client))
	_, has := sightline.StoreOf[title](g.client).Get(find(g.client, 2))
	assert.False(t, has)

	g.World.RemoveEntity(heir)
	private := generic.NewMap1[health](g.World)
	private.NewWith(&health{3})
	g.Step(1)
	assert.Empty(t, held[health](g.client))
}

func TestResettingTheServersWorldStartsANewRound(t *testing.T) {
	g := newGame(t)
	g.unit(1)
	g.HideFrom(g.client.ID, g.unit(2))
	g.Step(1)
	g.World.Reset()
	g.unit(3)
	g.unit(4)
	g.Step(1)
	assert.ElementsMatch(t, []health{{3}, {4}}, held[health](g.client))
	assert.Equal(t, map[int]sightline.Reason{1: sightline.Destroyed}, g.removed)
}

func TestWhatWasAskedJustBeforeAResetIsForgotten(t *testing.T) {
	g := newGame(t)
	hidden, listed := g.unit(1), g.unit(2)
	g.Step(1)
	g.HideFrom(g.client.ID, hidden)
	sightline.Set(g, listed, sightline.ScopeListed)
	g.ShowTo(g.client.ID, listed)
	g.AcquireVisibility(g.client.ID, listed)
	g.World.Reset()
	g.unit(3)
	sightline.Set(g, g.unit(4), sightline.ScopeListed)
	g.HideFrom(g.client.ID, g.unit(5))
	g.Step(1)
	assert.Equal(t, []health{{3}}, held[health](g.client))
}

func TestAHideJustAfterAResetHolds(t *testing.T) {
	g := newGame(t)
	g.unit(1)
	g.Step(1)
	g.World.Reset()
	g.HideFrom(g.client.ID, g.unit(2))
	g.Step(1)
	assert.Empty(t, held[health](g.client))
}

type squad struct{ ecs.Relation }

func TestPlainArcheCallsAreFollowed(t *testing.T) {
	for seed := range uint64(5) {
		g, random := newGame(t), rand.New(rand.NewPCG(seed, 0))
		world, squadID := g.World, ecs.ComponentID[squad](g.World)
		var units []ecs.Entity
		for step := range 600 {
			units = append(units, world.NewEntity(g.healthID, squadID))
			(*health)(world.Get(units[step], g.healthID)).Points = step
			g.Adopt(units[step])
			e, other := units[random.IntN(len(units))], units[random.IntN(len(units))]
			if !world.Alive(e) || !world.Alive(other) || e == other { // arche panics on removing an entity related to itself
				continue
			}
			switch roll := random.IntN(100); {
			case roll < 25:
				world.RemoveEntity(e)
			case roll < 50:
				world.Relations().Set(e, squadID, other)
			case roll < 75 && !world.Has(e, g.armourID):
				world.Add(e, g.armourID)
				(*armour)(world.Get(e, g.armourID)).Class = step
			case roll < 75:
				world.Remove(e, g.armourID)
			case roll < 85:
				world.Batch().Add(new(ecs.All(g.armourID).Without(g.brain)), g.brain)
			case roll < 90:
				world.Batch().Remove(ecs.All(g.armourID, g.brain), g.armourID)
			case roll < 93:
				world.Batch().RemoveEntities(ecs.All(g.brain))
			}
			if random.IntN(3) == 0 {
				g.Step(1)
				require.Equal(t, armourByHealth(g), armourByHealth(g.client), "seed %d, step %d", seed, step)
			}
		}
	}
}

func armourByHealth(side sightline.Side) map[int]armour {
	units := map[int]armour{}
	for e, h := range sightline.All[health](side) {
		if units[h.Points] = (armour{-1}); sightline.Get[armour](side, e) != nil {
			units[h.Points] = *sightline.Get[armour](side, e)
		}
	}
	return units
}

func TestSightlinesComponentsCanBeWrittenThroughArche(t *testing.T) {
	g := newGame(t)
	horse, rider := g.unit(1), g.unit(2)
	require.NoError(t, g.Attach(rider, horse))
	scopes, owners := generic.NewMap1[sightline.Scope](g.World), generic.NewMap1[sightline.Owner](g.World)
	scopes.Assign(horse, new(sightline.ScopeListed))
	g.Step(1)
	assert.Empty(t, held[health](g.client))
	owners.Assign(rider, &sightline.Owner{Player: g.client.ID})
	g.Step(1)
	assert.Len(t, held[health](g.client), 2)
	owners.Remove(rider)
	g.Step(1)
	assert.Empty(t, held[health](g.client))
}

func TestListenersHearEverythingAndMayCallSightline(t *testing.T) {
	g := newGame(t)
	g.World.SetListener(new(listener.NewCallback(func(w *ecs.World, e ecs.EntityEvent) {
		switch {
		case e.Contains(event.EntityCreated) && w.Has(e.Entity, g.brain):
			g.Adopt(e.Entity)
			sightline.Set(g, e.Entity, armour{9})
		case e.Contains(event.EntityRemoved) && w.Has(e.Entity, g.brain):
			g.unit(100) // a wreck, spawned while arche holds its lock
		}
	}, event.All)))
	var heard []event.Subscription
	g.client.World.SetListener(new(listener.NewCallback(func(_ *ecs.World, e ecs.EntityEvent) {
		heard = append(heard, e.EventTypes&event.Entities)
	}, event.Entities)))

	own, spawned := g.World.NewEntity(g.healthID, g.brain), g.Spawn(nil, g.healthID, g.brain)
	g.AcquireVisibility(g.client.ID, own)
	g.Step(1)
	assert.Equal(t, []armour{{9}, {9}}, held[armour](g.client))
	assert.Equal(t, []event.Subscription{event.EntityCreated, event.EntityCreated}, heard)

	g.World.RemoveEntity(own)
	g.Despawn(spawned)
	g.Step(1)
	assert.Equal(t, []health{{100}, {100}}, held[health](g.client))
	assert.Contains(t, heard, event.EntityRemoved)
}
