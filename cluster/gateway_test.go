package cluster

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/sightlinetest"
	"github.com/sightline/sightline/spatial"
)

func TestAGatewayGetsOnlyWhatItsPlayersCould(t *testing.T) {
	rig := newRig(t, gameConfig(6), 3, 2)
	near, far := rig.join(0), rig.join(1)
	w := rig.Workers[0].Server
	const word = "a word for those who opened it"
	for i, c := range []*sightlinetest.Client{near, far} {
		hero := spawnWalker(w.Sim, 1+i, 5+50*float64(i), 0)
		sightline.Set(w, hero, sightline.ScopeSight)
		sightline.Set(w, hero, sightline.Owner{Player: c.ID})
		sightline.Set(w, hero, sightline.Sight{Radius: 3})
	}
	flag := spawnWalker(w.Sim, 3, 5, 0)
	sightline.Set(w, flag, sightline.Owner{Player: near.ID})
	sightline.Set(w, flag, Secret{1})
	sightline.Set(w, flag, Plan{1})
	sightline.Set(w, flag, Health{1, 2})
	w.SetPawn(near.ID, flag)
	require.NoError(t, sightline.StoreOf[Loot](w).Set(flag, Loot{[]string{word}}))
	require.NoError(t, sightline.StoreOf[Openers](w).Set(flag, Openers{near.ID: true}))

	// What crosses the wire counts, not only what the gateway keeps.
	tap, err := rig.nodes[0].Store.Connection.NATS.SubscribeSync(rig.Gateways[1].g.Network.Subject(rig.Gateways[1].g.Members.Self))
	require.NoError(t, err)
	rig.step(5)
	queued, _, _ := tap.Pending()
	require.NotZero(t, queued)
	for range queued {
		message, err := tap.NextMsgWithContext(t.Context())
		require.NoError(t, err)
		require.False(t, strings.Contains(string(message.Data), word))
	}

	for i, g := range rig.Gateways {
		e := tagged(g.Server, 3)
		_, hasLoot := sightline.StoreOf[Loot](g.Server).Get(e)
		assert.Equal(t, slices.Repeat([]bool{i == 0}, 3),
			[]bool{sightline.Get[Secret](g.Server, e) != nil, sightline.Get[Plan](g.Server, e) != nil, hasLoot})
		assert.Equal(t, &Health{Points: 1}, sightline.Get[Health](g.Server, e))
		assert.Nil(t, sightline.Get[Pace](g.Server, e))
		assert.NotZero(t, tagged(g.Server, 1+i))
		assert.Zero(t, tagged(g.Server, 2-i))
	}

	late := rig.join(0)
	rig.step(1)
	assert.NotZero(t, tagged(late, 3), "a late joiner is served in the first tick")
}

func TestLeavingAGatewaysInterestIsNotDying(t *testing.T) {
	rig := newRig(t, gameConfig(6), 3, 1)
	c, w := rig.join(0), rig.Workers[0].Server
	var reasons []sightline.Reason
	c.OnRemoved(func(_ sightline.Entity, why sightline.Reason) { reasons = append(reasons, why) })
	eye, fox, hut := spawnAt(w.Sim, 1, 5), spawnAt(w.Sim, 2, 6), spawnAt(w.Sim, 3, 6)
	sightline.Set(w, eye, sightline.Owner{Player: c.ID})
	sightline.Set(w, eye, sightline.Sight{Radius: 2})
	sightline.Set(w, fox, sightline.ScopeSight)
	sightline.Set(w, hut, sightline.ScopeSight)
	sightline.Set(w, hut, sightline.Remembered{})
	rig.step(2)
	remembered := tagged(c, 3)
	sightline.Set(w, fox, sightline.Position{X: 35})
	sightline.Set(w, eye, sightline.Position{X: 55})
	rig.step(2)
	sightline.Set(w, hut, sightline.Position{X: 16}) // the gateway keeps the place where it is remembered
	rig.step(70)
	require.Zero(t, tagged(rig.Gateways[0].Server, 3))
	sightline.Set(w, hut, sightline.Position{X: 6})
	require.NotNil(t, sightline.Get[sightline.Stale](c, remembered))
	w, eye = rig.authority(1)
	sightline.Set(w, eye, sightline.Position{X: 5})
	rig.step(2)
	assert.Equal(t, remembered, tagged(c, 3))
	assert.Nil(t, sightline.Get[sightline.Stale](c, remembered))
	assert.NotContains(t, reasons, sightline.Destroyed)
	assert.Zero(t, tagged(c, 2))
}

