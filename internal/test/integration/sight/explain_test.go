package sight

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/sightlinetest"
	"github.com/sightline/sightline/spatial"
	"github.com/sightline/sightline/systems/audience"
	"github.com/sightline/sightline/transport"
)

// watchtower has a player whose tower, entity 1, sees 10 m from the origin.
func watchtower(t *testing.T, schema *sightline.Schema) (g *sightlinetest.Game, player sightline.PlayerID, tower sightline.Entity) {
	g = sightlinetest.New(t, schema, sightline.DefaultScope(sightline.ScopeSight))
	player, tower = g.Join(transport.Faults{}).ID, spawnAt(g, 0)
	sightline.Set(g, tower, sightline.Owner{Player: player})
	sightline.Set(g, tower, sightline.Sight{Radius: 10})
	return g, player, tower
}

func TestExplanationsReadAsSentences(t *testing.T) {
	g, player, tower := watchtower(t, sightline.NewSchema())
	orc, rider := spawnAt(g, 5), spawnAt(g, 0)
	axe, _ := g.SpawnPiece(rider, nil)
	require.NoError(t, g.Attach(rider, orc))
	says := func(e sightline.Entity, want string) {
		t.Helper()
		g.Step(1)
		assert.Equal(t, want, g.Explain(player, e).String())
	}
	says(tower, "received: owned by player 1")
	says(orc, "received: in sight of 1")
	says(axe, "received: a piece of 3, which is attached under 2, which is in sight of 1")

	door, err := g.Walls.Add(spatial.Wall{From: spatial.Point{X: 2, Y: -1}, To: spatial.Point{X: 2, Y: 1}})
	require.NoError(t, err)
	says(rider, "hidden: attached under 2, which is behind wall 1")
	g.Walls.Remove(door)
	assert.Equal(t, "hidden: behind a wall", g.Explain(player, orc).String())

	sightline.Set(g, tower, sightline.Sight{Radius: 10, Facing: math.Pi, Angle: 1})
	says(orc, "hidden: outside the view cone of 1")
	sightline.Set(g, tower, sightline.Sight{Radius: 4})
	says(orc, "hidden: out of the range of 1")
	sightline.Set(g, orc, sightline.Layer{ID: 2})
	says(orc, "hidden: on a layer with no source of sight")
	sightline.Remove[sightline.Position](g, orc)
	says(orc, "hidden: out of sight, since it has no finite position")
	sightline.Set(g, orc, sightline.ScopeTeam)
	says(orc, "hidden: not owned by the team of player 1")

	reveal := g.AcquireVisibility(player, axe)
	says(axe, "received: a piece of 3, which is acquired by player 1")
	says(orc, "received: above 3, which is acquired by player 1")
	g.Release(reveal)
	g.Spectate(player, sightline.Watch{Team: 1})
	says(orc, "hidden: not received by those whom player 1 watches")
	g.Spectate(player, sightline.Watch{All: true})
	says(orc, "received: watched by player 1")
	assert.Equal(t, "hidden: player 9 was not in the game at the last commit", g.Explain(9, orc).String())
}

func TestComponentsAreExplainedByTheirAudiences(t *testing.T) {
	type (
		ammo struct{ Left int32 }
		loot struct{ Gold int32 }
	)
	schema := sightline.NewSchema()
	sightline.Replicate[ammo](schema, audience.Owner)
	sightline.Replicate[loot](schema, audience.Custom)
	sightline.Replicate[orders](schema, audience.Team)
	g, player, _ := watchtower(t, schema)
	require.NoError(t, sightline.SetRule[loot](g.Server, func(sightline.Entity, sightline.PlayerID, sightline.Entity) bool { return false }))
	orc := spawnAt(g, 5)
	sightline.Set(g, orc, ammo{})
	sightline.Set(g, orc, loot{})
	sightline.Set(g, orc, orders{})
	g.Step(1)
	var sentences []string
	for _, component := range g.Explain(player, orc).Components {
		sentences = append(sentences, component.String())
	}
	assert.Equal(t, []string{
		"Position is received: the player is in its Everyone audience",
		"ammo is hidden: only its owner has it",
		"loot is hidden: the last evaluation of its Custom audience left the player out",
		"orders is hidden: only its owner's team has it",
	}, sentences)
}

func TestBadSightIsNamedAndGivesNone(t *testing.T) {
	for want, sight := range map[string]sightline.Sight{
		"Radius:-3": {Radius: -3}, "Radius:NaN": {Radius: math.NaN()}, "Radius:+Inf": {Radius: math.Inf(1)},
		"Angle:-1": {Radius: 10, Angle: -1}, "Facing:NaN": {Radius: 10, Facing: math.NaN()}, "EyeHeight:+Inf": {Radius: 10, EyeHeight: math.Inf(1)},
	} {
		g, player, tower := watchtower(t, sightline.NewSchema())
		orc := spawnAt(g, 1)
		g.Step(1)
		sightline.Set(g, tower, sight)
		g.Step(2)
		faults := g.TakeFaults()
		require.Len(t, faults, 1)
		var fault *sightline.EntityError
		require.ErrorAs(t, faults[0], &fault)
		assert.Equal(t, tower, fault.Entity)
		assert.ErrorContains(t, fault, want)
		assert.False(t, g.Receives(player, orc))
		assert.Empty(t, g.SightOutline(nil, tower), want)
	}
}

func TestBadSizesAndOptionsAreNamed(t *testing.T) {
	g, player, _ := watchtower(t, sightline.NewSchema())
	giant := spawnAt(g, 11)
	sightline.Set(g, giant, sightline.Size{Radius: math.Inf(1)})
	g.Step(1)
	assert.ErrorContains(t, g.TakeFaults()[0], "entity 2: it counts as a point, since the radius of its Size is +Inf")
	assert.False(t, g.Receives(player, giant))
	for want, options := range map[string]sightline.SightOptions{
		"Margin of sight is -1": {Margin: -1}, "LookAhead of sight is NaN": {LookAhead: math.NaN()}, "LingerTicks of sight is -2": {LingerTicks: -2},
	} {
		_, err := sightline.NewServer(sightline.NewWorld(), sightline.NewSchema(), sightline.TuneSight(options))
		assert.ErrorContains(t, err, want)
	}
}

func TestTheMarginKeepsADiscWhoseOnlyUnblockedPartIsInIt(t *testing.T) {
	g := sightlinetest.New(t, sightline.NewSchema(), sightline.DefaultScope(sightline.ScopeSight),
		sightline.TuneSight(sightline.SightOptions{Margin: 2}))
	player, tower, giant := g.AddPlayer(), spawnAt(g, 0), spawnAt(g, 11)
	sightline.Set(g, tower, sightline.Owner{Player: player})
	sightline.Set(g, tower, sightline.Sight{Radius: 10})
	sightline.Set(g, giant, sightline.Size{Radius: 2})
	g.Step(1)
	_, err := g.Walls.Add(spatial.Wall{From: spatial.Point{X: 5, Y: -5}, To: spatial.Point{X: 5, Y: 0.87}})
	require.NoError(t, err)
	g.Step(1)
	assert.True(t, g.Receives(player, giant))
	sightline.Set(g, tower, sightline.Sight{Radius: 8})
	g.Step(1)
	assert.False(t, g.Receives(player, giant))
}
