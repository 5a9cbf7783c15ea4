package prediction

import (
	"maps"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	sl "github.com/sightline/sightline"
	"github.com/sightline/sightline/sightlinetest"
	"github.com/sightline/sightline/spatial"
	"github.com/sightline/sightline/systems/audience"
	"github.com/sightline/sightline/transport"
)

// runner is at X = a tenth of the tick, so where it is drawn tells which moment is.
func (g *game) runner() sl.Entity {
	e := g.Spawn(nil, sl.ComponentID[sl.Position](g), sl.ComponentID[Mark](g))
	g.AddSystem(func(sim *sl.Sim) { sl.Get[sl.Position](sim, e).X = float64(sim.Now()) / 10 })
	return e
}

// draw runs one tick, and four of the display's frames.
func (g *game) draw(p *player, each func()) {
	require.NoError(g.t, g.Tick())
	for range 4 {
		require.NoError(g.t, p.Advance(time.Second/240+1))
		each()
	}
	p.Link.Advance()
}

func (p *player) drawnAt(t *testing.T, e sl.Entity) sl.Position {
	at, drawn := p.DrawAt(e)
	require.True(t, drawn)
	return sl.Position{X: at.X, Y: at.Y}
}

func TestOthersAreDrawnSmoothlyWithAnAdaptiveDelay(t *testing.T) {
	g := newGame(t)
	g.runner()
	p := g.join(slow)
	e := theOne[Mark](t, p)
	var delays []float64
	for _, faults := range []transport.Faults{slow, {Delay: 3, Jitter: 6, Loss: 0.05}, slow} {
		p.Link.SetFaults(faults, faults)
		for range 400 {
			g.draw(p, func() { p.DrawAt(e) })
		}
		last, uneven := p.drawnAt(t, e).X, 0
		for range 300 {
			g.draw(p, func() {
				x := p.drawnAt(t, e).X
				if require.GreaterOrEqual(t, x, last); math.Abs(x-last-0.025) > 0.0101 {
					uneven++
				}
				last = x
			})
		}
		require.LessOrEqual(t, uneven, int(faults.Loss*200), "of 1200 frames")
		delays = append(delays, float64(g.Now())-last*10)
	}
	require.InDelta(t, 4, delays[0], 0.1, "the link's three ticks, and one to run through")
	require.InDelta(t, 10, delays[1], 2)
	require.InDelta(t, 4, delays[2], 0.1)
}

func TestThePawnIsDrawnBetweenItsLastTwoTicks(t *testing.T) {
	g := newGame(t)
	g.share(func(sim *sl.Sim) {
		for in := range sl.Inputs[Move](sim) {
			if in.Value.Y != 0 {
				sim.Teleport(in.Entity)
			}
		}
	})
	p := g.join(slow)
	g.Step(200)
	p.input = always(Move{X: 1})
	g.draw(p, func() {})
	last := p.drawnAt(t, p.own)
	require.InDelta(t, 1.23, last.X, step)
	for range 10 {
		g.draw(p, func() {
			require.InDelta(t, last.X+0.25, p.drawnAt(t, p.own).X, step)
			last = p.drawnAt(t, p.own)
		})
	}
	p.input = always(Move{Y: 2})
	for range 10 {
		g.draw(p, func() { require.InDelta(t, 0, math.Remainder(p.drawnAt(t, p.own).Y-last.Y, 2), step) })
	}
}

// Each way takes the entity from Y = 0 to another Y, and it must never be drawn between.
func TestNothingGlides(t *testing.T) {
	moveTo := func(g *game, e sl.Entity, y float64) { sl.Get[sl.Position](g, e).Y = y }
	unseen := func(remembered bool) func(*game, *player, sl.Entity) {
		return func(g *game, p *player, e sl.Entity) {
			if remembered {
				sl.Set(g, e, sl.Remembered{})
			}
			moveTo(g, e, 1000)
			g.draw(p, func() {})
			moveTo(g, e, 3)
		}
	}
	for name, jump := range map[string]func(*game, *player, sl.Entity){
		"a teleport":            func(g *game, _ *player, e sl.Entity) { moveTo(g, e, 3); g.Teleport(e) },
		"a move too fast":       func(g *game, _ *player, e sl.Entity) { moveTo(g, e, 300) },
		"out of sight":          unseen(false),
		"remembered":            unseen(true),
		"attached to something": func(g *game, p *player, e sl.Entity) { moveTo(g, e, 3); require.NoError(t, g.Attach(e, p.pawn)) },
		"a hide and show": func(g *game, p *player, e sl.Entity) {
			g.HideFrom(p.ID, e)
			g.draw(p, func() {})
			moveTo(g, e, 3)
			g.ShowTo(p.ID, e)
		},
	} {
		for _, age := range []int{2, 30} { // the spawn is not yet acked, or is
			for _, during := range []transport.Faults{slow, down} {
				g := newGame(t)
				p := g.join(slow)
				sl.Set(g, p.pawn, sl.Sight{Radius: 500})
				e, drawn := g.runner(), map[float64]bool{}
				sl.Set(g, e, sl.ScopeSight)
				draw := func(ticks int) {
					for range ticks {
						g.draw(p, func() {
							for _, seen := range having[Mark](p) {
								drawn[p.drawnAt(t, seen).Y] = true
							}
						})
					}
				}
				draw(age)
				p.Link.SetFaults(during, slow)
				jump(g, p, e)
				draw(1)
				p.Link.SetFaults(slow, slow)
				draw(20)
				require.Equal(t, map[float64]bool{0: true, sl.Get[sl.Position](g, e).Y: true}, drawn, "%s at age %d, %+v", name, age, during)
			}
		}
	}
}

