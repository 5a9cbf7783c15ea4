package cluster

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/cluster/internal/node"
	"github.com/sightline/sightline/sightlinetest"
	"github.com/sightline/sightline/systems/audience"
	"github.com/sightline/sightline/transport"
)

// A roll is a cluster of two workers and a gateway, whose nodes are replaced while a client plays.
type roll struct {
	*rig
	*patchable
	realm   *realm
	clients []*patchClient
	conns   []transport.Conn
	// build is the one that new nodes have.
	build []feature
}

const oldest, newest = "01111111110", "22222222222"

func newRoll(t *testing.T, versions string) *roll {
	r := &roll{patchable: newPatchable(t), realm: newRealm(t), build: buildOf(versions)}
	r.rig = r.realm.start(r.config(r.build))
	r.realm.addWorker(r.rig, r.config(r.build))
	r.connect(r.build)
	t.Cleanup(func() { // or the gateway would wait for the clients to ack their last events
		for _, conn := range r.conns {
			conn.Close(transport.Closed{Code: transport.Left})
		}
	})
	r.rest(false)
	r.play(3)
	return r
}

func (r *roll) pipe() transport.Conn {
	serverEnd, clientEnd := transport.Pipe()
	r.Gateways[len(r.Gateways)-1].Server.Accept(serverEnd)
	r.conns = append(r.conns, clientEnd)
	return clientEnd
}

func (r *roll) connect(build []feature) *patchClient {
	c := r.patchable.play(build, func(s *sightline.Schema, options ...sightline.ClientOption) (*sightline.Client, error) {
		return sightline.NewClient(sightline.NewWorld(), s, r.pipe(), options...)
	})
	r.clients = append(r.clients, c)
	r.await("a first frame", c.Connected)
	return c
}

func (r *roll) tick() {
	r.step(1)
	for _, c := range r.clients {
		require.NoError(r.rig.t, c.Update())
	}
}

func (r *roll) await(what string, done func() bool) {
	for ticks := 0; !done(); ticks++ {
		require.Less(r.rig.t, ticks, 10_000, "waiting for %s", what) // the hook and the leases are on other goroutines
		r.tick()
	}
}

// play has each client send commands, and hold every walker, in each tick.
func (r *roll) play(ticks int) {
	for range ticks {
		for _, c := range r.clients {
			c.act()
		}
		r.tick()
		for _, c := range r.clients {
			require.Equal(r.rig.t, patchWalkers, c.walkers())
		}
	}
}

func (r *roll) remove(n *node.Node) {
	r.nodes = slices.DeleteFunc(r.nodes, func(other *node.Node) bool { return other == n })
	r.awaitMembers()
}

// restart takes a step for each letter. W and G start a worker and a gateway, and w and g stop the oldest.
func (r *roll) restart(versions, steps string) {
	r.build = buildOf(versions)
	for _, step := range steps {
		switch step {
		case 'W':
			r.realm.addWorker(r.rig, r.config(r.build))
		case 'G':
			r.realm.addGateway(r.rig, r.config(r.build))
		case 'w':
			r.stopWorker()
		case 'g':
			r.stopGateway()
		}
		r.play(5)
	}
}

func (r *roll) stopWorker() {
	w := r.Workers[0].w
	w.Retire()
	for _, n := range r.nodes {
		require.NoError(r.rig.t, n.Store.Tasks.Await(r.rig.t.Context(), func() bool { return !n.Members.Works(w.Members.Self) }))
	}
	for r.play(1); !w.Retired(); {
		r.play(1)
	}
	w.Leave()
	r.Workers = r.Workers[1:]
	r.remove(w.Node)
}

// stopGateway leaves commands unacked, some of which have been handled.
func (r *roll) stopGateway() {
	g := r.Gateways[0]
	stopped, stop := context.WithCancel(r.rig.t.Context())
	stop()
	require.NoError(r.rig.t, g.Run(stopped))
	r.Gateways = r.Gateways[1:]
	r.remove(g.g.Node)
	for _, c := range r.clients {
		require.NoError(r.rig.t, c.Reconnect(r.pipe()))
	}
	for _, c := range r.clients {
		r.await("a resume", func() bool { return c.Connected() && c.walkers() == patchWalkers })
	}
}

// audit lets the world rest, and compares it with the ledger.
func (r *roll) audit() {
	r.rest(true)
	defer r.rest(false)
	var wrong []string
	for ticks := 0; ticks == 0 || ticks < 100 && len(wrong) > 0; ticks++ {
		r.tick()
		wrong = nil
		for _, c := range r.clients {
			wrong = append(wrong, r.unfinished(c)...)
		}
	}
	require.NoError(r.rig.t, r.Settle())
	simulated := 0
	for _, w := range r.Workers {
		wrong = append(wrong, r.differences(w.Server, r.build, sightline.Simulated[Tag](w.Server), false)...)
		simulated += w.Stats().Simulated
	}
	require.Empty(r.rig.t, wrong)
	require.Equal(r.rig.t, patchWalkers, simulated)
}

