package integration

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/sightlinetest"
	"github.com/sightline/sightline/transport"
)

// inQuery needs an entity with health.
func inQuery(side sightline.Side, calls func()) {
	for range sightline.All[health](side) {
		calls()
		break
	}
}

func TestWhatIsHiddenThroughAPlaceholderIsNeverSent(t *testing.T) {
	hidden := func(g *game) sightline.Entity {
		e := g.unit(3)
		g.HideFrom(g.client.ID, e)
		return e
	}
	for name, hide := range map[string]func(g *game, e sightline.Entity){
		"HideFrom": func(g *game, e sightline.Entity) { g.HideFrom(g.client.ID, e) },
		"a scope":  func(g *game, e sightline.Entity) { sightline.Set(g, e, sightline.ScopeListed) },
		"Despawn":  func(g *game, e sightline.Entity) { g.Despawn(e) },
		"Attach":   func(g *game, e sightline.Entity) { require.NoError(t, g.Attach(e, hidden(g))) },
		"a Parent": func(g *game, e sightline.Entity) { sightline.Set(g, e, ecs.Parent{Entity: hidden(g)}) },
		"a Piece":  func(g *game, e sightline.Entity) { sightline.Set(g, e, ecs.Piece{Root: hidden(g)}) },
		"by a piece": func(g *game, e sightline.Entity) {
			piece, err := g.SpawnPiece(e, nil)
			require.NoError(t, err)
			g.HideFrom(g.client.ID, piece)
		},
		"ResetVisibility": func(g *game, e sightline.Entity) {
			sightline.Set(g, e, sightline.ScopeListed)
			g.ShowTo(g.client.ID, e)
			g.ResetVisibility(g.client.ID, e)
		},
		"Tell": func(g *game, e sightline.Entity) {
			sightline.OnTell(g.Server, func(to sightline.Entity, _ brain) { g.HideFrom(g.client.ID, to) })
			require.NoError(t, sightline.Tell(g, e, brain{}))
		},
	} {
		for when, inside := range map[string]bool{" inside the query": true, " after it": false} {
			t.Run(name+when, func(t *testing.T) {
				sightlinetest.RequireSecret(t, func(secret bool) *sightlinetest.Client {
					g := newGame(t)
					g.unit(1)
					g.Step(3)
					var e sightline.Entity
					if secret && inside {
						inQuery(g, func() { hide(g, g.unit(2)) })
					} else if secret {
						inQuery(g, func() { e = g.unit(2) })
						hide(g, e)
					}
					g.Step(3)
					return g.client
				})
			})
		}
	}
}

func TestCallsOnAPlaceholderReachItsEntityInOrder(t *testing.T) {
	g := newGame(t)
	g.unit(1)
	inQuery(g, func() {
		var horse sightline.Entity
		g.Spawn(func(rider sightline.Entity) { // it is made before the horse
			sightline.Set(g, rider, health{3})
			require.NoError(t, g.Attach(rider, horse))
		})
		horse = g.unit(0)
		sightline.Set(g, horse, health{2})
		sightline.Set(g, horse, armour{1})
		sightline.Remove[armour](g, horse)
		sightline.Set(g, horse, sightline.ScopeListed)
		g.ShowTo(g.client.ID, horse)
		assert.True(t, g.SetPawn(g.client.ID, horse))
	})
	g.Step(3)
	assert.ElementsMatch(t, []health{{1}, {2}, {3}}, held[health](g.client))
	assert.Empty(t, held[armour](g.client))
	assert.Equal(t, find(g, 2), g.Parent(find(g, 3)))
	assert.Equal(t, find(g, 2), g.Pawn(g.client.ID))
}

func TestAnEmptyReferenceIsNoPlaceholder(t *testing.T) {
	g := newGame(t)
	g.unit(1)
	inQuery(g, func() {
		g.unit(2)
		g.HideFrom(g.client.ID, sightline.Entity{})
		sightline.Set(g, sightline.Entity{}, sightline.ScopeListed)
		g.AcquireVisibility(g.client.ID, sightline.Entity{})
		g.Despawn(sightline.Entity{})
	})
	g.Step(3)
	assert.ElementsMatch(t, []health{{1}, {2}}, held[health](g.client))
}

func TestAPlaceholderThatCannotBeServedIsAnError(t *testing.T) {
	schema := newSchema()
	sightline.RegisterEvent[armour](schema)
	g := &game{Game: sightlinetest.New(t, schema)}
	player, cart := g.AddPlayer(), g.unit(1)
	var kept sightline.Entity
	inQuery(g, func() {
		kept = g.unit(2)
		require.ErrorIs(t, sightline.StoreOf[title](g).Set(kept, title{}), ecs.ErrPlaceholder)
		g.AcquireVisibility(player, kept)
		require.NoError(t, g.Attach(kept, cart))
		require.NoError(t, g.Attach(cart, kept))
	})
	require.ErrorIs(t, g.Tick(), ecs.ErrPlaceholder)
	faults := g.TakeFaults()
	require.Len(t, faults, 1)
	require.ErrorIs(t, faults[0], ecs.ErrCycle)

	inQuery(g, func() {
		g.unit(3)
		g.HideFrom(player, kept)
	})
	require.ErrorIs(t, g.Tick(), ecs.ErrPlaceholder)
	assert.True(t, g.Receives(player, find(g, 3)), "an old placeholder names no newer spawn")
	sightline.Set(g, kept, health{})
	require.ErrorIs(t, g.Tick(), ecs.ErrPlaceholder)
	require.ErrorIs(t, g.Attach(cart, kept), ecs.ErrPlaceholder)
	require.ErrorIs(t, sightline.Emit(g, armour{}, sightline.Involving(kept)), ecs.ErrPlaceholder)
}

func TestAPredictedSpawnHasAPlaceholderOnBothSides(t *testing.T) {
	schema := newSchema()
	mine := schema.Prefab("mine")
	g := &game{Game: sightlinetest.New(t, schema)}
	owner, other := g.Join(transport.Faults{}), g.Join(transport.Faults{})
	g.unit(1)
	g.Step(3)
	for _, sim := range []*sightline.Sim{owner.Sim, g.Sim} {
		inQuery(sim, func() {
			e, err := sim.SpawnPredicted(owner.ID, 7, mine, nil)
			require.NoError(t, err)
			sightline.Set(sim, e, armour{4})
			sim.HideFrom(other.ID, e)
		})
		assert.Equal(t, []armour{{4}}, held[armour](sim))
	}
	g.Step(3)
	assert.Equal(t, []armour{{4}}, held[armour](owner))
	assert.Empty(t, held[armour](other))
}

func TestAPlaceholderThatIsWrittenIntoAParentAttaches(t *testing.T) {
	g := newGame(t)
	rider := g.unit(1)
	sightline.Set(g, rider, ecs.Parent{})
	inQuery(g, func() { sightline.Get[ecs.Parent](g, rider).Entity = g.unit(2) })
	placeholder := sightline.Get[ecs.Parent](g, rider).Entity
	g.Step(2)
	assert.Equal(t, find(g.client, 2), g.client.Parent(find(g.client, 1)))

	sightline.Get[ecs.Parent](g, rider).Entity = placeholder // in a later tick
	g.Step(1)
	faults := g.TakeFaults()
	require.Len(t, faults, 1)
	require.ErrorIs(t, faults[0], ecs.ErrPlaceholder)
}