type shot struct{ aimed, seen float64 }

// shoot has the player aim at the runner in every tick, and notes what both sides make of it.
func shoot(g *game, p *player, aim func(sl.Entity) float64) (server, client map[uint64]shot) {
	server, client = map[uint64]shot{}, map[uint64]shot{}
	judge := func(shots map[uint64]shot) func(*sl.Sim) {
		return func(sim *sl.Sim) {
			for in := range sl.Inputs[Move](sim) {
				at, seen := sim.SeenAt(in.Player, theOne[Mark](g.t, sim), in.ViewTick)
				require.True(g.t, seen)
				shots[sim.Now()] = shot{in.Value.Y, at.X}
			}
		}
	}
	g.Step(60)
	p.SeenAt(p.ID, p.own, 0) // a client keeps trails from when it is first asked
	aim(theOne[Mark](g.t, p))
	g.Step(30)
	g.AddSystem(judge(server))
	p.AddSystem(judge(client))
	p.input = func() (Move, bool) { return Move{Y: aim(theOne[Mark](g.t, p))}, true }
	g.Step(200)
	require.Greater(g.t, len(server), 150)
	return server, client
}

func TestTheServerSeesWhatThePlayerSaw(t *testing.T) {
	for _, interpolated := range []bool{true, false} {
		g := newGame(t, sl.LagCompensation(500*time.Millisecond))
		g.runner()
		p := g.join(poor)
		server, client := shoot(g, p, func(e sl.Entity) float64 {
			if interpolated {
				return p.drawnAt(t, e).X
			}
			return sl.Get[sl.Position](p, e).X
		})
		for tick, s := range server {
			require.InDelta(t, s.aimed, s.seen, step)
			require.InDelta(t, client[tick].seen, s.seen, 1e-9)
			require.Less(t, s.seen, float64(tick-6)/10)
		}
	}
}

func TestLookingBackIsClamped(t *testing.T) {
	for _, ticks := range []uint64{0, 3} {
		g := newGame(t, sl.TickRate(100), sl.LagCompensation(time.Duration(ticks)*10*time.Millisecond))
		e := g.runner()
		p := g.join(slow)
		server, _ := shoot(g, p, func(sl.Entity) float64 { return 0 })
		for tick, s := range server {
			require.InDelta(t, float64(tick-1-ticks)/10, s.seen, 1e-9)
		}
		for asked, want := range map[float64]uint64{-5: g.Now() - ticks, math.Inf(1): g.Now(), math.NaN(): g.Now()} {
			at, _ := g.SeenAt(p.ID, e, asked)
			require.InDelta(t, float64(want)/10, at.X, 1e-9)
		}
	}
}

func TestLookingBackFindsOnlyWhatWasReceived(t *testing.T) {
	g := newGame(t, sl.LagCompensation(time.Second))
	e := g.runner()
	p, other := g.join(slow), g.join(slow)
	g.Step(10)
	g.HideFrom(p.ID, e)
	hidden := float64(g.Now() + 1)
	g.Step(10)
	g.ShowTo(p.ID, e)
	shown := float64(g.Now() + 1)
	g.Step(10)
	for tick := hidden - 5; tick < shown+5; tick += 0.5 {
		at, seen := g.SeenAt(p.ID, e, tick)
		if require.Equal(t, tick < hidden || tick >= shown, seen, tick); seen && tick > hidden {
			require.InDelta(t, tick/10, at.X, 1e-9)
		}
		at, seen = g.SeenAt(other.ID, e, tick)
		require.True(t, seen)
		require.InDelta(t, tick/10, at.X, 1e-9)
	}
	_, seen := g.SeenAt(99, e, shown)
	require.False(t, seen)
	_, seen = g.SeenAt(p.ID, sl.Entity{}, shown)
	require.False(t, seen)
}

