package game_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/examples/shooter/game"
	"github.com/sightline/sightline/sightlinetest"
	"github.com/sightline/sightline/transport"
)

// poorLink has a round trip of about 150 ms.
var poorLink = transport.Faults{Delay: 4, Jitter: 1, Loss: 0.05}

// field is the rules alone, with no match round them.
type field struct {
	*sightlinetest.Game
	t    *testing.T
	hits []game.Hit
}

type player struct {
	*sightlinetest.Client
	controls game.Controls
}

func newField(t *testing.T) *field {
	f := &field{t: t, Game: sightlinetest.New(t, game.Schema(),
		sightline.DefaultScope(sightline.ScopeSight), sightline.LagCompensation(400*time.Millisecond))}
	require.NoError(t, game.SetUpServer(f.Server, func(hit game.Hit) { f.hits = append(f.hits, hit) }))
	t.Cleanup(func() { assert.Empty(t, f.TakeFaults()) })
	return f
}

func (f *field) enter(team sightline.TeamID, at game.Transform) *player {
	p := &player{Client: f.Join(poorLink), controls: game.Controls{Aim: at.Facing}}
	require.NoError(f.t, game.SetUpClient(p.Client.Client))
	// As a modified client might, it gives an input for all that it owns, and not only for its soldier.
	sightline.ProvideInput(p.Client.Client, func(sightline.Entity) (game.Controls, bool) { return p.controls, true })
	f.SetTeam(p.ID, team)
	require.NoError(f.t, game.SpawnSoldier(f.Sim, p.ID, "someone", at))
	return p
}

func count[T any](side sightline.Side) (n int) {
	for range sightline.All[T](side) {
		n++
	}
	return n
}

func TestAPlayerGetsOnlyTheEnemiesInSight(t *testing.T) {
	for name, c := range map[string]struct {
		enemy    game.Transform
		soldiers int
	}{
		"ahead":         {game.Transform{X: 12.5, Y: 15.5}, 2},
		"at their back": {game.Transform{X: 5, Y: 15.5}, 2},
		"behind":        {game.Transform{X: 2, Y: 15.5}, 1},
		"past a wall":   {game.Transform{X: 15, Y: 11.5}, 1},
		"too far":       {game.Transform{X: 24, Y: 15.5}, 1},
	} {
		t.Run(name, func(t *testing.T) {
			f := newField(t)
			red := f.enter(game.Red, game.Transform{X: 6.5, Y: 15.5})
			f.enter(game.Blue, c.enemy)
			f.Step(30)
			assert.Equal(t, c.soldiers, count[game.Soldier](red))
			assert.Equal(t, 1, count[game.Launcher](red), "an enemy's launcher is private")
		})
	}
}

func TestASoldierSlidesAlongAWallWithNoRollback(t *testing.T) {
	f := newField(t)
	red := f.enter(game.Red, game.Transform{X: 10.5, Y: 2})
	f.Step(60)
	red.controls = game.Controls{MoveX: 1, MoveY: -1, Aim: 1}
	f.Step(60)
	red.controls = game.Controls{}
	f.Step(30)
	at := game.PlaceOf(f, f.Pawn(red.ID))
	assert.InDelta(t, 10.5+game.WalkingSpeed/math.Sqrt2, at.X, 0.2, "a client may run a tick or two more, to set its clock")
	assert.InDelta(t, 1+game.SoldierRadius, at.Y, 0.01)
	assert.Zero(t, red.Stats().Rollbacks)
}

func TestTheRifleHitsARunnerWhereTheyWereDrawn(t *testing.T) {
	f := newField(t)
	red, blue := f.enter(game.Red, game.Transform{X: 7.5, Y: 13}), f.enter(game.Blue, game.Transform{X: 11.5, Y: 10})
	red.DrawAt(sightline.Entity{}) // a client that draws is judged by what it drew
	f.Step(60)
	blue.controls.MoveY = 1
	f.Step(45)
	from := game.PlaceOf(red, red.Pawn(red.ID))
	enemies := slices.Collect(game.Enemies(red, game.Red))
	require.Len(t, enemies, 1)
	drawn, _ := red.DrawAt(enemies[0])
	red.controls = game.Controls{Aim: float32(game.Bearing(from, drawn)), Fire: true}
	f.Step(1)
	red.controls.Fire = false
	for tick := 0; tick < 30 && len(f.hits) == 0; tick++ {
		f.Step(1)
	}
	assert.Greater(t, game.Distance(drawn, game.PlaceOf(f, f.Pawn(blue.ID))), 2*game.SoldierRadius, "the runner has moved on")
	require.Len(t, f.hits, 1)
	assert.Equal(t, f.Pawn(blue.ID), f.hits[0].Victim)
}

func TestAWallStopsTheRifleEvenIfATeammateSeesTheEnemy(t *testing.T) {
	f := newField(t)
	red := f.enter(game.Red, game.Transform{X: 11.5, Y: 12.5})
	f.enter(game.Red, game.Transform{X: 16.5, Y: 12.5})
	f.enter(game.Blue, game.Transform{X: 15, Y: 12.5})
	red.controls.Fire = true
	f.Step(60)
	assert.Equal(t, 3, count[game.Soldier](red))
	assert.InDelta(t, 1.5, sightline.Get[game.Rifle](f, f.Pawn(red.ID)).Reach, 0.1)
	assert.Empty(t, f.hits)
}

func TestARocketLeavesAtOnceAndItsBlastSparesTheSheltered(t *testing.T) {
	f := newField(t)
	red := f.enter(game.Red, game.Transform{X: 7, Y: 12.5})
	exposed := f.enter(game.Blue, game.Transform{X: 12, Y: 13.5})
	f.enter(game.Blue, game.Transform{X: 14.5, Y: 12.5})
	confirmed := 0
	red.OnConfirmed(func(sightline.Entity) { confirmed++ })
	f.Step(60)
	red.controls.Launch = true
	f.Step(2)
	assert.Equal(t, 1, count[game.Rocket](red))
	assert.Zero(t, count[game.Rocket](f))
	f.Step(90)
	assert.Equal(t, 1, confirmed)
	assert.Zero(t, count[game.Rocket](red))
	assert.Zero(t, red.Stats().Rollbacks)
	require.Len(t, f.hits, 1)
	assert.Equal(t, f.Pawn(exposed.ID), f.hits[0].Victim)
}
