package prediction

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	sl "github.com/sightline/sightline"
	"github.com/sightline/sightline/transport"
)

func TestAPushRollsBackOnce(t *testing.T) {
	g := newGame(t)
	p := g.join(slow)
	var resimulated, fresh []uint64
	p.AddSystem(func(sim *sl.Sim) {
		if sim.Resimulating() {
			resimulated = append(resimulated, sim.Now())
		} else {
			fresh = append(fresh, sim.Now())
		}
	})
	p.input = always(Move{X: 0.1})
	g.Step(20)
	require.Empty(t, resimulated)
	sl.Get[sl.Position](g, p.pawn).Y += 5
	pushedAt := g.Now() + 1
	g.until(func() bool { return p.Stats().Rollbacks == 1 })
	require.Equal(t, fresh[len(fresh)-1-len(resimulated):len(fresh)-1], resimulated)
	require.Equal(t, pushedAt+1, resimulated[0])
	at := sl.Get[sl.Position](p, p.own)
	require.InDelta(t, 1.2345+0.1*float64(len(p.sent)), at.X, step)
	require.InDelta(t, 11.789, at.Y, step)
	g.Step(50)
	require.EqualValues(t, 1, p.Stats().Rollbacks)
	require.IsIncreasing(t, fresh)
}

func TestRollbacksSpawnNothingTwice(t *testing.T) {
	g := newGame(t)
	p := g.join(poor)
	g.AddSystem(func(sim *sl.Sim) { sl.Get[sl.Position](sim, p.pawn).Y++ })
	var planted []uint64
	p.input = func() (Move, bool) {
		if p.Now()%5 == 0 {
			planted = append(planted, p.Now())
		}
		return Move{X: 0.1, Plant: p.Now()%5 == 0}, true
	}
	for range 200 {
		g.Step(1)
		var want, ages []int
		for _, tick := range planted {
			if age := int(p.Now()-tick) + 1; age < fuse {
				want = append(want, age)
			}
		}
		for _, bomb := range sl.Simulated[Bomb](p) {
			ages = append(ages, bomb.Age)
		}
		require.ElementsMatch(t, want, ages)
	}
	p.input = nil
	g.Step(2 * fuse)
	require.Greater(t, p.Stats().Rollbacks, uint64(100))
	require.Equal(t, map[string]int{"spawned": len(planted), "confirmed": len(planted), "destroyed": len(planted)}, p.heard)
}

func TestARollbackMovesAPendingSpawn(t *testing.T) {
	g := newGame(t)
	p := g.join(slow)
	g.do(p, Move{Plant: true})
	bomb := theOne[Bomb](t, p)
	sl.Get[sl.Position](g, p.pawn).X = 50
	g.until(func() bool { return p.Stats().Rollbacks == 1 })
	require.True(t, has[sl.Pending](p, bomb))
	require.InDelta(t, 50, sl.Get[sl.Position](p, bomb).X, step)
	g.Step(20)
	require.Equal(t, map[string]int{"spawned": 1, "confirmed": 1}, p.heard)
	require.EqualValues(t, 1, p.Stats().Rollbacks)
}

func TestASystemDoesNotMeetItsOwnFutureSpawn(t *testing.T) {
	g := newGame(t)
	g.share(func(sim *sl.Sim) {
		for range sl.All[Bomb](sim) {
			for _, mark := range sl.Simulated[Mark](sim) {
				mark.N++
			}
		}
	})
	p := g.join(slow)
	sl.Set(g, p.pawn, Mark{})
	g.Step(10)
	before, plantedAt := p.Stats().Rollbacks, g.do(p, Move{Plant: true})
	sl.Get[sl.Position](g, p.pawn).X = 50
	for range 20 {
		g.Step(1)
		require.EqualValues(t, p.Now()-plantedAt+1, sl.Get[Mark](p, p.own).N)
	}
	require.Equal(t, before+1, p.Stats().Rollbacks)
}

func TestARejectedSpawnIsNotPredictedAgain(t *testing.T) {
	g := newGame(t)
	p := g.join(slow)
	g.do(p, Move{Plant: true})
	sl.Set(g, p.pawn, Ammo{})
	g.Step(30)
	require.Equal(t, map[string]int{"spawned": 1, "rejected": 1}, p.heard)
	require.Empty(t, having[Bomb](p))
	g.requireInStep(p)
}

