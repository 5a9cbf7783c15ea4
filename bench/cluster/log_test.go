//go:build unix

package cluster_test

import (
	"context"
	"reflect"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/cluster"
)

type (
	drift   struct{ X float64 }
	vitals  struct{ Health, Mana, Gold int32 }
	courier struct{}
	message struct{ SentAt uint64 }
)

// BenchmarkLog runs two workers and a gateway in real time, with JetStream on disk. One op is one tick. Each worker has
// 10,000 entities, of which one in five moves, and one in so many has its vitals changed in each tick. With those
// volatile, nothing is logged. Otherwise each worker also tells an entity of the other's something in every tick.
func BenchmarkLog(b *testing.B) {
	b.Run("1in100/volatile", func(b *testing.B) { measureLog(b, 100, false) })
	b.Run("1in100/logged", func(b *testing.B) { measureLog(b, 100, true) })
	b.Run("1in10/volatile", func(b *testing.B) { measureLog(b, 10, false) })
	b.Run("1in10/logged", func(b *testing.B) { measureLog(b, 10, true) })
}

func measureLog(b *testing.B, oneIn int, logged bool) {
	server, err := cluster.Embed(0, b.TempDir())
	require.NoError(b, err)
	defer server.Close()
	var tells, ticksOnTheWay, ticks atomic.Uint64
	config := logConfig(oneIn, logged, func(server *sightline.Server) {
		server.AddSystem(func(*sightline.Sim) { ticks.Add(1) })
		sightline.OnTell(server, func(_ sightline.Entity, m message) {
			tells.Add(1)
			ticksOnTheWay.Add(server.Now() - m.SentAt)
		})
	})
	config.URL = server.URL()
	ctx, stop := context.WithCancel(b.Context())
	var running sync.WaitGroup
	defer running.Wait()
	defer stop()
	var workers [2]*cluster.Worker
	for i := range workers {
		workers[i], err = cluster.NewWorker(ctx, config)
		require.NoError(b, err)
	}
	gateway, err := cluster.NewGateway(ctx, config)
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

func logConfig(oneIn int, logged bool, setup func(*sightline.Server)) cluster.Config {
	const regions, size, each = 8, 1000, 2500
	s := sightline.NewSchema()
	sightline.Replicate[drift](s)
	sightline.Replicate[vitals](s)
	sightline.Replicate[courier](s)
	config := cluster.Config{
		Schema: s, Grid: cluster.Grid{Size: size, Columns: regions, Rows: 1}, Band: 16,
		Options: []sightline.ServerOption{sightline.TickRate(30), sightline.DefaultScope(sightline.ScopeEveryone), sightline.Threads(1)},
		Populate: func(sim *sightline.Sim, r cluster.Region) {
			for i := range each {
				e := sim.Spawn(nil)
				sightline.Set(sim, e, sightline.Position{X: r.X + float64(i%size), Y: float64(i / size)})
				sightline.Set(sim, e, vitals{})
				if i%5 == 0 {
					sightline.Set(sim, e, drift{1.0 / 256})
				}
				if r.Number == regions/2 && i == 1 || r.Number == regions/2-1 && i == size-1 {
					sightline.Set(sim, e, courier{})
				}
			}
		},
		Setup: func(server *sightline.Server) error {
			setup(server)
			server.AddSystem(func(sim *sightline.Sim) {
				for e, d := range sightline.Simulated[drift](sim) {
					sightline.Get[sightline.Position](sim, e).X += d.X
				}
				id := sightline.ComponentID[vitals](sim)
				q := sim.Query(id)
				for more := q.Step(1 + int(sim.Now())%oneIn); more; more = q.Step(oneIn) {
					(*vitals)(q.Get(id)).Health++
				}
				for e := range sightline.All[courier](sim) {
					if logged && sim.IsGhost(e) {
						_ = sightline.Tell(sim, e, message{sim.Now()}) // one that is refused is not counted
					}
				}
			})
			return nil
		},
	}
	if !logged {
		config.Volatile = []reflect.Type{reflect.TypeFor[vitals]()}
	}
	return config
}