func TestAClusterTakesAdditionsByARollingRestart(t *testing.T) {
	t.Parallel()
	for name, steps := range map[string]string{
		"the workers first, each stopped before its heir starts": "wWwWGg",
		"the gateway first, and each started before one stops":   "GgWwWw",
		"all new nodes beside the old ones":                      "WGWgww",
	} {
		t.Run(name, func(t *testing.T) {
			r := newRoll(t, oldest)
			r.restart(newest, steps)
			r.audit()
			for _, path := range []string{"walker 0 Armor.Dents", "walker 3 Pack.Items1.Wear", "told Shove.Spin", "owed Bell.Pitch"} {
				assert.NotZero(t, r.ledger[path], path)
			}
			assert.NotZero(t, r.clients[0].heard["owed Bell.Rings"])
			assert.Greater(t, r.clients[0].heard["involving Splash.Size"], r.ledger["involving Splash.Size"]/2)

			r.rest(true)
			late := r.connect(r.build)
			r.await("the world", func() bool {
				return late.walkers() == patchWalkers && r.differences(late, r.build, sightline.All[Tag](late), true) == nil
			})
		})
	}
}

func TestANewCommandWaitsForWorkersThatKnowIt(t *testing.T) {
	r := newRoll(t, "11111111110")
	r.restart(newest, "Gg")
	r.rest(true)
	early := r.connect(r.build)
	r.await("the world", func() bool { return early.walkers() == patchWalkers })
	r.play(15)
	assert.Empty(t, r.handled[fmt.Sprint(early.Player(), "Buy")])
	r.restart(newest, "WW")
	r.audit()
	assert.Len(t, r.handled[fmt.Sprint(early.Player(), "Wave")], 25)

	_, err := NewWorker(t.Context(), r.realm.config(r.config(buildOf("11111111110"))))
	assert.ErrorContains(t, err, "its workers have gone on to a newer build")
}

// steering gives a build an input that is relayed, and counts the values of it that the workers get.
func steering[Input any](config Config, got map[string]int) Config {
	sightline.RegisterRelayedInput[Input](config.Schema)
	return also(config, func(s *sightline.Server) {
		s.AddSystem(func(sim *sightline.Sim) {
			for in := range sightline.Inputs[Input](sim) {
				got[fmt.Sprintf("%+v", in.Value)]++
			}
		})
	})
}

func TestInputsAndPrivateStatePassBetweenBuilds(t *testing.T) {
	got, m := map[string]int{}, newRealm(t)
	type Steer struct{ Turn int8 }
	older := steering[Steer](gameConfig(1), got)
	r := m.start(older)
	old, w := r.join(0), r.Workers[0].Server
	sightline.ProvideInput(old.Client, func(sightline.Entity) (Steer, bool) { return Steer{3}, true })
	hero := spawnAt(w.Sim, 1, 5)
	sightline.Set(w, hero, sightline.Owner{Player: old.ID})
	sightline.Set(w, hero, Secret{9})
	require.NoError(t, sightline.StoreOf[Loot](w).Set(hero, Loot{[]string{"gem"}}))
	{
		type Steer struct {
			Boost int8 `sightline:"default=1"`
			Turn  int8
		}
		newer, boost := steering[Steer](gameConfig(1), got), int8(1)
		sightline.Replicate[Order](newer.Schema, audience.Owner) // it comes between the other private types
		m.addGateway(r, newer)
		r.step(2)
		newGame := sightlinetest.New(t, newer.Schema)
		newGame.Server = r.Gateways[1].Server
		early := newGame.Join(transport.Faults{})
		r.game.Clients = append(r.game.Clients, early)
		require.NoError(t, r.Settle())
		sightline.ProvideInput(early.Client, func(sightline.Entity) (Steer, bool) { return Steer{boost, 5}, true })
		pawn := spawnAt(w.Sim, 2, 5)
		sightline.Set(w, pawn, sightline.Owner{Player: early.ID})
		w.SetPawn(early.ID, pawn)
		w.MarkAudienceDirty(hero)
		require.NoError(t, sightline.StoreOf[Openers](w).Set(hero, Openers{early.ID: true}))
		play := func(want ...string) {
			r.step(20)
			clear(got)
			r.step(5)
			assert.ElementsMatch(t, want, slices.Collect(maps.Keys(got)))
			for _, c := range []*sightlinetest.Client{old, early} {
				_, hasLoot := sightline.StoreOf[Loot](c).Get(tagged(c, 1))
				assert.Equal(t, []bool{c == old, c == early}, []bool{sightline.Get[Secret](c, tagged(c, 1)) != nil, hasLoot})
			}
		}
		lost := func() uint64 { return r.Gateways[1].Server.Stats().Players[0].InputsLost }

		play("{Turn:3}", "{Turn:5}")
		before := lost()
		boost = 2
		play("{Turn:3}")
		assert.Greater(t, lost(), before+10)
		m.addWorker(r, newer)
		play("{Boost:1 Turn:3}", "{Boost:2 Turn:5}")
		assert.Equal(t, &Steer{2, 5}, sightline.Get[Steer](early, tagged(early, 2)))
	}
	assert.Equal(t, &Steer{5}, sightline.Get[Steer](old, tagged(old, 2)))
}

