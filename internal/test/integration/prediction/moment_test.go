package prediction

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	sl "github.com/sightline/sightline"
	"github.com/sightline/sightline/sightlinetest"
	"github.com/sightline/sightline/spatial"
	"github.com/sightline/sightline/systems/audience"
	"github.com/sightline/sightline/transport"
)

// Impact is where an arrow ends.
type Impact struct{ Arrow sl.Entity }

func TestAnArrowIsDrawnFromTheBowToTheWall(t *testing.T) {
	for name, options := range map[string][]sl.ServerOption{"current": nil, "slowed": {sl.SlowBeyond(1, 8)}} {
		for wall := 40.0; wall < 44; wall++ {
			schema := newSchema()
			sl.RegisterEvent[Impact](schema)
			g := sightlinetest.New(t, schema, options...)
			c := g.Join(transport.Faults{Delay: 3, Jitter: 4})
			g.SetPawn(c.ID, g.Spawn(func(e sl.Entity) { sl.Set(g, e, sl.Position{Y: 50}) }))
			drifter := g.Spawn(nil, sl.ComponentID[sl.Position](g)) // so that the delay has adapted
			g.AddSystem(func(sim *sl.Sim) {
				sl.Get[sl.Position](sim, drifter).X++
				for e := range sl.All[Mark](sim) {
					if at := sl.Get[sl.Position](sim, e); at.X < wall {
						at.X++
					} else {
						require.NoError(t, sl.Emit(sim, Impact{e}, sl.Involving(e)))
						sim.Despawn(e)
					}
				}
			})
			c.DrawnTick()
			g.Step(200)
			var heard []string
			var drawn []float64
			note := func(what string, e sl.Entity) {
				at, _ := c.DrawAt(e)
				heard = append(heard, fmt.Sprintf("%s at %.0f after %d frames", what, at.X, min(len(drawn), 1)))
			}
			c.OnSpawned(func(e sl.Entity) { note("spawn", e) })
			sl.OnEvent(c.Client, func(impact Impact) { note("impact", impact.Arrow) })
			c.OnRemoved(func(e sl.Entity, _ sl.Reason) { note("removal", e) })
			g.Spawn(func(e sl.Entity) { sl.Set(g, e, sl.Position{X: -1}) }, sl.ComponentID[Mark](g))
			for range 90 {
				g.Step(1)
				for _, e := range having[Mark](c) {
					at, visible := c.DrawAt(e)
					require.True(t, visible)
					drawn = append(drawn, at.X)
				}
			}
			end := fmt.Sprint(" at ", wall, " after 1 frames")
			require.Equal(t, []string{"impact" + end, "removal" + end}, heard[1:], name)
			require.Regexp(t, "spawn at [01] after 0", heard[0], name)
			require.InDelta(t, wall, drawn[len(drawn)-1], 1, name)
			for i := 1; i < len(drawn)-9; i++ {
				require.InDelta(t, 1, drawn[i]-drawn[i-1], 0.11, "%s: %v", name, drawn)
			}
		}
	}
}

// watch returns the X at which a player draws an entity in each of so many ticks.
func (g *game) watch(p *player, e sl.Entity, ticks int) (drawn []float64) {
	for range ticks {
		g.Step(1)
		drawn = append(drawn, p.drawnAt(g.t, e).X)
	}
	return drawn
}

func longestStep(places []float64) (longest float64) {
	for i := 1; i < len(places); i++ {
		longest = max(longest, places[i]-places[i-1], places[i-1]-places[i])
	}
	return longest
}

func TestACorrectionFadesUnlessItIsATeleport(t *testing.T) {
	for _, c := range []struct {
		fade     time.Duration
		teleport bool
		step     float64
	}{{100 * time.Millisecond, false, 0.5}, {100 * time.Millisecond, true, 3}, {0, false, 3}} {
		g := newGame(t)
		p := g.join(slow, sl.FadeTime(c.fade))
		g.watch(p, p.own, 20)
		sl.Get[sl.Position](g, p.pawn).X += 3
		if c.teleport {
			g.Teleport(p.pawn)
		}
		drawn := g.watch(p, p.own, 20)
		require.InDelta(t, c.step, longestStep(drawn), step)
		require.InDelta(t, sl.Get[sl.Position](p, p.own).X, drawn[19], 0)
		g.requireInStep(p)
	}
}