func TestComponentsAndStoredValuesRollBack(t *testing.T) {
	type Trail struct{ Steps []uint8 }
	type Target struct{ Entity sl.Entity }
	schema := newSchema()
	sl.RegisterInput[Move](schema)
	sl.ReplicateStored[Trail](schema)
	sl.Replicate[Target](schema)
	g := newGameOf(t, schema)
	g.share(func(sim *sl.Sim) {
		for in := range sl.Inputs[Move](sim) {
			trail, _ := sl.StoreOf[Trail](sim).Get(in.Entity)
			require.NoError(t, sl.StoreOf[Trail](sim).Set(in.Entity, Trail{append(trail.Steps, uint8(sim.Now()))}))
			if sl.Remove[Target](sim, in.Entity); sim.Now()%3 == 0 {
				sl.Set(sim, in.Entity, Target{in.Entity})
			}
		}
	})
	p := g.join(slow)
	p.input = always(Move{})
	g.Step(30)
	require.Zero(t, p.Stats().Rollbacks)
	require.NoError(t, sl.StoreOf[Trail](g).Set(p.pawn, Trail{}))
	g.Step(30)
	p.input = nil
	g.Step(20)
	require.EqualValues(t, 1, p.Stats().Rollbacks)
	want, _ := sl.StoreOf[Trail](g).Get(p.pawn)
	got, _ := sl.StoreOf[Trail](p).Get(p.own)
	require.Equal(t, want, got)
	require.Equal(t, has[Target](g, p.pawn), has[Target](p, p.own))
}

type Speed struct {
	X float32 `sightline:"step=0.01"`
}

func newCoastingGame(t *testing.T) *game {
	schema := newSchema()
	sl.RegisterInput[Move](schema)
	sl.Replicate[Speed](schema)
	g := newGameOf(t, schema)
	g.share(func(sim *sl.Sim) {
		for e, speed := range sl.Simulated[Speed](sim) {
			if in, found := sl.InputOf[Move](sim, e); found {
				speed.X += float32(in.Value.Y)
			}
			sl.Get[sl.Position](sim, e).X += float64(speed.X) / 60
		}
	})
	return g
}

// The client starts from a rounded position and a rounded speed, and nothing ever damps the error.
func TestRoundingCausesNoRollback(t *testing.T) {
	for seed := range seeds(6) {
		g, random := newCoastingGame(t), rand.New(rand.NewPCG(seed, 0))
		p := g.join(poor)
		sl.Set(g, p.pawn, Speed{random.Float32()})
		sl.Set(g, p.pawn, sl.Position{X: random.Float64(), Y: 0.125})
		g.Step(20)
		before := p.Stats().Rollbacks
		p.input = func() (Move, bool) { // eighths land on the ties between two steps
			return Move{X: 0.125, Y: float64(random.IntN(3)-1) / 8}, true
		}
		g.Step(1000)
		require.Equal(t, before, p.Stats().Rollbacks)
	}
}

func TestARealDifferenceOfOneStepIsCorrected(t *testing.T) {
	g := newGame(t)
	p := g.join(slow)
	for _, x := range []float64{3, 3 + step, 3, 3 + 2*step} {
		sl.Get[sl.Position](g, p.pawn).X = x
		g.Step(5)
		require.InDelta(t, x, sl.Get[sl.Position](p, p.own).X, 1e-9)
	}
}

func TestPiecesFollowTheirRoot(t *testing.T) {
	g := newGame(t)
	g.share(func(sim *sl.Sim) {
		for _, mark := range sl.Simulated[Mark](sim) {
			mark.N = int(sim.Now())
		}
	})
	p := g.join(slow)
	tank := g.spawnAt(0, 0)
	_, err := g.SpawnPiece(tank, nil, sl.ComponentID[Mark](g))
	require.NoError(t, err)
	requireAhead := func(ahead bool) {
		t.Helper()
		g.Step(10)
		want := p.Stats().ServerTick
		if ahead {
			want = p.Now()
		}
		require.EqualValues(t, want, sl.Get[Mark](p, theOne[Mark](t, p)).N)
	}
	requireAhead(false)
	sl.Set(g, tank, sl.Owner{Player: p.ID})
	requireAhead(true)
	p.Predict(theOne[Mark](t, p), false)
	requireAhead(false)
	sl.Remove[sl.Owner](g, tank)
	p.Predict(p.Root(theOne[Mark](t, p)), true)
	requireAhead(true)
}

