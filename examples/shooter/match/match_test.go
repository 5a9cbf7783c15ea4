package match_test

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/examples/shooter/game"
	"github.com/sightline/sightline/examples/shooter/match"
	"github.com/sightline/sightline/replay"
	"github.com/sightline/sightline/sightlinetest"
	"github.com/sightline/sightline/transport"
)

func start(t *testing.T) *sightlinetest.Game {
	g := sightlinetest.New(t, game.Schema(), match.Options()...)
	require.NoError(t, match.Host(g.Server, match.Config{TeamSize: 3, Goal: 5, Seed: 1}))
	t.Cleanup(func() { assert.Empty(t, g.TakeFaults()) })
	return g
}

func scoreOf(side sightline.Side) (score game.Scoreboard) {
	for _, score = range sightline.StoreOf[game.Scoreboard](side).All() {
	}
	return score
}

func TestBotsGiveUpTheirSeatsAndTakeThemBack(t *testing.T) {
	g := start(t)
	lineUp := func(red, blue int) {
		t.Helper()
		g.Step(5)
		bots := map[sightline.TeamID]int{}
		for _, line := range scoreOf(g).Lines {
			if line.Bot {
				bots[line.Team]++
			}
		}
		assert.Equal(t, map[sightline.TeamID]int{game.Red: red, game.Blue: blue}, bots)
		assert.Len(t, g.Players(), 6)
	}
	first := g.Join(transport.Faults{})
	lineUp(2, 3)
	g.Join(transport.Faults{})
	lineUp(2, 2)
	g.RemovePlayer(first.ID, "goodbye")
	lineUp(3, 2)
}

func TestBotsPlayARoundToItsEndAndAnotherBegins(t *testing.T) {
	g := start(t)
	idler := g.Join(transport.Faults{})
	kills, byRocket := int32(0), 0
	sightline.OnEvent(idler.Client, func(killed game.Killed) {
		kills++
		if killed.ByRocket {
			byRocket++
		}
	})
	for scoreOf(idler).Winner == 0 {
		g.Step(game.TickRate)
		require.Less(t, g.Now(), uint64(3*60*game.TickRate), "nobody has won: %+v", scoreOf(idler))
	}
	score := scoreOf(idler)
	assert.Equal(t, int32(5), max(score.Red, score.Blue))
	assert.Equal(t, score.Red+score.Blue, kills)
	assert.Positive(t, byRocket)

	g.Step(7 * game.TickRate)
	assert.Zero(t, scoreOf(idler).Winner)
	assert.Zero(t, scoreOf(idler).Red+scoreOf(idler).Blue)
	assert.True(t, idler.Alive(idler.Pawn(idler.ID)))
}

func TestOnlyTheVictimGetsAKillCamAndItShowsTheKiller(t *testing.T) {
	g := sightlinetest.New(t, game.Schema(), match.Options()...)
	require.NoError(t, match.Host(g.Server, match.Config{Goal: 5}))
	victim, killer := g.Join(transport.Faults{}), g.Join(transport.Faults{})
	g.Step(10)
	*sightline.Get[game.Transform](g, g.Pawn(victim.ID)) = game.Transform{X: 8, Y: 15.5}
	*sightline.Get[game.Transform](g, g.Pawn(killer.ID)) = game.Transform{X: 2, Y: 15.5} // behind their back
	sightline.ProvideInput(killer.Client, func(sightline.Entity) (game.Controls, bool) { return game.Controls{Fire: true}, true })
	var film []byte
	for film == nil {
		g.Step(1)
		time.Sleep(time.Millisecond) // the film is made on another goroutine
		require.Empty(t, slices.Collect(game.Enemies(victim, game.Red)))
		require.Empty(t, maps.Collect(sightline.StoreOf[game.KillCam](killer).All()))
		require.Less(t, g.Now(), uint64(20*game.TickRate))
		for _, killCam := range sightline.StoreOf[game.KillCam](victim).All() {
			film = killCam.Film
		}
	}
	conn, err := replay.OpenFilm(film)
	require.NoError(t, err)
	watcher, err := sightline.NewClient(sightline.NewWorld(), game.Schema(), conn)
	require.NoError(t, err)
	hurts := 0
	sightline.OnEvent(watcher, func(game.Hurt) { hurts++ })
	for range 4 * game.TickRate {
		require.NoError(t, watcher.Update())
		enemies := slices.Collect(game.Enemies(watcher, game.Red))
		require.Len(t, enemies, 1)
		require.Nil(t, sightline.Get[game.Launcher](watcher, enemies[0]))
	}
	assert.Equal(t, 5, hurts)

	for size := 0; size < len(film); size += 97 { // a film that is cut short fails, or ends early
		if conn, err := replay.OpenFilm(film[:size]); err == nil {
			watcher, err := sightline.NewClient(sightline.NewWorld(), game.Schema(), conn)
			require.NoError(t, err)
			for tick := 0; tick < 4*game.TickRate && err == nil; tick++ {
				err = watcher.Update()
			}
			if err != nil {
				assert.ErrorContains(t, err, "damaged")
			}
		}
	}
}
