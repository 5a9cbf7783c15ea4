package prediction

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/bench/workload"
)

// BenchmarkFrame is one Update of a client that predicts nothing: a frame of crowd3d applied to its world, and acked.
func BenchmarkFrame(b *testing.B) {
	eachCrowd(b, func(*sightline.Client) func() { return func() {} })
}

// BenchmarkInterpolatedFrame is that for a client that also keeps the history of the transforms.
func BenchmarkInterpolatedFrame(b *testing.B) {
	eachCrowd(b, func(c *sightline.Client) func() {
		c.OnSpawned(func(e sightline.Entity) { c.DrawAt(e) })
		return func() {}
	})
}

var drawn float64

// BenchmarkDrawnFrame adds reading every transform as it is drawn, half way between two ticks.
func BenchmarkDrawnFrame(b *testing.B) {
	eachCrowd(b, func(c *sightline.Client) func() {
		advanceHalfATick(b, c)
		return func() {
			for _, transform := range sightline.AllDrawn[workload.Transform](c) {
				drawn += float64(transform.Pos.X)
			}
		}
	})
}

// BenchmarkFrameDrawnOneByOne asks for each entity's transform by itself.
func BenchmarkFrameDrawnOneByOne(b *testing.B) {
	eachCrowd(b, func(c *sightline.Client) func() {
		advanceHalfATick(b, c)
		return func() {
			for e := range sightline.All[workload.Transform](c) {
				transform, _ := sightline.Drawn[workload.Transform](c, e)
				drawn += float64(transform.Pos.X)
			}
		}
	})
}

func advanceHalfATick(b *testing.B, c *sightline.Client) {
	require.NoError(b, c.Advance(time.Second/time.Duration(2*c.TickRate())))
}

func eachCrowd(b *testing.B, prepare func(*sightline.Client) func()) {
	small, large := workload.Crowd3D, workload.Crowd3D
	small.Name, small.Players, small.Entities = "tenth", small.Players/10, small.Entities/10
	large.Name, large.Entities = "tenfold", large.Entities*10
	for _, w := range []workload.Workload{small, workload.Crowd3D, large} {
		b.Run(w.Name, func(b *testing.B) {
			player := typicalPlayer(b, w)
			game := gameFor(b, w, player)
			client, held := measure(b, game.Server, game.Schema, player, prepare), 0
			for range sightline.All[workload.Transform](client) {
				held++
			}
			b.ReportMetric(float64(held), "entities")
		})
	}
}

// gameFor spares the server the sight of all other players.
func gameFor(b *testing.B, w workload.Workload, player sightline.PlayerID) *workload.Game {
	game := workload.Start(b, w)
	for i, other := range game.PlayerIDs {
		if other != player {
			sightline.Remove[sightline.Sight](game.Server, game.Numbered[i])
		}
	}
	return game
}

// typicalPlayer finds who, half way through the timed ticks, sees nearest to as much as the mean player.
func typicalPlayer(b *testing.B, w workload.Workload) sightline.PlayerID {
	game := gameFor(b, w, 0)
	for range warmTicks + timedTicks/2 {
		require.NoError(b, game.Server.Tick())
	}
	seen, all, best := make([]int, w.Players), 0, 0
	for i := range seen {
		eye := sightline.Get[workload.Transform](game.Server, game.Numbered[i]).Pos
		for _, at := range sightline.All[workload.Transform](game.Server) {
			if dx, dz := at.Pos.X-eye.X, at.Pos.Z-eye.Z; dx*dx+dz*dz <= float32(w.Sight*w.Sight) {
				seen[i], all = seen[i]+1, all+1
			}
		}
	}
	off := func(i int) int { return max(seen[i]*w.Players-all, all-seen[i]*w.Players) }
	for i := range seen {
		if off(i) < off(best) {
			best = i
		}
	}
	return game.PlayerIDs[best]
}

// BenchmarkQuietFrame has one spawn and one removal, in a world at rest whose every entity is the player's and
// refers to another. One of them refers to what comes and goes.
func BenchmarkQuietFrame(b *testing.B) {
	type follows struct{ Leader sightline.Entity }
	for _, entities := range []int{100, 100_000} {
		b.Run(fmt.Sprint(entities), func(b *testing.B) {
			schema := workload.NewSchema()
			sightline.Replicate[follows](schema)
			server, err := sightline.NewServer(sightline.NewWorld(), schema)
			require.NoError(b, err)
			player, leader, spark := server.AddPlayer(), server.Spawn(nil), server.Spawn(nil)
			for range entities {
				e := server.Spawn(nil)
				sightline.Set(server, e, follows{leader})
				sightline.Set(server, e, sightline.Owner{Player: player})
			}
			server.AddSystem(func(sim *sightline.Sim) {
				sim.Despawn(spark)
				spark = sim.Spawn(nil)
				sightline.Set(sim, leader, follows{spark})
			})
			measure(b, server, schema, player, func(*sightline.Client) func() { return func() {} })
		})
	}
}

// BenchmarkChurnedFrame replaces so many entities in each frame, out of ten times as many.
func BenchmarkChurnedFrame(b *testing.B) {
	for _, replaced := range []int{10, 1000} {
		b.Run(fmt.Sprint(replaced), func(b *testing.B) {
			schema := workload.NewSchema()
			server, err := sightline.NewServer(sightline.NewWorld(), schema)
			require.NoError(b, err)
			entities, position := make([]sightline.Entity, 10*replaced), sightline.ComponentID[sightline.Position](server)
			server.AddSystem(func(sim *sightline.Sim) {
				for i := int(sim.Now() % 10); i < len(entities); i += 10 {
					sim.Despawn(entities[i])
					entities[i] = sim.Spawn(nil, position)
				}
			})
			measure(b, server, schema, server.AddPlayer(), func(*sightline.Client) func() { return func() {} })
		})
	}
}

// BenchmarkEventfulFrame has so many reliable events in each frame, each of which involves an entity and refers to it.
func BenchmarkEventfulFrame(b *testing.B) {
	type hit struct{ Victim sightline.Entity }
	for _, events := range []int{10, 100, 1000} {
		b.Run(fmt.Sprint(events), func(b *testing.B) {
			schema := workload.NewSchema()
			sightline.RegisterEvent[hit](schema)
			server, err := sightline.NewServer(sightline.NewWorld(), schema)
			require.NoError(b, err)
			for range events {
				victim := server.Spawn(nil)
				server.AddSystem(func(sim *sightline.Sim) {
					require.NoError(b, sightline.Emit(sim, hit{victim}, sightline.Involving(victim)))
				})
			}
			heard := 0
			measure(b, server, schema, server.AddPlayer(), func(c *sightline.Client) func() {
				heard = 0
				sightline.OnEvent(c, func(hit) { heard++ })
				return func() {}
			})
			require.GreaterOrEqual(b, heard, events*warmTicks)
		})
	}
}
