package prediction

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/bench/workload"
)

type steer struct{ X, Y int8 }

func walk(sim *sightline.Sim) {
	for in := range sightline.Inputs[steer](sim) {
		at := sightline.Get[sightline.Position](sim, in.Entity)
		at.X, at.Y = at.X+float64(in.Value.X)/60, at.Y+float64(in.Value.Y)/60
	}
}

// BenchmarkRollback is one Update in which the frame proves the client wrong: it rolls back 10 ticks, simulates them and
// one more, and sends its inputs. Every predicted entity has an input in every tick. The rest of the world is at rest.
func BenchmarkRollback(b *testing.B) {
	for _, size := range []struct{ predicted, world int }{{1, 100}, {1, 100_000}, {10, 100}, {10, 100_000}, {100, 100_000}} {
		b.Run(fmt.Sprintf("predicted=%d/world=%d", size.predicted, size.world), func(b *testing.B) {
			schema := workload.NewSchema()
			sightline.RegisterInput[steer](schema)
			server, err := sightline.NewServer(sightline.NewWorld(), schema)
			require.NoError(b, err)
			player, units := server.AddPlayer(), make([]sightline.Entity, size.predicted)
			for i := range size.world {
				e := server.Spawn(nil, sightline.ComponentID[workload.Health](server), sightline.ComponentID[workload.Kind](server))
				if sightline.Set(server, e, sightline.Position{X: float64(i % 300), Y: float64(i / 300)}); i < len(units) {
					sightline.Set(server, e, sightline.Owner{Player: player})
					units[i] = e
				}
			}
			server.AddSystem(walk)
			server.AddSystem(func(sim *sightline.Sim) { sightline.Get[workload.Health](sim, units[0]).Points++ })

			var resimulated, updates int
			client := measure(b, server, schema, player, func(c *sightline.Client) func() {
				c.AddSystem(walk)
				c.AddSystem(func(sim *sightline.Sim) {
					if sim.Resimulating() {
						resimulated++
					}
				})
				sightline.ProvideInput(c, func(sightline.Entity) (steer, bool) { return steer{3, -2}, true })
				return func() { updates++ }
			}, sightline.InputMargin(10))
			require.Greater(b, client.Stats().Rollbacks, client.Stats().Frames*9/10)
			b.ReportMetric(float64(resimulated)/float64(updates), "ticks-resimulated")
		})
	}
}
