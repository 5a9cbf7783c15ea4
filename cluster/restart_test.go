//go:build unix

package cluster

import (
	"context"
	"fmt"
	"os"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/transport"
	"github.com/sightline/sightline/transport/ws"
)

// These orders end a worker's process, as a stack overflow would: in the command's handler, or in that of a Tell to a ghost.
const deadlyCommand, deadlyTell = -1, -2

// fragileConfig has a clerk in the east, who answers all other orders. A player first admires it, to get a pawn in the west.
func fragileConfig(url string) Config {
	type Errand struct {
		Order
		From sightline.PlayerID
	}
	config := also(gameConfig(2), func(server *sightline.Server) {
		sightline.OnCommand(server, func(from sightline.PlayerID, order Order) {
			switch clerk := sightline.Get[Target](server, server.Pawn(from)).Entity; order.N {
			case deadlyCommand:
				os.Exit(2)
			case deadlyTell:
				told := 0
				if server.IsGhost(clerk) {
					must(sightline.Tell(server, clerk, Errand{order, from}))
					told++
				}
				must(sightline.Emit(server, Notice{told}, sightline.ToPlayers(from)))
			default:
				must(sightline.Tell(server, clerk, Errand{order, from}))
			}
		})
		sightline.OnCommand(server, func(from sightline.PlayerID, admire Admire) {
			pawn := spawnAt(server.Sim, 0, 1)
			sightline.Set(server, pawn, Target{admire.What})
			server.SetPawn(from, pawn)
		})
		sightline.OnTell(server, func(_ sightline.Entity, errand Errand) {
			if errand.N == deadlyTell {
				os.Exit(2)
			}
			must(sightline.Emit(server, Notice{errand.N}, sightline.ToPlayers(errand.From)))
		})
	})
	sightline.RegisterCommand[Admire](config.Schema)
	config.Populate = func(sim *sightline.Sim, r Region) { spawnAt(sim, 1+r.Number, r.X+1) }
	config.URL, config.Lease = url, faultLease
	config.Options = append(config.Options, sightline.TickRate(faultTickRate), sightline.Threads(1), sightline.Timeout(time.Minute),
		sightline.OnFault(func(error) {}))
	return config
}

func beFragileWorker(ctx context.Context, arguments []string) error {
	w, err := NewWorker(ctx, fragileConfig(arguments[0]))
	if err != nil {
		return err
	}
	fmt.Println("ready", w.w.Members.Self)
	return w.Run(ctx)
}

func beFragileGateway(ctx context.Context, arguments []string) error {
	return serveGateway(ctx, fragileConfig(arguments[0]))
}

// An office replaces each of its two fragile workers that dies. Its bystander sends an order in every step.
type office struct {
	t                      *testing.T
	url                    string
	workers                [2]*process
	culprit, bystander     *sightline.Client
	ended                  error
	sent, answered, deaths int
}

func newOffice(t *testing.T) *office {
	needTime(t)
	t.Parallel()
	o := &office{t: t}
	o.url = o.start("nats -1 " + t.TempDir()).ready
	o.workers = [2]*process{o.start("fragile-worker " + o.url), o.start("fragile-worker " + o.url)}
	gateway := o.start("fragile-gateway " + o.url)
	dial := func() *sightline.Client {
		c, err := sightline.Dial(sightline.NewWorld(), fragileConfig("").Schema, ws.Dialer(gateway.ready), sightline.Timeout(time.Minute))
		require.NoError(t, err)
		t.Cleanup(c.Close)
		playUntil(t, c, func() bool { return !tagged(c, 2).IsZero() })
		require.NoError(t, sightline.Send(c, Admire{tagged(c, 2)}))
		playUntil(t, c, func() bool { return !c.Pawn(c.Player()).IsZero() })
		return c
	}
	o.culprit, o.bystander = dial(), dial()
	sightline.OnEvent(o.bystander, func(n Notice) {
		require.Equal(t, o.answered, n.N)
		o.answered++
	})
	o.playUntil(func() bool { return o.answered > 0 }, true)
	return o
}

func (o *office) start(role string) *process {
	return startProcess(o.t, role, func(*process, string, string) {})
}

