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

// fragileConfig has an order that ends its worker's process, as a stack overflow would. Others are answered.
func fragileConfig(url string) Config {
	config := also(gameConfig(1), func(server *sightline.Server) {
		sightline.OnCommand(server, func(from sightline.PlayerID, order Order) {
			if order.N < 0 {
				os.Exit(2)
			}
			must(sightline.Emit(server, Notice(order), sightline.ToPlayers(from)))
		})
	})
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

func TestACommandThatEndsWorkersEndsOnlyItsSendersSession(t *testing.T) {
	needTime(t)
	t.Parallel()
	quiet := func(*process, string, string) {}
	url := startProcess(t, "nats -1 "+t.TempDir(), quiet).ready
	worker, gateway := startProcess(t, "fragile-worker "+url, quiet), startProcess(t, "fragile-gateway "+url, quiet)
	var clients [2]*sightline.Client
	for i := range clients {
		c, err := sightline.Dial(sightline.NewWorld(), gameSchema(), ws.Dialer(gateway.ready), sightline.Timeout(time.Minute))
		require.NoError(t, err)
		defer c.Close()
		clients[i] = c
	}
	culprit, bystander := clients[0], clients[1]
	var ended error
	var sent, answered, deaths int
	sightline.OnEvent(bystander, func(n Notice) {
		require.Equal(t, answered, n.N)
		answered++
	})
	playUntil := func(done func() bool) {
		for step := 0; !done(); step++ {
			require.Less(t, step, patienceSteps)
			require.NoError(t, bystander.Update())
			if ended == nil {
				ended = culprit.Update()
			}
			if ended == nil && bystander.Connected() && sightline.Send(bystander, Order{sent}) == nil {
				sent++
			}
			if worker.hasEnded() {
				deaths, worker = deaths+1, startProcess(t, "fragile-worker "+url, quiet)
			}
			time.Sleep(bankStep)
		}
	}
	playUntil(func() bool { return culprit.Connected() && answered > 0 })
	require.NoError(t, sightline.Send(culprit, Order{-1}))
	playUntil(func() bool { return ended != nil && answered == sent })
	assert.Equal(t, transport.HandlerPanicked, transport.ReasonFor(ended).Code)
	t.Log(deaths, "workers died")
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
