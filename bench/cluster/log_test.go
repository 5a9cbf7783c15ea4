//go:build unix

package cluster_test

import (
	"context"
	"math"
	"math/rand/v2"
	"reflect"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/bench/workload"
	"github.com/sightline/sightline/cluster"
)

type (
	// A courier stands at the border between the two workers.
	courier struct{}
	message struct{ SentAt uint64 }
)

// BenchmarkLog runs two workers and a gateway in real time, with JetStream on disk. One op is one tick. Each worker has
// its usual square but no players, and the gateway mirrors all of both. One entity in so many is hurt in each tick. With that
// volatile, only handovers are logged. Otherwise each worker also tells an entity of the other's something in every tick.
func BenchmarkLog(b *testing.B) {
	b.Run("1in100/volatile", func(b *testing.B) { measureLog(b, 100, false) })
	b.Run("1in100/logged", func(b *testing.B) { measureLog(b, 100, true) })
	b.Run("1in10/volatile", func(b *testing.B) { measureLog(b, 10, false) })
	b.Run("1in10/logged", func(b *testing.B) { measureLog(b, 10, true) })
}

func measureLog(b *testing.B, oneIn int, logged bool) {
	url := onDisk(b)
	var tells, ticksOnTheWay, ticks atomic.Uint64
	setup := func(server *sightline.Server) {
		server.AddSystem(func(*sightline.Sim) { ticks.Add(1) })
		sightline.OnTell(server, func(_ sightline.Entity, m message) {
			tells.Add(1)
			ticksOnTheWay.Add(server.Now() - m.SentAt)
		})
	}
	config := func(node uint64) cluster.Config {
		w := &world{b: b, side: usualSide, random: rand.New(rand.NewPCG(node, 0)), hurtOneIn: oneIn}
		c := w.logConfig(logged, setup)
		c.URL = url
		return c
	}
	ctx, stop := context.WithCancel(b.Context())
	var running sync.WaitGroup
	defer running.Wait()
	defer stop()
	var workers [2]*cluster.Worker
	for i := range workers {
		var err error
		workers[i], err = cluster.NewWorker(ctx, config(uint64(i)))
		require.NoError(b, err)
	}
	gateway, err := cluster.NewGateway(ctx, config(2))
	require.NoError(b, err)
	for _, run := range []func(context.Context) error{workers[0].Run, workers[1].Run, gateway.Run} {
		running.Go(func() { assert.NoError(b, run(ctx)) })
	}
	read := func() (r logReading) {
		for _, w := range workers {
			stats := make(chan cluster.Stats)
			w.Server.Do(func() { stats <- w.Stats() })
			got := <-stats
			r.busy, r.stored = r.busy+got.Busy, r.stored+got.BytesJournaled
		}
		r.ticks, r.tells, r.ticksOnTheWay = ticks.Load(), tells.Load(), ticksOnTheWay.Load()
		return r
	}
	time.Sleep(1500 * time.Millisecond)
	before := read()
	for b.Loop() {
		time.Sleep(time.Second / 30)
	}
	after := read()
	count := float64(after.ticks - before.ticks)
	b.ReportMetric((after.busy-before.busy).Seconds()*1e3/count, "worker-ms")
	b.ReportMetric(float64(after.stored-before.stored)/1e3/count, "worker-kB-stored")
	if logged {
		b.ReportMetric(float64(after.ticksOnTheWay-before.ticksOnTheWay)/float64(after.tells-before.tells), "ticks/tell")
	}
}

type logReading struct {
	busy                                time.Duration
	stored, ticks, tells, ticksOnTheWay uint64
}

func (w *world) logConfig(logged bool, setup func(*sightline.Server)) cluster.Config {
	config := w.config(2, 1)
	sightline.Replicate[courier](config.Schema)
	config.Options = append(config.Options, sightline.DefaultScope(sightline.ScopeEveryone))
	if !logged {
		config.Volatile = append(config.Volatile, reflect.TypeFor[Body]())
	}
	populate, simulate := config.Populate, config.Setup
	config.Populate = func(sim *sightline.Sim, r cluster.Region) {
		populate(sim, r)
		if z := min(max(w.side, r.Y+1), r.Y+r.Size-1); r.X == 0 && math.Abs(z-w.side) <= 1 {
			e := sim.Spawn(nil)
			sightline.Set(sim, e, Transform{Pos: workload.Vec3{Z: float32(z)}, Rot: workload.Quat{W: 1}})
			sightline.Set(sim, e, courier{})
		}
	}
	config.Setup = func(server *sightline.Server) error {
		setup(server)
		server.AddSystem(func(sim *sightline.Sim) {
			for e := range sightline.All[courier](sim) {
				if logged && sim.IsGhost(e) {
					_ = sightline.Tell(sim, e, message{sim.Now()}) // one that is refused is not counted
				}
			}
		})
		return simulate(server)
	}
	return config
}