func roll(sim *sl.Sim) {
	for e := range sl.Simulated[Coin](sim) {
		sl.Get[sl.Position](sim, e).X++
	}
}

func TestWhatChangesHandsNeitherJumpsNorRollsBack(t *testing.T) {
	g := newGame(t)
	g.share(roll)
	p, ball := g.join(slow), g.spawnAt(0, 0)
	sl.Set(g, ball, Coin{})
	g.Step(10)
	seen := theOne[Coin](t, p)
	drawn := g.watch(p, seen, 40)
	for _, owner := range []sl.PlayerID{p.ID, 0} {
		sl.Set(g, ball, sl.Owner{Player: owner})
		drawn = append(drawn, g.watch(p, seen, 60)...)
		require.Equal(t, owner != 0, has[sl.Predicted](p, seen))
	}
	require.True(t, slices.IsSorted(drawn), drawn)
	require.Less(t, longestStep(drawn), 3.0)
	require.InDelta(t, sl.Get[sl.Position](g, ball).X-float64(g.Now())+p.DrawnTick(), drawn[len(drawn)-1], step)
}

func TestAConfirmedRocketFallsBackWithoutAJump(t *testing.T) {
	g := newGame(t)
	g.share(func(sim *sl.Sim) {
		for in := range sl.Inputs[Move](sim) {
			_, err := sim.SpawnPredicted(in.Player, in.NextKey(), g.bomb, nil, sl.ComponentID[Coin](sim), sl.ComponentID[sl.Position](sim))
			require.NoError(t, err)
		}
	})
	g.share(roll)
	p := g.join(slow)
	g.watch(p, p.own, 40)
	g.do(p, Move{})
	rocket := theOne[Coin](t, p)
	drawn := g.watch(p, rocket, 60)
	require.False(t, has[sl.Predicted](p, rocket))
	require.True(t, slices.IsSorted(drawn), drawn)
	require.LessOrEqual(t, longestStep(drawn), 2.0)
}

func TestEachKindOfFieldIsDrawnInItsOwnWay(t *testing.T) {
	schema := sl.NewSchema(sl.Transform[Body]("X", "Z", "Y"))
	sl.Replicate[Stance](schema)
	g := sightlinetest.New(t, schema)
	c := g.Join(transport.Faults{})
	// The two turns are 10 degrees short of a half turn about Y, and 10 past it.
	e := g.Spawn(func(e sl.Entity) {
		sl.Set(g, e, Body{Turn: [4]float32{1: 0.9962, 3: 0.0872}})
		sl.Set(g, e, Stance{Yaw: 170})
	})
	rider := g.Spawn(func(e sl.Entity) { sl.Set(g, e, Body{X: 2, Y: 1}) })
	require.NoError(t, g.Attach(rider, e))
	g.Step(5)
	seen := theOne[Stance](t, c)
	sl.Drawn[Stance](c.Client, seen)
	g.Step(200)
	sl.Set(g, e, Body{X: 4, Turn: [4]float32{1: -0.9962, 3: 0.0872}})
	sl.Set(g, e, Stance{-160, 1, 1, 10, 3, true})
	g.Step(1)
	require.NoError(t, c.Advance(time.Second/120+1))
	require.InDelta(t, float64(g.Now())-0.5, c.DrawnTick(), 0)

	stance, _ := sl.Drawn[Stance](c.Client, seen)
	require.InDelta(t, -175, stance.Yaw, 0.1)
	require.Equal(t, Stance{Yaw: stance.Yaw, Lean: 0.5, Charge: 5}, stance)
	for e := range sl.All[Body](c) {
		at, _ := c.DrawInWorld(e)
		want := spatial.Point{X: 2}
		if c.DrawnParent(e) == seen {
			want = spatial.Point{Height: 1}
		}
		require.InDeltaSlice(t, []float64{want.X, want.Y, want.Height}, []float64{at.X, at.Y, at.Height}, 0.01)
	}
}

