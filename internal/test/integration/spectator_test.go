package integration

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/sightlinetest"
	"github.com/sightline/sightline/spatial"
	"github.com/sightline/sightline/systems/audience"
	"github.com/sightline/sightline/transport"
)

func TestASpectatorHearsWhatThoseItWatchesHear(t *testing.T) {
	schema := newSchema()
	sightline.RegisterEvent[title](schema)
	g := sightlinetest.New(t, schema)
	for i, team := range []sightline.TeamID{1, 1, 2} {
		player := g.AddPlayer()
		g.SetTeam(player, team)
		g.SetPawn(player, g.Spawn(func(e sightline.Entity) { sightline.Set(g, e, sightline.Position{X: float64(10 * i)}) }))
	}
	heard := map[sightline.Watch][]string{}
	for _, watch := range []sightline.Watch{{}, {Player: 1}, {Player: 3}, {Player: 1, Team: 1}, {All: true}} {
		c := g.Join(transport.Faults{})
		g.Spectate(c.ID, watch)
		sightline.OnEvent(c.Client, func(e title) { heard[watch] = append(heard[watch], e.Text) })
	}
	g.Step(2)
	require.NoError(t, sightline.Emit(g, title{"near 1 and 2"}, sightline.Near(0, spatial.Point{X: 5}, 5)))
	require.NoError(t, sightline.Emit(g, title{"team 2"}, sightline.ToTeam(2)))
	require.NoError(t, sightline.Emit(g, title{"whisper"}, sightline.ToPlayers(1)))
	g.Step(2)
	assert.Equal(t, map[sightline.Watch][]string{
		{Player: 1}: {"near 1 and 2"}, {Player: 3}: {"team 2"}, {Player: 1, Team: 1}: {"near 1 and 2"},
		{All: true}: {"near 1 and 2", "team 2"},
	}, heard)
}

func TestASpectatorIsShownPrivateComponentsOnlyIfTheGameChooses(t *testing.T) {
	y := newYard(t, 1, 50)
	require.NoError(t, sightline.SetRule[Loot](y.Server, y.admit, audience.Reach(4)))
	for i, pawn := range y.pawns {
		sightline.Set(y, pawn, sightline.Owner{Player: y.Clients[i].ID})
		sightline.Set(y, pawn, Ammo{i + 1})
	}
	spectator := y.Join(transport.Faults{})
	watch := func(w sightline.Watch) func() { return func() { y.Spectate(spectator.ID, w) } }
	for i, step := range []struct {
		change func()
		ammo   []Ammo
		loot   []Loot
	}{
		{watch(sightline.Watch{Player: 1}), nil, nil},
		{watch(sightline.Watch{Player: 1, Private: true}), []Ammo{{1}}, []Loot{{5}}},
		{func() { sightline.Set(y, y.pawns[0], Ammo{7}) }, []Ammo{{7}}, []Loot{{5}}},
		{func() { y.AcquireVisibility(spectator.ID, y.crate); y.HideFrom(1, y.crate) }, []Ammo{{7}}, nil},
		{watch(sightline.Watch{Player: 2, Private: true}), []Ammo{{2}}, nil},
		{watch(sightline.Watch{All: true, Private: true}), []Ammo{{7}, {2}}, []Loot{{5}}},
		{func() { sightline.Set(y, y.crate, Loot{6}) }, []Ammo{{7}, {2}}, []Loot{{6}}},
		{watch(sightline.Watch{}), nil, nil},
	} {
		step.change()
		y.Step(2)
		assert.ElementsMatch(t, step.ammo, held[Ammo](spectator), "step %d", i)
		assert.ElementsMatch(t, step.loot, held[Loot](spectator), "step %d", i)
	}
}