func TestAPatchThatIsNotYetInForceCanBeTakenBack(t *testing.T) {
	r := newRoll(t, oldest)
	r.restart(newest, "WGg")
	assert.Zero(t, r.Workers[2].Stats().Regions)
	r.Workers[0], r.Workers[2] = r.Workers[2], r.Workers[0]
	r.restart(oldest, "wGg")
	r.audit()
	assert.Zero(t, r.ledger["walker 0 Armor.Plates"])
	r.restart("11111111111", "WW") // it lacks much of the one that was taken back
	r.audit()
	assert.NotZero(t, r.ledger["walker 0 Armor.Plates"])
}

func TestRandomAdditionsInRandomOrdersLoseNothing(t *testing.T) {
	t.Parallel()
	seeds, _ := strconv.Atoi(cmp.Or(os.Getenv("SEEDS"), "1"))
	for seed := range uint64(seeds) {
		random, versions := rand.New(rand.NewPCG(seed, 0)), bytes.Repeat([]byte{'0'}, len(newest))
		grow := func() string {
			for i := range versions {
				versions[i] = min(versions[i]+byte(random.IntN(5)/2), '2')
			}
			return string(versions)
		}
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			r := newRoll(t, grow())
			for range 2 {
				steps := []byte("WWwwGg")
				random.Shuffle(len(steps), reflect.Swapper(steps))
				for !leavesOneOfEach(string(steps)) {
					random.Shuffle(len(steps), reflect.Swapper(steps))
				}
				t.Logf("%s by %s", grow(), steps)
				r.restart(string(versions), string(steps))
				r.audit()
			}
		})
	}
}

func leavesOneOfEach(steps string) bool {
	return strings.Index(steps, "G") < strings.Index(steps, "g") && strings.Index(steps, "W") < strings.LastIndex(steps, "w")
}

func TestARollingRestartInRealTime(t *testing.T) {
	needTime(t)
	t.Parallel()
	broker, err := Embed(0, t.TempDir())
	require.NoError(t, err)
	defer broker.Close()
	game := newPatchable(t)
	config := func(versions string) Config {
		c := game.config(buildOf(versions))
		c.URL, c.Lease = broker.URL(), time.Minute
		c.Options = append(c.Options, sightline.Timeout(time.Minute), sightline.OnFault(func(err error) { t.Log(err) }))
		return c
	}
	run := func(node interface{ Run(context.Context) error }, err error) (stop func()) {
		require.NoError(t, err)
		ctx, cancel := context.WithCancel(t.Context())
		ended := make(chan error, 1)
		go func() { ended <- node.Run(ctx) }()
		return sync.OnceFunc(func() {
			cancel()
			assert.NoError(t, <-ended)
		})
	}
	var front atomic.Pointer[Gateway]
	runGateway := func(versions string) (stop func()) {
		g, err := NewGateway(t.Context(), config(versions))
		front.Store(g)
		return run(g, err)
	}
	old := []func(){run(NewWorker(t.Context(), config(oldest))), runGateway(oldest), run(NewWorker(t.Context(), config(oldest)))}
	for _, stop := range old {
		defer stop()
	}
	c := game.play(buildOf(oldest), func(s *sightline.Schema, options ...sightline.ClientOption) (*sightline.Client, error) {
		return sightline.Dial(sightline.NewWorld(), s, func(context.Context) (transport.Conn, error) {
			serverEnd, clientEnd := transport.Pipe()
			front.Load().Server.Accept(serverEnd)
			return clientEnd, nil
		}, append(options, sightline.Timeout(time.Minute), sightline.Grace(time.Minute))...)
	})
	await := func(done func() bool) {
		for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(50 * time.Millisecond) {
			require.NoError(t, c.Update())
			require.True(t, time.Now().Before(deadline), "%q", game.unfinished(c))
		}
	}
	play := func(ticks uint64) {
		until := c.Stats().ServerTick + ticks
		await(func() bool {
			c.act()
			return c.Connected() && c.Stats().ServerTick > until
		})
	}
	await(func() bool { return c.walkers() == patchWalkers })
	play(10) // every worker has heard of the session
	game.rest(false)
	for i, stop := range old {
		play(10)
		if i == 1 {
			defer runGateway(newest)()
		} else {
			defer run(NewWorker(t.Context(), config(newest)))()
		}
		stop()
	}
	play(20)
	game.rest(true)
	await(func() bool { return game.unfinished(c) == nil })
	c.Close()
	game.mu.Lock()
	defer game.mu.Unlock()
	assert.NotZero(t, game.told["told Shove.Spin"])
}
