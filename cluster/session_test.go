package cluster

import (
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/cluster/internal/store"
	"github.com/sightline/sightline/transport"
)

// lobbyConfig gives each player a walking hero, and logs the callbacks.
func lobbyConfig(log *[]string) Config {
	config := also(gameConfig(3), func(server *sightline.Server) {
		server.OnJoin(func(player sightline.PlayerID, name string) {
			*log = append(*log, "joined "+name)
			hero := spawnWalker(server.Sim, int(player), 1, 2)
			sightline.Set(server, hero, sightline.Owner{Player: player})
			sightline.Set(server, hero, Secret{7})
		})
		server.OnDisconnect(func(sightline.PlayerID, error) { *log = append(*log, "disconnected") })
		server.OnResume(func(sightline.PlayerID) { *log = append(*log, "resumed") })
		server.OnLeave(func(player sightline.PlayerID) {
			for e, owner := range sightline.Simulated[sightline.Owner](server) {
				if owner.Player == player {
					*log = append(*log, "left")
					server.Despawn(e)
				}
			}
		})
	})
	config.Options = append(config.Options, sightline.Grace(time.Second))
	return config
}

func (r *rig) accept(gateway int, options ...sightline.ClientOption) (*sightline.Client, transport.Conn) {
	serverEnd, clientEnd := transport.Pipe()
	r.Gateways[gateway].Server.Accept(serverEnd)
	c, err := sightline.NewClient(sightline.NewWorld(), gameSchema(), clientEnd, options...)
	require.NoError(r.t, err)
	return c, clientEnd
}

// until ticks until a client's connection has ended or done says so.
func (r *rig) until(c *sightline.Client, done func() bool) error {
	for range 100_000 {
		require.NoError(r.t, r.Tick())
		if err := c.Update(); err != nil || done() {
			return err
		}
	}
	panic("it never happened")
}

func (r *rig) run(c *sightline.Client, ticks int) error {
	return r.until(c, func() bool { ticks--; return ticks == 0 })
}

func TestASessionResumesThroughAnyGateway(t *testing.T) {
	var log []string
	rig := newRig(t, lobbyConfig(&log), 3, 2)
	all, err := rig.nodes[0].Store.Connection.NATS.SubscribeSync(">")
	require.NoError(t, err)
	const name = "eve.> *\r\nPUB"
	first, _ := rig.accept(0, sightline.Credential([]byte(name)))
	require.NoError(t, rig.until(first, func() bool { return !tagged(first, 1).IsZero() }))
	oldToken := first.Token()

	second, _ := rig.accept(1, sightline.Resume(oldToken))
	require.NoError(t, rig.run(second, 10))
	assert.Equal(t, first.Player(), second.Player())
	assert.Equal(t, &Secret{7}, sightline.Get[Secret](second, tagged(second, 1)))
	assert.ErrorContains(t, rig.run(first, 100), "connected again")
	assert.Equal(t, []string{"joined " + name, "resumed"}, log)

	thief, _ := rig.accept(0, sightline.Resume(oldToken))
	require.NoError(t, rig.until(thief, thief.Connected))
	assert.NotEqual(t, second.Player(), thief.Player(), "a stale token counts for nothing, so its credential made a new player")

	newToken := second.Token()
	queued, _, _ := all.Pending()
	for range queued {
		message, err := all.NextMsg(time.Minute)
		require.NoError(t, err)
		require.NotContains(t, message.Subject, "eve")
		require.NotContains(t, string(message.Data), string(newToken[:]), "only its hash is stored")
	}
}

func TestAPlayerLeavesWhenTheGraceRunsOut(t *testing.T) {
	for wait := range 5 { // so that the hero is on its way between workers in one of them
		var log []string
		rig := newRig(t, lobbyConfig(&log), 3, 2)
		watcher, _ := rig.accept(1)
		require.NoError(t, rig.until(watcher, watcher.Connected))
		c, conn := rig.accept(0)
		require.NoError(t, rig.until(c, func() bool { return !tagged(c, 2).IsZero() }))
		require.NoError(t, rig.run(watcher, 1+wait))
		conn.Close(transport.Closed{Code: transport.TimedOut})
		require.NoError(t, rig.run(watcher, 70))
		assert.Equal(t, []string{"joined ", "joined ", "disconnected", "left"}, log)
		assert.Zero(t, tagged(watcher, 2))
		for _, n := range rig.nodes {
			assert.Equal(t, []sightline.PlayerID{1}, n.Server.Players())
		}
		assert.Empty(t, rig.faults)
	}
}

func TestANewPlayerIsSentNothingBeforeTheGameCanHideIt(t *testing.T) {
	rig := newRig(t, also(gameConfig(6), func(server *sightline.Server) {
		server.OnJoin(func(player sightline.PlayerID, _ string) { server.HideFrom(player, tagged(server, 1)) })
		server.AddSystem(func(sim *sightline.Sim) {
			for _, player := range server.Players() {
				if e := tagged(sim, 2); sim.IsGhost(e) {
					sim.HideFrom(player, e)
				}
			}
		})
	}), 3, 1)
	w := rig.Workers[2].Server
	w.Spawn(func(e sightline.Entity) { sightline.Set(w, e, Tag{1}) })
	spawnAt(w.Sim, 2, 42)
	spawnAt(w.Sim, 3, 55)
	rig.step(3)
	c, _ := rig.accept(0)
	c.OnSpawned(func(e sightline.Entity) { assert.Equal(t, &Tag{3}, sightline.Get[Tag](c, e)) })
	require.NoError(t, rig.until(c, c.Connected))
	assert.NotZero(t, tagged(c, 3))
}