func TestInputsDoNotMoveWhatIsNotPredicted(t *testing.T) {
	g := newGame(t)
	p := g.join(slow)
	p.Predict(p.own, false)
	g.do(p, Move{X: 1})
	require.InDelta(t, 1.2345, sl.Get[sl.Position](p, p.own).X, step)
	g.Step(20)
	require.InDelta(t, 2.2345, sl.Get[sl.Position](p, p.own).X, step)
}

func TestAStaleEntityIsNotPredicted(t *testing.T) {
	g := newGame(t)
	p := g.join(slow)
	sl.Set(g, p.pawn, sl.Sight{Radius: 20})
	e := g.Spawn(nil, sl.ComponentID[sl.Position](g), sl.ComponentID[Bomb](g), sl.ComponentID[sl.Remembered](g))
	sl.Set(g, e, sl.ScopeSight)
	g.Step(5)
	seen := theOne[Bomb](t, p)
	p.Predict(seen, true)
	sl.Set(g, p.pawn, sl.Sight{Radius: 1})
	g.Step(6)
	frozen := *sl.Get[Bomb](p, seen)
	g.Step(5)
	require.Equal(t, frozen, *sl.Get[Bomb](p, seen))
	require.Zero(t, p.Stats().Rollbacks)
	sl.Set(g, p.pawn, sl.Sight{Radius: 20})
	g.Step(5)
	require.Equal(t, sl.Get[Bomb](g, e).Age+p.lead(g), sl.Get[Bomb](p, seen).Age)
}

func TestDespawningAConfirmedEntity(t *testing.T) {
	g := newGame(t)
	p := g.join(slow)
	plantedAt := g.do(p, Move{Plant: true})
	bomb := theOne[Bomb](t, p)
	g.until(func() bool { return has[sl.Despawned](p, bomb) })
	require.Equal(t, plantedAt+fuse-1, p.Now())
	at, drawn := p.DrawAt(bomb)
	require.False(t, drawn)
	require.InDelta(t, sl.Get[sl.Position](p, p.own).X, at.X, step, "a game that draws it anyway has its last place")
	require.Equal(t, map[string]int{"spawned": 1, "confirmed": 1}, p.heard)
	g.until(func() bool { return !p.Alive(bomb) })
	require.Equal(t, plantedAt+fuse-1, uint64(p.DrawnTick()))
	require.Equal(t, map[string]int{"spawned": 1, "confirmed": 1, "destroyed": 1}, p.heard)
	require.Zero(t, p.Stats().Rollbacks)
}

func TestAWrongDespawnIsUndone(t *testing.T) {
	g := newGame(t)
	p := g.join(slow)
	g.do(p, Move{Plant: true})
	bomb := theOne[Bomb](t, p)
	g.until(func() bool { return has[sl.Despawned](p, bomb) })
	sl.Get[Bomb](g, theOne[Bomb](t, g)).Age = -100
	g.Step(20)
	require.False(t, has[sl.Despawned](p, bomb))
	require.Equal(t, sl.Get[Bomb](g, theOne[Bomb](t, g)).Age+p.lead(g), sl.Get[Bomb](p, bomb).Age)
	require.Equal(t, map[string]int{"spawned": 1, "confirmed": 1}, p.heard)
}

func TestDespawningAPendingEntity(t *testing.T) {
	g := newGame(t)
	p := g.join(transport.Faults{Delay: fuse * 2 / 3})
	g.do(p, Move{Plant: true})
	g.until(func() bool { return p.heard["discarded"] == 1 })
	require.Empty(t, having[Bomb](p))
	for range 3 * fuse {
		g.Step(1)
		for _, bomb := range having[Bomb](p) {
			require.True(t, has[sl.Despawned](p, bomb), "the server's comes late, and is seen to have gone off")
		}
	}
	require.Equal(t, map[string]int{"spawned": 2, "discarded": 1, "destroyed": 1}, p.heard)
}

