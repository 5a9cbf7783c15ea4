package integration

import (
	"testing"

	arche "github.com/mlange-42/arche/ecs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/transport"
)

func TestASystemsPlainWritesToWhatIsNotPredictedDoNotStay(t *testing.T) {
	for name, write := range map[string]func(w *sightline.World, e sightline.Entity){
		"a value": func(w *sightline.World, e sightline.Entity) {
			(*health)(w.Get(e, arche.ComponentID[health](w))).Points = 9
		},
		"an addition": func(w *sightline.World, e sightline.Entity) { w.Add(e, arche.ComponentID[armour](w)) },
		"a removal":   func(w *sightline.World, e sightline.Entity) { w.Remove(e, arche.ComponentID[health](w)) },
		"a link": func(w *sightline.World, e sightline.Entity) {
			*(*ecs.Parent)(w.Get(e, arche.ComponentID[ecs.Parent](w))) = ecs.Parent{}
		},
		"the entity": func(w *sightline.World, e sightline.Entity) { w.RemoveEntity(e) },
	} {
		t.Run(name, func(t *testing.T) {
			g := newGame(t)
			require.NoError(t, g.Attach(g.unit(2), g.unit(1)))
			written := false
			g.client.AddSystem(func(sim *sightline.Sim) {
				if rider := find(sim, 2); !written && !rider.IsZero() {
					written = true
					write(sim.World, rider)
				}
			})
			g.Step(10)
			require.True(t, written)
			assert.ElementsMatch(t, []health{{1}, {2}}, held[health](g.client))
			assert.Empty(t, held[armour](g.client))
			assert.Equal(t, find(g.client, 1), g.client.Parent(find(g.client, 2)))
		})
	}
}

func TestAClientKnowsItsOwnTeamAndPawn(t *testing.T) {
	g := newGame(t)
	c, other := g.Join(transport.Faults{Delay: 2, Loss: 0.3}), g.client.ID
	hero, boat := g.unit(1), g.unit(2)
	sightline.Set(g, hero, sightline.Owner{Player: c.ID})
	g.SetTeam(other, 7)
	g.SetPawn(other, g.unit(3))
	for i, step := range []struct {
		change func()
		team   sightline.TeamID
		pawn   int
	}{
		{func() { g.SetTeam(c.ID, 7); g.SetPawn(c.ID, hero) }, 7, 1},
		{func() { g.SetPawn(c.ID, boat) }, 7, 2},
		{func() { g.HideFrom(c.ID, boat) }, 7, 0},
		{func() { g.ShowTo(c.ID, boat); g.SetTeam(c.ID, 8) }, 8, 2},
		{func() { serverEnd, clientEnd := transport.Pipe(); c = g.JoinOver(c.ID, serverEnd, clientEnd) }, 8, 2},
		{func() { g.Despawn(boat); g.unit(4); g.SetTeam(c.ID, 0) }, 0, 0},
	} {
		step.change()
		g.Step(30)
		assert.Equal(t, step.team, c.Team(c.ID), "step %d", i)
		assert.Equal(t, find(c, step.pawn), c.Pawn(c.ID), "step %d", i)
		assert.Zero(t, c.Team(other))
		assert.Zero(t, c.Pawn(other))
	}
}
