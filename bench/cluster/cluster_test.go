//go:build unix

package cluster_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/transport"
)

// BenchmarkScale grows the world, the workers and the gateways together. One op is one tick of them all. Players are
// on the gateway of their worker's square, or scattered over all gateways.
func BenchmarkScale(b *testing.B) {
	for _, placing := range []string{"near", "scattered"} {
		for _, size := range []int{1, 2, 4, 8} {
			b.Run(fmt.Sprint(placing, "/", size), func(b *testing.B) {
				w := newWorld(b, size, size, 1)
				for i := range playersEach * size {
					if placing == "near" {
						w.join(i%size, i%size)
					} else {
						w.join(i/playersEach, i%size)
					}
				}
				w.measureTicks()
			})
		}
	}
}

// BenchmarkSize grows the square of one worker and one gateway, with its entities and players.
func BenchmarkSize(b *testing.B) {
	for _, scale := range []float64{0.1, 1, 10} {
		b.Run(fmt.Sprint(scale*entitiesEach), func(b *testing.B) {
			w := newWorld(b, 1, 1, scale)
			for range int(scale * playersEach) {
				w.join(0, 0)
			}
			w.measureTicks()
		})
	}
}

func (w *world) measureTicks() {
	b, size := w.b, len(w.Workers)
	w.step(2 * tickRate)
	before := w.read()
	for b.Loop() {
		w.step(1)
	}
	after := w.read()
	each := func(total float64, name string) { b.ReportMetric(total/float64(b.N*size), name) }
	each((after.workers.Busy-before.workers.Busy).Seconds()*1e3, "worker-ms")
	each((after.gateways.Busy-before.gateways.Busy).Seconds()*1e3, "gateway-ms")
	each((after.cpu-before.cpu).Seconds()*1e3, "cpu-ms/pair")
	each(float64(after.workers.BytesSent-before.workers.BytesSent)/1e3, "worker-kB-out")
	each(float64(after.workers.BytesJournaled-before.workers.BytesJournaled)/1e3, "worker-kB-stored")
	each(float64(after.gateways.BytesReceived-before.gateways.BytesReceived)/1e3, "gateway-kB-in")
	each(float64(after.gateways.BytesSent-before.gateways.BytesSent)/1e3, "gateway-kB-out")
	each(float64(after.workers.Handovers-before.workers.Handovers), "handovers")
	b.ReportMetric(float64(after.gateways.Known/size), "mirrored")
}

// BenchmarkJoin has some clients come to a gateway in one tick, and ticks until all are in.
func BenchmarkJoin(b *testing.B) {
	for _, together := range []int{10, 100, 1000} {
		b.Run(fmt.Sprint(together), func(b *testing.B) {
			var cpu time.Duration
			for range b.N {
				w := newWorld(b, 2, 1, 0.01)
				w.step(1)
				before := w.read()
				for range together {
					serverEnd, clientEnd := transport.Pipe()
					w.Gateways[0].Server.Accept(serverEnd)
					w.addClient(clientEnd)
				}
				for slices.ContainsFunc(w.clients, func(c *sightline.Client) bool { return !c.Connected() }) {
					w.step(1)
				}
				cpu += w.read().cpu - before.cpu
				w.Close()
			}
			b.ReportMetric(cpu.Seconds()*1e6/float64(b.N*together), "cpu-µs")
		})
	}
}

// BenchmarkHandover moves some entities to and fro over a border between two workers, in one gateway's view. It reports
// what each handover costs beyond a move of the same length that crosses none.
func BenchmarkHandover(b *testing.B) {
	const ticksEach = 4 // a parcel and its receipt
	for _, together := range []int{1, 100, 1000, 10_000} {
		b.Run(fmt.Sprint(together), func(b *testing.B) {
			w := newWorld(b, 2, 1, 0.01)
			home, side := w.Workers[0].Server, w.side
			w.step(1)
			w.clear()
			for range together {
				e := w.spawn(home.Sim, 10, side-30, 1)
				sightline.Set(home, e, Motion{})
				sightline.Set(home, e, sightline.ScopeEveryone)
			}
			// jump puts them at one place and then at another, and so on.
			turn, jump := 0, func(turn int, to [2]float64) {
				for _, worker := range w.Workers {
					for _, at := range sightline.Simulated[Transform](worker.Server) {
						at.Pos.Z = float32(to[turn%2])
					}
				}
				w.step(ticksEach)
			}
			w.step(ticksEach)
			var marks [3]reading
			for marks[0] = w.read(); b.Loop(); turn++ {
				jump(turn, [2]float64{side + 5, side - 5})
			}
			marks[1] = w.read()
			for i := range b.N {
				jump(i, [][2]float64{{side - 5, side - 15}, {side + 5, side + 15}}[turn%2])
			}
			marks[2] = w.read()
			handovers := marks[2].workers.Handovers - marks[0].workers.Handovers
			require.EqualValues(b, b.N*together, handovers)
			each := func(name string, of func(reading) float64) {
				b.ReportMetric((2*of(marks[1])-of(marks[0])-of(marks[2]))/float64(handovers), name)
			}
			each("workers-µs", func(r reading) float64 { return r.workers.Busy.Seconds() * 1e6 })
			each("gateway-µs", func(r reading) float64 { return r.gateways.Busy.Seconds() * 1e6 })
			each("cpu-µs", func(r reading) float64 { return r.cpu.Seconds() * 1e6 })
			each("B-sent", func(r reading) float64 { return float64(r.workers.BytesSent) })
			each("B-stored", func(r reading) float64 { return float64(r.workers.BytesJournaled) })
		})
	}
}