func TestLookingBackDoesNotGlide(t *testing.T) {
	g := newGame(t, sl.LagCompensation(time.Second))
	p, e := g.join(slow), g.spawnAt(0, 0)
	g.Step(10)
	sl.Get[sl.Position](g, e).X = 4
	g.Teleport(e)
	g.Step(1)
	sl.Get[sl.Position](g, e).X = 6
	g.Step(1)
	for back, want := range map[float64]float64{0: 6, 0.5: 5, 1: 4, 1.5: 0, 5: 0} {
		at, _ := g.SeenAt(p.ID, e, float64(g.Now())-back)
		require.InDelta(t, want, at.X, 1e-9)
	}
}

func TestEveryKindOfPositionArrivesAndIsDrawn(t *testing.T) {
	type narrow struct{ X, Up, Z float32 }
	type flat struct{ X, Y float64 }
	type turning struct{ Angle, X, Y float64 }
	precision := sl.Precision(0.25)
	followMoves(t, sl.NewSchema(precision), func(x, y, h float64) sl.Position { return sl.Position{X: x, Y: y, Z: h} }, true)
	followMoves(t, sl.NewSchema(), func(x, y, h float64) sl.Position { return sl.Position{X: x, Y: y, Z: h} }, true)
	followMoves(t, sl.NewSchema(precision, sl.Transform[narrow]("X", "Z", "Up")),
		func(x, y, h float64) narrow { return narrow{float32(x), float32(h), float32(y)} }, true)
	followMoves(t, sl.NewSchema(precision, sl.Transform[flat]("X", "Y", "")), func(x, y, _ float64) flat { return flat{x, y} }, false)
	followMoves(t, sl.NewSchema(precision, sl.Transform[turning]("X", "Y", "")), func(x, y, h float64) turning { return turning{h, x, y} }, false)
}

// followMoves moves some of many entities by distances of every size, over a link that loses frames.
func followMoves[T comparable](t *testing.T, schema *sl.Schema, place func(x, y, height float64) T, hasHeight bool) {
	sl.Replicate[Mark](schema)
	g, random := sightlinetest.New(t, schema), rand.New(rand.NewPCG(1, 2))
	c := g.Join(transport.Faults{Loss: 0.2})
	entities, places := make([]sl.Entity, 200), make([]spatial.Point, 200)
	for i := range entities {
		entities[i] = g.Spawn(func(e sl.Entity) { sl.Set(g, e, Mark{i}) }, sl.ComponentID[T](g))
	}
	shown := map[sl.Entity]T{}
	note := func(e sl.Entity) { shown[e] = *sl.Get[T](c, e) }
	c.OnSpawned(note)
	sl.OnChanged[T](c.Client, note)
	for range 100 {
		for range 1 << random.IntN(8) {
			i, reach := random.IntN(len(places)), 1<<random.IntN(14)
			for _, axis := range []*float64{&places[i].X, &places[i].Y, &places[i].Height} {
				*axis += float64(random.IntN(2)*(random.IntN(2*reach+1)-reach)) / 4
			}
			sl.Set(g, entities[i], place(places[i].X, places[i].Y, places[i].Height))
		}
		if g.Step(1); c.Stats().ServerTick != g.Now() {
			continue
		}
		for e, mark := range sl.All[Mark](c) {
			want := places[mark.N]
			if value := place(want.X, want.Y, want.Height); value != *sl.Get[T](c, e) || value != shown[e] {
				require.Fail(t, "wrong position", "want %v, got %v and heard %v", value, *sl.Get[T](c, e), shown[e])
			}
			if !hasHeight {
				want.Height = 0
			}
			if at, _ := c.SeenAt(c.ID, e, float64(g.Now())); at != want {
				require.Equal(t, want, at)
			}
		}
	}
	require.Len(t, shown, len(entities))
}

func TestATypeThatIsNeverSentCannotBeDrawn(t *testing.T) {
	type plan struct{ Goal [3]float64 }
	schema := sl.NewSchema()
	sl.Replicate[plan](schema, audience.Server)
	g := sightlinetest.New(t, schema)
	e := g.Spawn(nil)
	sl.Set(g, e, sl.Position{X: 1, Y: 2, Z: 3})
	sl.Set(g, e, plan{})
	c := g.Join(transport.Faults{})
	g.Step(3)
	for e := range sl.All[sl.Position](c) {
		value, drawn := sl.Drawn[plan](c.Client, e)
		require.False(t, drawn)
		require.Zero(t, value)
	}
	require.ErrorContains(t, c.Update(), "plan has the audience Server")
	require.Empty(t, maps.Collect(sl.AllDrawn[plan](c.Client)))
	require.ErrorContains(t, c.Update(), "plan has the audience Server")
}
