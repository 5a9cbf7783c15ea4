package sight

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/sightlinetest"
	"github.com/sightline/sightline/transport"
)

// game runs a load through the public API, on one thread.
type game struct {
	*sightlinetest.Game
	players  []sightline.PlayerID
	entities []sightline.Entity
}

func newGame(tb testing.TB, l *load) *game {
	g := &game{Game: sightlinetest.New(tb, sightline.NewSchema(sightline.Precision(1.0/32)), sightline.Threads(1),
		sightline.DefaultScope(sightline.ScopeSight), sightline.TuneSight(sightline.SightOptions{LookAhead: l.lookAhead}))}
	for p := range l.players {
		g.players = append(g.players, g.AddPlayer())
		g.SetTeam(g.players[p], sightline.TeamID(1+p%l.teams))
	}
	units, walls := l.start()
	for _, wall := range walls {
		_, err := g.Walls.Add(wall)
		require.NoError(tb, err)
	}
	for i, u := range units {
		e := g.Spawn(nil)
		if sightline.Set(g, e, u.at); u.speed != (velocity{}) {
			sightline.Set(g, e, u.speed)
		}
		if i < l.sources {
			sightline.Set(g, e, sightline.Owner{Player: g.players[i%l.players]})
			sightline.Set(g, e, sightline.Sight{Radius: u.radius})
		}
		g.entities = append(g.entities, e)
	}
	position, speed := sightline.ComponentID[sightline.Position](g), sightline.ComponentID[velocity](g)
	g.AddSystem(func(sim *sightline.Sim) {
		for q := sim.Query(position, speed); q.Next(); {
			walk((*sightline.Position)(q.Get(position)), (*velocity)(q.Get(speed)), l.side)
		}
	})
	return g
}

func (g *game) requireSame(tb testing.TB, plain *grid) {
	for p, player := range g.players {
		for i, e := range g.entities {
			if g.Receives(player, e) != plain.receives(p, i) {
				tb.Fatalf("tick %d, unit %d: the grid disagrees with %q", plain.tick, i, g.Explain(player, e))
			}
		}
	}
}

func TestTheGridGivesTheSameAnswer(t *testing.T) {
	for _, l := range append(loads, radii[len(radii)-1]) {
		t.Run(l.name, func(t *testing.T) {
			g, plain, ticks, checkEvery := newGame(t, &l), newGrid(&l), 20, 20
			if l.lookAhead > 0 {
				ticks, checkEvery = 3000, 1
			}
			for tick := 1; tick <= ticks; tick++ {
				g.Step(1)
				if plain.step(); tick%checkEvery == 0 {
					g.requireSame(t, plain)
				}
			}
		})
	}
}

const warmTicks = 64

// BenchmarkSight times a tick in three ways. "grid" and "sightline" move the units and decide who receives what, which for
// the server is a whole tick with nobody connected. "sent" is that tick with every player's frames as well.
func BenchmarkSight(b *testing.B) {
	for _, l := range loads {
		b.Run(l.name+"/grid", l.timeGrid)
		b.Run(l.name+"/sightline", l.timeServer)
		b.Run(l.name+"/sent", l.timeSending)
	}
}

// radii are the armies of rts, with sight from 1 m to the whole map.
var radii = func() (list []load) {
	for radius := 1.0; radius <= 2048; radius *= 4 {
		list = append(list, rts.with(fmt.Sprint(radius, "m"), func(l *load) { l.radius = always(radius) }))
	}
	return append(list, rts.with("mixed", func(l *load) {
		l.radius = func(random *rand.Rand) float64 { return min(1/math.Pow(random.Float64(), 0.6), 2048) }
	}))
}()

// BenchmarkRadius shows how a tick grows with the radius, for armies and for 20 players with one source each.
func BenchmarkRadius(b *testing.B) {
	for _, l := range radii {
		b.Run("armies/"+l.name, l.timeServer)
	}
	for _, l := range radii[:len(radii)-1] {
		l.players, l.teams, l.sources = 20, 20, 20
		b.Run("players/"+l.name, l.timeServer)
	}
}

func (l *load) timeGrid(b *testing.B) {
	plain := newGrid(l)
	for range warmTicks {
		plain.step()
	}
	for b.Loop() {
		plain.step()
	}
}

func (l *load) timeServer(b *testing.B) {
	g := newGame(b, l)
	g.Step(warmTicks)
	b.ReportAllocs()
	for b.Loop() {
		if err := g.Tick(); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(g.Stats().Pairs), "pairs")
}

// timeSending leaves out the time that the clients take.
func (l *load) timeSending(b *testing.B) {
	g := newGame(b, l)
	for _, player := range g.players {
		serverEnd, clientEnd := transport.Pipe()
		g.JoinOver(player, serverEnd, clientEnd)
	}
	g.Step(warmTicks)
	before := g.Stats().Total.Sum()
	for b.Loop() {
		g.Step(1)
	}
	b.ReportMetric(float64(g.Stats().Total.Sum()-before)/float64(b.N), "ns/op")
}
