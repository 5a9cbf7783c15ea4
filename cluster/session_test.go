package cluster

import (
	"net/url"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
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
	r.Gateways[gateway].Accept(serverEnd)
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
	all, err := rig.nodes[0].store.Conn.SubscribeSync(">")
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
	assert.ErrorContains(t, rig.run(thief, 100), "the session is over")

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
			assert.Equal(t, []sightline.PlayerID{1}, n.server.Players())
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
	assert.ErrorContains(t, rig.run(again, 5), "the session is over")
	assert.False(t, rig.Workers[2].Server.RemovePlayer(c.Player(), "again"))
}

func TestARosterKeepsOnlyThoseThatItsNodeDealsWith(t *testing.T) {
	rig := newRig(t, gameConfig(6), 3, 2)
	c, w := rig.join(0), rig.Workers[0].Server
	hero := spawnAt(w.Sim, 1, 55)
	sightline.Set(w, hero, sightline.Owner{Player: c.ID})
	sightline.Set(w, hero, sightline.ScopeSight)
	rig.step(2*sightline.DefaultTickRate + 2)
	for i, want := range []int{0, 0, 1, 1, 0} {
		assert.Len(t, rig.nodes[i].inner.Snap.Roster.Players, want, "node %d", i)
	}
	assert.True(t, w.HideFrom(c.ID, spawnAt(w.Sim, 2, 5)), "a worker still knows every player")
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
			n.tick += uint64(round * round % 23)
		}
		rig.step(1)
		for tag := range 20 {
			require.Equal(t, sightline.Get[Health](w, tagged(w, tag)), sightline.Get[Health](c, tagged(c, tag)))
			require.Equal(t, sightline.Get[sightline.Position](w, tagged(w, tag)), sightline.Get[sightline.Position](c, tagged(c, tag)))
		}
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for want, spoil := range map[string]func(*Config){
		"Name is":              func(c *Config) { c.Name = "a.b" },
		"Size above 0":         func(c *Config) { c.Grid.Size = 0 },
		"from 1 to 4096":       func(c *Config) { c.Grid.Rows = 4096 },
		"Band is -1":           func(c *Config) { c.Band = -1 },
		"Lease is 1ms":         func(c *Config) { c.Lease = time.Millisecond },
		"from NewSchema":       func(c *Config) { c.Schema = nil },
		"URL of NATS is empty": func(*Config) {},
		"goes with its entity": func(c *Config) { c.Leave = []reflect.Type{reflect.TypeFor[Tag]()} },
		"use Populate":         func(c *Config) { *c = also(*c, func(s *sightline.Server) { s.Spawn(nil) }) },
	} {
		config := gameConfig(2)
		spoil(&config)
		_, err := NewWorker(t.Context(), config)
		assert.ErrorContains(t, err, want)
	}

	rig := newRig(t, gameConfig(2), 1, 1)
	rig.Gateways[0].Server.HideFrom(1, sightline.Entity{})
	assert.ErrorContains(t, rig.Tick(), "a gateway's world is read-only")
}

func TestNodesThatDisagreeAreRefused(t *testing.T) {
	server, err := Embed(0, t.TempDir())
	require.NoError(t, err)
	defer server.Close()
	require.True(t, strings.HasPrefix(server.URL(), "nats://127.0.0.1:"))
	address, _ := url.Parse(server.URL())
	port, _ := strconv.Atoi(address.Port())
	_, err = Embed(port, "")
	require.ErrorContains(t, err, "address already in use")

	config := func() Config {
		c := gameConfig(2)
		c.URL, c.NATS = server.URL(), []nats.Option{nats.Name("a test")}
		return c
	}
	first, err := NewWorker(t.Context(), config())
	require.NoError(t, err)
	defer first.w.leave()
	for want, change := range map[string]func(*Config){
		`"Order" is missing`: func(c *Config) { sightline.Replicate[Order](c.Schema) },
		"Columns:3":          func(c *Config) { c.Grid.Columns = 3 },
		"this node {X:0 Y:0 Size:10 Columns:2 Rows:1} at 30": func(c *Config) { c.Options = append(c.Options, sightline.TickRate(30)) },
		"its Lease is not 1s":                                func(c *Config) { c.Lease = time.Second },
	} {
		c := config()
		change(&c)
		_, err := NewGateway(t.Context(), c)
		assert.ErrorContains(t, err, want)
	}
}