func TestTheServerPlaysAnEntityByThePlayersSystems(t *testing.T) {
	g := newGame(t, sl.LagCompensation(time.Second))
	p, bot := g.join(slow), g.spawnAt(0, 0)
	sl.Set(g, bot, Ammo{1})
	p.input = always(Move{X: 1})
	g.Step(20)
	sl.SupplyInputs(g.Server, func(give func(sl.Entity, Move)) {
		give(bot, Move{Y: 1, Plant: true})
		give(p.pawn, Move{Y: 1})
	})
	g.AddSystem(func(sim *sl.Sim) {
		for in := range sl.Inputs[Move](sim) {
			_, seen := sim.SeenAt(in.Player, bot, in.ViewTick)
			require.True(t, seen)
		}
	})
	before := *sl.Get[sl.Position](g, p.pawn)
	g.Step(10)
	require.Equal(t, sl.Position{Y: 10}, *sl.Get[sl.Position](g, bot))
	require.Len(t, having[Bomb](g), 1)
	require.InDelta(t, before.Y, sl.Get[sl.Position](g, p.pawn).Y, 0, "the player's own input counts")
	p.input = nil
	g.Step(30)
	require.Greater(t, sl.Get[sl.Position](g, p.pawn).Y, before.Y+10)
}

func TestAskingForAPastThatIsNotKeptFails(t *testing.T) {
	g := newGame(t)
	g.SeenAt(1, g.spawnAt(0, 0), 0)
	require.ErrorContains(t, g.Tick(), "LagCompensation")
	g = newGame(t, sl.LagCompensation(time.Second))
	sl.Seen[Mark](g, 1, g.spawnAt(0, 0), 0)
	require.ErrorContains(t, g.Tick(), "Compensated")
}

func TestAPastThatCouldNotBeExactIsRefused(t *testing.T) {
	type aim struct {
		X, Y float64
		At   sl.Entity
	}
	write := func(to []byte, _, _ *Mark) []byte { return to }
	read := func([]byte, *Mark, bool) error { return nil }
	for want, register := range map[string]func(*sl.Schema){
		"Mark has the audience Owner": func(s *sl.Schema) { sl.Replicate[Mark](s, sl.Compensated, audience.Owner) },
		"Mark has Functions":          func(s *sl.Schema) { sl.Replicate[Mark](s, sl.Compensated, sl.Functions(write, read)) },
		"Mark is a stored value":      func(s *sl.Schema) { sl.ReplicateStored[Mark](s, sl.Compensated) },
		"aim holds an entity":         func(s *sl.Schema) { sl.Replicate[aim](s, sl.Compensated) },
	} {
		schema := sl.NewSchema()
		register(schema)
		_, err := sl.NewServer(sl.NewWorld(), schema, sl.LagCompensation(time.Second))
		require.ErrorContains(t, err, want)
	}

	g := sightlinetest.New(t, sl.NewSchema(sl.Transform[aim]("X", "Y", "")), sl.LagCompensation(time.Second))
	e := g.Spawn(func(e sl.Entity) { sl.Set(g, e, aim{X: 3, At: e}) })
	g.Step(2)
	at, _ := g.SeenAt(0, e, 1)
	require.InDelta(t, 3, at.X, 0)
	sl.Seen[aim](g, 0, e, 1)
	require.ErrorContains(t, g.Tick(), "aim holds an entity")
}

func TestASpectatorsStatsDescribeItsLink(t *testing.T) {
	g := sightlinetest.New(t, newSchema())
	c := g.Join(transport.Faults{Delay: 3, Loss: 0.1})
	g.Step(20)
	require.Zero(t, c.Stats().DrawDelay)
	require.Positive(t, c.Stats().RoundTrip)
	c.DrawnTick()
	g.Step(1000)
	stats := c.Stats()
	require.InDelta(t, 0.12, stats.RoundTrip.Seconds(), 0.04)
	require.InDelta(t, 0.1, stats.Loss, 0.04)
	require.InDelta(t, (float64(stats.ServerTick)-c.DrawnTick())/60, stats.DrawDelay.Seconds(), 1e-6)
}