func TestPickingUpWhatIsNotPredicted(t *testing.T) {
	for name, contested := range map[string]bool{"alone": false, "just too late": true} {
		t.Run(name, func(t *testing.T) {
			g := newGame(t)
			g.share(func(sim *sl.Sim) {
				for in := range sl.Inputs[Move](sim) {
					for coin := range sl.All[Coin](sim) {
						sl.Get[Ammo](sim, in.Entity).Bombs++
						sim.Despawn(coin)
						require.False(t, sim.Alive(coin))
						require.Nil(t, sl.Get[Coin](sim, coin))
					}
				}
			})
			p := g.join(slow)
			coin := g.Spawn(nil, sl.ComponentID[Coin](g))
			g.Step(10)
			had := sl.Get[Ammo](p, p.own).Bombs
			p.input = always(Move{})
			g.Step(3)
			require.Equal(t, had+1, sl.Get[Ammo](p, p.own).Bombs)
			if contested {
				g.Despawn(coin)
			}
			g.until(func() bool { return len(having[Coin](p)) == 0 })
			g.requireInStep(p)
			require.Equal(t, contested, p.Stats().Rollbacks > 0)
		})
	}
}

type Log struct {
	Ticks []uint64
	Self  sl.Entity
}

func newLoggingGame(t *testing.T) *game {
	schema := newSchema()
	sl.RegisterInput[Move](schema)
	sl.ReplicateStored[Log](schema)
	return newGameOf(t, schema)
}

func TestAPendingEntitysStoredValuesRollBack(t *testing.T) {
	g := newLoggingGame(t)
	p := g.join(slow)
	p.AddSystem(func(sim *sl.Sim) {
		for e := range sl.Simulated[Mark](sim) {
			require.NoError(t, sl.StoreOf[Log](sim).Edit(e, func(log *Log) {
				if log.Ticks = append(log.Ticks, sim.Now()); len(log.Ticks) == 1 {
					log.Self = e
				}
			}))
		}
	})
	first := p.Now() + 1
	e, err := p.SpawnPredicted(p.ID, 1, g.bomb, nil, sl.ComponentID[Mark](p)) // which the server never answers
	require.NoError(t, err)
	g.Step(20)
	sl.Get[sl.Position](g, p.pawn).X += 5
	g.Step(20)
	require.EqualValues(t, 1, p.Stats().Rollbacks)
	want := Log{Self: e}
	for tick := first; tick <= p.Now(); tick++ {
		want.Ticks = append(want.Ticks, tick)
	}
	got, _ := sl.StoreOf[Log](p).Get(e)
	require.Equal(t, want, got)
}

func TestWritesToWhatIsNotPredictedDoNotLast(t *testing.T) {
	g := newLoggingGame(t)
	coin := g.spawnAt(3, 4)
	sl.Set(g, coin, Coin{})
	sl.Set(g, coin, Mark{7})
	require.NoError(t, sl.StoreOf[Log](g).Set(coin, Log{Ticks: []uint64{1}}))
	p := g.join(slow)
	e, wrote := theOne[Coin](t, p), 0
	p.AddSystem(func(sim *sl.Sim) {
		sl.Get[sl.Position](sim, e).X++
		for _, mark := range sl.All[Mark](sim) {
			mark.N++
		}
		sl.Remove[Coin](sim, e)
		sl.Set(sim, e, Ammo{1})
		require.NoError(t, sl.StoreOf[Log](sim).Edit(e, func(log *Log) { log.Ticks[0]++ }))
		wrote++
	})
	for range 20 {
		sl.Get[sl.Position](g, p.pawn).X += 5
		g.Step(1)
		log, _ := sl.StoreOf[Log](p).Get(e)
		require.Equal(t, []any{&sl.Position{X: 3, Y: 4}, &Mark{7}, true, false, []uint64{1}},
			[]any{sl.Get[sl.Position](p, e), sl.Get[Mark](p, e), has[Coin](p, e), has[Ammo](p, e), log.Ticks})
	}
	require.Greater(t, wrote, 40, "with resimulations")
}