func (o *office) playUntil(done func() bool, ordering bool) {
	for step := 0; !done(); step++ {
		require.Less(o.t, step, patienceSteps)
		require.NoError(o.t, o.bystander.Update())
		if o.ended == nil {
			o.ended = o.culprit.Update()
		}
		if ordering && sightline.Send(o.bystander, Order{o.sent}) == nil {
			o.sent++
		}
		for i, worker := range o.workers {
			if worker.hasEnded() {
				o.deaths, o.workers[i] = o.deaths+1, o.start("fragile-worker "+o.url)
			}
		}
		time.Sleep(bankStep)
	}
}

// finish waits for the answer to every order, and to one more.
func (o *office) finish() {
	sent := o.sent
	o.playUntil(func() bool { return o.sent > sent }, true)
	o.playUntil(func() bool { return o.answered == o.sent }, false)
	o.t.Log(o.deaths, "workers died, while", o.sent, "orders were answered")
}

func TestACommandThatEndsWorkersEndsOnlyItsSendersSession(t *testing.T) {
	o := newOffice(t)
	require.NoError(t, sightline.Send(o.culprit, Order{deadlyCommand}))
	o.playUntil(func() bool { return o.ended != nil }, true)
	o.finish()
	assert.Equal(t, transport.HandlerPanicked, transport.ReasonFor(o.ended).Code)
}

func TestATellThatEndsWorkersIsDroppedAndNoOther(t *testing.T) {
	o := newOffice(t)
	sightline.OnEvent(o.culprit, func(told Notice) {
		if told.N == 0 { // one worker still has both regions
			require.NoError(t, sightline.Send(o.culprit, Order{deadlyTell}))
		}
	})
	require.NoError(t, sightline.Send(o.culprit, Order{deadlyTell}))
	o.playUntil(func() bool { return o.deaths > 1 }, true)
	o.finish()
	assert.NoError(t, o.ended)
}

func TestOnLeaveRunsOnceAfterAFullStop(t *testing.T) {
	needTime(t)
	t.Parallel()
	server, err := Embed(0, "")
	require.NoError(t, err)
	defer server.Close()
	var saves, leaves atomic.Int64
	config := also(gameConfig(2), func(server *sightline.Server) {
		server.OnJoin(func(player sightline.PlayerID, _ string) { spawnScout(server.Sim, 1, 5, player, 1) })
		server.OnLeave(func(sightline.PlayerID) {
			leaves.Add(1)
			for e := range sightline.Simulated[Tag](server) {
				saves.Add(1)
				server.Despawn(e)
			}
		})
	})
	config.URL = server.URL()
	config.Options = append(config.Options, sightline.Grace(time.Second), sightline.OnFault(func(error) {}))
	start := func(run func(context.Context) error) (stop func()) {
		ctx, cancel := context.WithCancel(t.Context())
		ended := make(chan error)
		go func() { ended <- run(ctx) }()
		return func() {
			cancel()
			require.NoError(t, <-ended)
		}
	}
	var ticks atomic.Int64
	startWorker := func() (stop func()) {
		w, err := NewWorker(t.Context(), config)
		require.NoError(t, err)
		w.Server.AddSystem(func(*sightline.Sim) { ticks.Add(1) })
		return start(w.Run)
	}
	g, err := NewGateway(t.Context(), config)
	require.NoError(t, err)
	stopWorker, stopGateway := startWorker(), start(g.Run)
	c, err := sightline.Dial(sightline.NewWorld(), gameSchema(), func(context.Context) (transport.Conn, error) {
		serverEnd, clientEnd := transport.Pipe()
		g.Server.Accept(serverEnd)
		return clientEnd, nil
	}, sightline.Timeout(time.Minute))
	require.NoError(t, err)
	defer c.Close()
	require.Eventually(t, func() bool { return c.Update() == nil && !tagged(c, 1).IsZero() }, time.Minute, bankStep)
	stopWorker()
	stopGateway()
	require.Zero(t, leaves.Load())

	stopWorker = startWorker()
	require.Eventually(t, func() bool { return leaves.Load() > 0 }, time.Minute, bankStep)
	stopWorker()
	defer startWorker()()
	later := ticks.Load() + 5*sightline.DefaultTickRate
	require.Eventually(t, func() bool { return ticks.Load() > later }, time.Minute, bankStep)
	assert.Equal(t, []int64{1, 1}, []int64{leaves.Load(), saves.Load()})
}
