package integration

import (
	"testing"

	"github.com/mlange-42/arche/ecs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
)

// inQuery calls f with the world locked by one of the game's own queries.
func (g *game) inQuery(f func()) {
	q := g.World.Query(ecs.All())
	f()
	q.Close()
}

func TestEveryCallWorksInsideAQuery(t *testing.T) {
	g := newGame(t)
	doomed, horse, rider, spy, secret := g.unit(1), g.unit(2), g.unit(3), g.unit(4), g.unit(5)
	own := g.World.NewEntity(g.healthID)
	sightline.Set(g, horse, armour{1})
	g.Step(1)
	g.inQuery(func() {
		assert.True(t, g.unit(6).IsZero(), "the spawn waits")
		_, err := g.SpawnPiece(horse, func(e ecs.Entity) { sightline.Set(g, e, health{7}) })
		require.NoError(t, err)
		g.Adopt(own)
		g.Despawn(doomed)
		assert.False(t, g.Alive(doomed))
		require.NoError(t, g.Attach(rider, horse))
		assert.Equal(t, horse, g.Parent(rider))
		assert.Error(t, g.Attach(horse, rider), "a cycle through an attachment that waits")
		assert.True(t, g.HideFrom(g.client.ID, spy))
		sightline.Set(g, secret, sightline.ScopeListed)
		g.AcquireVisibility(g.client.ID, secret)
		g.Release(g.AcquireVisibility(g.client.ID, spy))
		sightline.Remove[armour](g, horse)
		sightline.Set(g, rider, armour{2})
		require.NoError(t, sightline.StoreOf[title](g).Set(rider, title{"knight"}))
	})
	g.Step(1)
	assert.ElementsMatch(t, []health{{0}, {2}, {3}, {5}, {6}, {7}}, held[health](g.client))
	assert.Equal(t, []armour{{2}}, held[armour](g.client))
	assert.Equal(t, find(g.client, 2), g.client.Parent(find(g.client, 3)))
	assert.Equal(t, map[int]sightline.Reason{1: sightline.Destroyed, 4: sightline.Hidden}, g.removed)
}

func TestAnEntityAdoptedInsideAQueryCanBeHiddenAndAttachedAtOnce(t *testing.T) {
	g := newGame(t)
	spy, rider, horse := g.World.NewEntity(g.healthID), g.World.NewEntity(g.armourID), g.unit(1)
	g.inQuery(func() {
		g.Adopt(spy)
		assert.True(t, g.HideFrom(g.client.ID, spy))
		g.HideFrom(g.client.ID, horse)
		g.Adopt(rider)
		assert.NoError(t, g.Attach(rider, horse))
	})
	g.Step(1)
	assert.Empty(t, held[health](g.client))
	assert.Empty(t, held[armour](g.client))
}

func TestTheLastWriteInAQueryWins(t *testing.T) {
	g := newGame(t)
	a, b, c := g.unit(1), g.unit(2), g.unit(3)
	g.inQuery(func() {
		g.Spawn(nil)
		sightline.Set(g, a, health{10})
		sightline.Get[health](g, a).Points++
		sightline.Remove[health](g, b)
		sightline.Set(g, b, health{20})
		sightline.Set(g, c, health{30})
		sightline.Remove[health](g, c)
		sightline.Set(g, c, armour{1})
		sightline.Set(g, c, armour{2})
	})
	g.Step(1)
	assert.ElementsMatch(t, []health{{11}, {20}}, held[health](g.client))
	assert.Equal(t, []armour{{2}}, held[armour](g.client))
}

func TestWhatWaitedForAQueryIsThereAfterIt(t *testing.T) {
	g := newGame(t)
	e := g.unit(1)
	g.inQuery(func() { sightline.Set(g, e, armour{3}) })
	assert.Equal(t, &armour{3}, sightline.Get[armour](g, e))
}

func TestLeavingALoopEarlyUnlocksTheWorld(t *testing.T) {
	g := newGame(t)
	g.unit(1)
	g.unit(2)
	for range sightline.All[health](g) {
		g.unit(3)
		break
	}
	assert.Len(t, held[health](g), 3)
}