func TestAnyWorkerCanKick(t *testing.T) {
	rig := newRig(t, gameConfig(3), 3, 1)
	c, _ := rig.accept(0)
	require.NoError(t, rig.until(c, c.Connected))
	token := c.Token()
	require.True(t, rig.Workers[2].Server.RemovePlayer(c.Player(), "for cheating"))
	assert.ErrorContains(t, rig.run(c, 5), "for cheating")
	again, _ := rig.accept(0, sightline.Resume(token))
	require.NoError(t, rig.until(again, again.Connected))
	assert.NotEqual(t, c.Player(), again.Player(), "the token is over, so its credential made a new player")
	assert.False(t, rig.Workers[2].Server.RemovePlayer(c.Player(), "again"))
}

func TestAnAddedPlayerWaitsForWorkersThatAreNotInStep(t *testing.T) {
	rig := newRig(t, also(gameConfig(1), func(server *sightline.Server) {
		server.AddSystem(func(sim *sightline.Sim) {
			for _, player := range server.Players() {
				sim.HideFrom(player, tagged(sim, 1))
			}
		})
	}), 1, 1)
	g := rig.Gateways[0].g
	g.Joins.InStep = false
	spawnAt(rig.Workers[0].Server.Sim, 1, 5)
	spawnAt(rig.Workers[0].Server.Sim, 2, 5)
	rig.step(2)
	c := rig.join(0)
	c.OnSpawned(func(e sightline.Entity) { assert.Equal(t, &Tag{2}, sightline.Get[Tag](c, e)) })
	rig.game.TickAll = g.Step
	rig.step(3)
	rig.game.TickAll = rig.Tick
	rig.step(8)
	assert.NotZero(t, tagged(c, 2))
}

func TestAJoinFailsWholeWhenAWorkerIsLost(t *testing.T) {
	var log []string
	rig := newRig(t, lobbyConfig(&log), 3, 1)
	c, _ := rig.accept(0)
	require.NoError(t, rig.until(c, func() bool { return len(log) > 0 }))
	rig.cutOff(0)
	require.Error(t, rig.run(c, 10))
	for range 5 {
		require.NoError(t, rig.Tick())
	}
	assert.Equal(t, []string{"joined ", "left"}, log)
	assert.Empty(t, rig.Workers[0].Server.Players())
}

func TestAKickStandsThoughItsGatewayNeverHears(t *testing.T) {
	rig := newRig(t, gameConfig(1), 1, 1)
	c, _ := rig.accept(0)
	require.NoError(t, rig.until(c, c.Connected))
	require.True(t, rig.Workers[0].Server.RemovePlayer(c.Player(), "for cheating"))
	rig.cutOff(4 * sightline.DefaultTickRate)
	require.Error(t, rig.run(c, 5))
	assert.Empty(t, rig.Gateways[0].Server.Players())
}

func TestPlayersWhoJoinTogetherGetIDsInARun(t *testing.T) {
	rig := newRig(t, gameConfig(1), 1, 2)
	var clients []*sightline.Client
	var want, got []sightline.PlayerID
	for i := range 40 {
		c, _ := rig.accept(i % 2)
		clients, want = append(clients, c), append(want, sightline.PlayerID(i+1))
	}
	for _, c := range clients {
		require.NoError(t, rig.until(c, c.Connected))
		got = append(got, c.Player())
	}
	assert.ElementsMatch(t, want, got)
}

func TestAWorkerThatStartsAfterALeaveKnowsItsIdentity(t *testing.T) {
	config := gameConfig(2)
	rig := newRig(t, config, 1, 1)
	front := rig.Gateways[0].Server
	id := front.AddPlayerAs("ann")
	rig.step(2)
	require.True(t, front.RemovePlayer(id, ""))
	rig.step(2)
	config.Lease, config.local, config.NATS = localLease, true, []nats.Option{nats.InProcessServer(rig.embedded.server)}
	late, err := NewWorker(t.Context(), config)
	require.NoError(t, err)
	defer late.w.Store.Close()
	require.Empty(t, late.Server.Players())
	assert.Equal(t, "ann", late.Server.Identity(id))
}

// The player leaves as their region goes to a worker that has never dealt with them, and that ticks before it may run OnLeave.
func TestOnLeaveFindsWhatAPlayerOwnsInARegionThatHasJustCome(t *testing.T) {
	found := 0
	rig := newRig(t, also(gameConfig(6), func(server *sightline.Server) {
		server.OnLeave(func(player sightline.PlayerID) {
			for _, owner := range sightline.Simulated[sightline.Owner](server) {
				if owner.Player == player {
					found++
				}
			}
		})
	}), 3, 1)
	c, old := rig.join(0), rig.Workers[2]
	spawnScout(old.Server.Sim, 1, 59, c.ID, 1)
	rig.step(3)
	old.w.Retire()
	for _, n := range rig.nodes {
		require.NoError(t, n.Store.Tasks.Await(t.Context(), func() bool { return n.Members.State(old.w.Members.Self) == store.Retiring }))
	}
	rig.Gateways[0].Server.RemovePlayer(c.ID, "")
	for range 40 {
		require.NoError(t, rig.lossyTick(func() bool { return false }))
	}
	assert.Equal(t, 1, found)
	assert.Empty(t, rig.faults)
}