func TestAGatewayThatSkipsTicksStillSendsEveryChange(t *testing.T) {
	rig := newRig(t, gameConfig(2), 2, 1)
	c, w := rig.join(0), rig.Workers[0].Server
	for tag := range 20 {
		sightline.Set(w, spawnAt(w.Sim, tag, 1), Health{})
	}
	for round := range 60 {
		sightline.Get[Health](w, tagged(w, round%20)).Points += round
		sightline.Get[sightline.Position](w, tagged(w, round%7)).Y++
		for _, n := range rig.nodes {
			n.Clock.Tick += uint64(round * round % 23)
		}
		rig.step(1)
		for tag := range 20 {
			require.Equal(t, sightline.Get[Health](w, tagged(w, tag)), sightline.Get[Health](c, tagged(c, tag)))
			require.Equal(t, sightline.Get[sightline.Position](w, tagged(w, tag)), sightline.Get[sightline.Position](c, tagged(c, tag)))
		}
	}
}

func TestARosterKeepsOnlyThoseThatItsNodeDealsWith(t *testing.T) {
	rig := newRig(t, gameConfig(6), 3, 2)
	c, w := rig.join(0), rig.Workers[0].Server
	hero := spawnAt(w.Sim, 1, 55)
	sightline.Set(w, hero, sightline.Owner{Player: c.ID})
	sightline.Set(w, hero, sightline.ScopeSight)
	rig.step(2*sightline.DefaultTickRate + 2)
	for i, want := range []int{0, 0, 1, 1, 0} {
		assert.Len(t, rig.nodes[i].Engine.Snap.Roster.Players, want, "node %d", i)
	}
	assert.True(t, w.HideFrom(c.ID, spawnAt(w.Sim, 2, 5)), "a worker still knows every player")
}

func TestASpectatorAtAnotherGatewayGetsWhatTheWatchedPlayerDoes(t *testing.T) {
	for name, watch := range map[string]sightline.Watch{"a player": {Player: 1}, "a team": {Team: 7}, "all": {All: true}} {
		t.Run(name, func(t *testing.T) {
			rig := newRig(t, gameConfig(6), 2, 2)
			player, spectator, w := rig.join(0), rig.join(1), rig.Workers[0].Server
			var notices []int
			sightline.OnEvent(spectator.Client, func(n Notice) { notices = append(notices, n.N) })
			hero := spawnAt(w.Sim, 1, 5)
			sightline.Set(w, hero, sightline.Owner{Player: player.ID})
			sightline.Set(w, hero, Secret{1})
			sightline.Set(w, hero, Plan{2})
			w.SetPawn(player.ID, hero)
			w.SetTeam(player.ID, 7)
			w.Spectate(spectator.ID, watch)
			rig.step(3)
			mirror := rig.Gateways[1].Server
			assert.Nil(t, sightline.Get[Secret](mirror, tagged(mirror, 1)))

			watch.Private = true
			w.Spectate(spectator.ID, watch)
			require.NoError(t, sightline.Emit(w, Notice{1}, sightline.ToTeam(7)))
			require.NoError(t, sightline.Emit(w, Notice{2}, sightline.Near(0, spatial.Point{X: 5}, 1)))
			rig.step(3)
			seen := tagged(spectator, 1)
			assert.Equal(t, []any{&Secret{1}, &Plan{2}}, []any{sightline.Get[Secret](spectator, seen), sightline.Get[Plan](spectator, seen)})
			assert.Equal(t, []int{1, 2}, notices)
		})
	}
}

func TestAnEventNearAPawnThatJustJumpedIsHeard(t *testing.T) {
	rig := newRig(t, gameConfig(6), 1, 1)
	c, w := rig.join(0), rig.Workers[0].Server
	var notices []int
	sightline.OnEvent(c.Client, func(n Notice) { notices = append(notices, n.N) })
	hero := spawnAt(w.Sim, 1, 5)
	sightline.Set(w, hero, sightline.Owner{Player: c.ID})
	w.SetPawn(c.ID, hero)
	rig.step(3)

	sightline.Set(w, hero, sightline.Position{X: 55})
	require.NoError(t, sightline.Emit(w, Notice{1}, sightline.Near(0, spatial.Point{X: 55}, 1)))
	require.NoError(t, sightline.Emit(w, Notice{2}, sightline.Near(0, spatial.Point{X: 5}, 1)))
	rig.step(3)
	assert.Equal(t, []int{1}, notices)
}
