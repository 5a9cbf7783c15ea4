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

type (
	aim     struct{ At [2]sightline.Entity }
	summon  struct{ Minion sightline.Entity }
	warband struct {
		Members []sightline.Entity
		Roles   map[string]*summon
	}
	// grudges is never registered, so it may hold what cannot be sent.
	grudges struct {
		against map[sightline.Entity]int
		Next    *grudges
	}
)

func newKeepingGame(t *testing.T) *game {
	schema := newSchema()
	sightline.Replicate[aim](schema)
	sightline.Replicate[summon](schema)
	sightline.ReplicateStored[warband](schema)
	sightline.RegisterEvent[summon](schema)
	g := &game{Game: sightlinetest.New(t, schema)}
	g.client = g.Join(transport.Faults{})
	return g
}

func TestAKeptPlaceholderBecomesItsEntity(t *testing.T) {
	for when, inside := range map[string]bool{"inside the query": true, "after it": false} {
		t.Run(when, func(t *testing.T) {
			g := newKeepingGame(t)
			mage := g.unit(1)
			sightline.Set(g, mage, aim{})
			var heard, told []sightline.Entity
			sightline.OnEvent(g.client.Client, func(s summon) { heard = append(heard, s.Minion) })
			sightline.OnTell(g.Server, func(_ sightline.Entity, s warband) { told = append(told, s.Members...) })
			g.Step(2)
			keep := func(imp sightline.Entity) {
				sightline.Get[aim](g, mage).At[1] = imp
				sightline.Set(g, mage, summon{imp})
				require.NoError(t, sightline.StoreOf[warband](g).Set(mage, warband{[]sightline.Entity{imp}, map[string]*summon{"tank": {imp}}}))
				require.NoError(t, sightline.StoreOf[grudges](g).Edit(mage, func(all *grudges) {
					all.against, all.Next = map[sightline.Entity]int{imp: 3}, all
				}))
				require.NoError(t, sightline.Emit(g, summon{imp}, sightline.Involving(imp)))
				require.NoError(t, sightline.Tell(g, mage, warband{Members: []sightline.Entity{imp}}))
			}
			var placeholder sightline.Entity
			inQuery(g, func() {
				placeholder = g.unit(2)
				if inside {
					keep(placeholder)
				}
			})
			if !inside {
				keep(placeholder)
			}
			assert.Equal(t, []summon{{find(g, 2)}}, held[summon](g), "before the tick")
			g.Step(2)

			for _, side := range []sightline.Side{g, g.client} {
				imp := find(side, 2)
				require.False(t, imp.IsZero())
				assert.Equal(t, []aim{{[2]sightline.Entity{1: imp}}}, held[aim](side))
				assert.Equal(t, []summon{{imp}}, held[summon](side))
				stored, _ := sightline.StoreOf[warband](side).Get(find(side, 1))
				assert.Equal(t, warband{[]sightline.Entity{imp}, map[string]*summon{"tank": {imp}}}, stored)
			}
			private, _ := sightline.StoreOf[grudges](g).Get(mage)
			assert.Equal(t, map[sightline.Entity]int{find(g, 2): 3}, private.against)
			assert.Equal(t, []sightline.Entity{find(g.client, 2)}, heard)
			assert.Equal(t, []sightline.Entity{find(g, 2)}, told)

			require.ErrorIs(t, sightline.Emit(g, summon{placeholder}, sightline.ToEveryone()), ecs.ErrPlaceholder)
			sightline.Set(g, mage, summon{placeholder})
			require.ErrorIs(t, g.Tick(), ecs.ErrPlaceholder)
		})
	}
}

func TestTheNextSystemFindsTheEntityThatALaterSpawnMade(t *testing.T) {
	g := newKeepingGame(t)
	sightline.Set(g, g.unit(1), aim{})
	g.AddSystem(func(sim *sightline.Sim) {
		for _, a := range sightline.All[aim](sim) {
			var second sightline.Entity
			sim.Spawn(func(first sightline.Entity) { sightline.Set(sim, first, summon{second}) })
			second = g.unit(2)
			a.At[0] = second
		}
	})
	var aims []aim
	g.AddSystem(func(sim *sightline.Sim) { aims = held[aim](sim) })
	g.Step(1)
	assert.Equal(t, []aim{{[2]sightline.Entity{find(g, 2)}}}, aims)
	assert.Equal(t, []summon{{find(g, 2)}}, held[summon](g))
}
