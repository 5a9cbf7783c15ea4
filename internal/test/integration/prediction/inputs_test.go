package prediction

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	sl "github.com/sightline/sightline"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/sightlinetest"
	"github.com/sightline/sightline/transport"
)

// noteInputs records what the server's systems are given for a player, by tick.
func (g *game) noteInputs(p *player) map[uint64]Move {
	used := map[uint64]Move{}
	g.AddSystem(func(sim *sl.Sim) {
		if in, found := sl.InputOf[Move](sim, p.pawn); found {
			require.Equal(g.t, p.ID, in.Player)
			used[sim.Now()] = in.Value
		}
	})
	return used
}

func (p *player) countTicks() {
	p.input = func() (Move, bool) { return Move{X: float64(p.Now()) / 1000}, true }
}

func TestEachInputIsUsedOnceAtItsTick(t *testing.T) {
	for name, faults := range map[string]transport.Faults{
		"perfect": {}, "poor": poor, "wild": {Delay: 5, Jitter: 4, Loss: 0.15, Repeat: 0.2, Reorder: 0.2},
	} {
		t.Run(name, func(t *testing.T) {
			g := newGame(t)
			p := g.join(faults)
			g.Step(100)
			used := g.noteInputs(p)
			p.countTicks()
			g.Step(1000)
			p.input = nil
			g.Step(40)
			require.InDelta(t, 1000, len(p.sent), 5)
			require.Equal(t, p.sent, used)
			require.Zero(t, g.statsOf(p.ID).InputsLost)
		})
	}
}

func TestTheMarginCoversSoManyPacketsInARow(t *testing.T) {
	for _, margin := range []int{2, 5} {
		lostAfter := func(packets int) uint64 {
			g := newGame(t)
			p := g.join(slow, sl.InputMargin(margin))
			p.countTicks()
			g.Step(200)
			p.Link.SetFaults(slow, down)
			g.Step(packets)
			p.Link.SetFaults(slow, slow)
			g.Step(40)
			return g.statsOf(p.ID).InputsLost
		}
		require.Zero(t, lostAfter(margin))
		require.NotZero(t, lostAfter(margin+2))
	}
}

func TestTheClockFollowsLatency(t *testing.T) {
	g := newGame(t)
	p := g.join(slow)
	p.countTicks()
	for _, delay := range []int{3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 11, 9, 5, 1} {
		p.Link.SetFaults(transport.Faults{Delay: delay}, transport.Faults{Delay: delay})
		g.Step(300)
		require.InDelta(t, float64(delay)+2.5, p.lead(g), 0.5, "the way to the server, and the margin")
	}
	require.Zero(t, g.statsOf(p.ID).InputsLost)
	require.Zero(t, p.Stats().Rollbacks)
}

func TestTheClockFollowsADriftingCrystal(t *testing.T) {
	for _, updates := range []int{0, 2} { // in every fiftieth tick
		g := newGame(t)
		p := g.join(slow)
		p.countTicks()
		for range 40 {
			g.Step(49)
			require.NoError(t, g.Tick())
			for range updates {
				require.NoError(t, p.Update())
			}
			p.Link.Advance()
		}
		require.Zero(t, g.statsOf(p.ID).InputsLost)
		require.LessOrEqual(t, p.lead(g), 12)
	}
}

func TestTheClockRecoversFromStalls(t *testing.T) {
	for name, stall := range map[string]func(*game, *player){
		"of the client": func(g *game, p *player) { require.NoError(t, g.Tick()); p.Link.Advance() },
		"of the server": func(_ *game, p *player) { require.NoError(t, p.Update()); p.Link.Advance() },
		"of the link":   func(g *game, p *player) { p.Link.SetFaults(down, down); g.Step(1) },
	} {
		for _, ticks := range []int{20, 300} {
			g := newGame(t)
			p := g.join(slow)
			p.countTicks()
			g.Step(100)
			for range ticks {
				stall(g, p)
			}
			p.Link.SetFaults(slow, slow)
			g.Step(300)
			lost, rollbacks := g.statsOf(p.ID).InputsLost, p.Stats().Rollbacks
			require.LessOrEqual(t, p.lead(g), 10, "%d ticks %s", ticks, name)
			g.Step(100)
			p.input = nil
			g.Step(30)
			g.requireInStep(p)
			require.Equal(t, lost, g.statsOf(p.ID).InputsLost, "%d ticks %s", ticks, name)
			require.Equal(t, rollbacks, p.Stats().Rollbacks, "%d ticks %s", ticks, name)
		}
	}
}

func TestALostLastInputIsReported(t *testing.T) {
	g := newGame(t)
	p := g.join(slow)
	p.Link.SetFaults(slow, down)
	g.do(p, Move{X: 1, Plant: true})
	g.Step(20)
	p.Link.SetFaults(slow, slow)
	g.Step(10)
	require.EqualValues(t, 1, g.statsOf(p.ID).InputsLost)
	require.Equal(t, map[string]int{"spawned": 1, "input lost": 1}, p.heard)
	require.Empty(t, having[Bomb](p))
	g.requireInStep(p)
}

func TestSendingNoInputIsNoLoss(t *testing.T) {
	g := newGame(t)
	p := g.join(poor)
	for range 10 {
		g.do(p, Move{X: 1})
		g.Step(50)
	}
	require.Zero(t, g.statsOf(p.ID).InputsLost)
}

func TestInputsInFlightForALostEntityAreRefused(t *testing.T) {
	g := newGame(t)
	p, other := g.join(slow), g.join(slow)
	p.input = always(Move{X: 1})
	g.Step(30)
	sl.Set(g, p.pawn, sl.Owner{Player: other.ID})
	at := *sl.Get[sl.Position](g, p.pawn)
	g.Step(30)
	require.Equal(t, at, *sl.Get[sl.Position](g, p.pawn))
	require.NotZero(t, g.statsOf(p.ID).InputsRefused)
	require.False(t, has[sl.Predicted](p, p.own))
	require.InDelta(t, at.X, sl.Get[sl.Position](p, p.own).X, step)
}

func TestInputsForADeadPawnDoNotReachTheNext(t *testing.T) {
	g := newGame(t)
	p := g.join(transport.Faults{}, sl.InputMargin(20))
	first := p.own
	p.input = func() (Move, bool) { return Move{X: 1}, p.own == first }
	g.Step(40)
	id := p.NetID(first)
	g.Despawn(p.pawn)
	g.Step(3)
	p.pawn = g.spawnAt(0, 0)
	sl.Set(g, p.pawn, sl.Owner{Player: p.ID})
	sl.Set(g, p.pawn, Ammo{})
	for range 30 {
		g.Step(1)
		require.Equal(t, id, p.NetID(p.own))
		require.Zero(t, sl.Get[sl.Position](p, p.own).X)
		require.Zero(t, sl.Get[sl.Position](g, p.pawn).X)
	}
}

func TestAnArmyGetsAnInputEach(t *testing.T) {
	g := newGame(t)
	p := g.join(slow)
	for range 99 {
		e := g.spawnAt(0, 0)
		sl.Set(g, e, sl.Owner{Player: p.ID})
		sl.Set(g, e, Ammo{})
	}
	g.Step(20)
	p.input = always(Move{X: 1})
	g.Step(30)
	p.input = nil
	g.Step(20)
	for e := range sl.All[Ammo](g) {
		require.InDelta(t, len(p.sent), sl.Get[sl.Position](g, e).X, 1.3)
	}
	require.Zero(t, p.Stats().Rollbacks)
}

func TestAClientReportsWhatTheServerWouldRefuse(t *testing.T) {
	g := newGame(t)
	p := g.join(slow)
	g.do(p, Move{X: math.NaN()})
	g.do(p, Move{Y: math.Inf(1)})
	faults := g.TakeFaults()
	require.Len(t, faults, 2)
	require.ErrorContains(t, faults[0], "Move.X is NaN")
	g.do(p, Move{X: 1})
	g.Step(20)
	g.requireInStep(p)
	require.InDelta(t, 2.2345, sl.Get[sl.Position](g, p.pawn).X, 1e-9)

	for range 200 {
		e := g.spawnAt(0, 0)
		sl.Set(g, e, sl.Owner{Player: p.ID})
		sl.Set(g, e, Ammo{})
	}
	g.Step(10)
	p.input = always(Move{})
	g.Step(1)
	p.input = nil
	g.Step(20)
	require.ErrorContains(t, g.TakeFaults()[0], "past the limit of 3600 bytes")
	require.True(t, p.Connected())
}

func TestPredictionGoesOnOverAnotherConnection(t *testing.T) {
	for name, newServer := range map[string]bool{"to the same server": false, "to a new server": true} {
		t.Run(name, func(t *testing.T) {
			g := newGame(t)
			g.Step(500)
			p := g.join(slow)
			p.input = always(Move{X: 0.1, Plant: true})
			g.Step(50)
			if p.Link = transport.NewLink(1, slow); newServer {
				g = newGame(t)
				g.AddPlayer()
				g.Clients, p.ID, p.pawn = append(g.Clients, p.Client), g.AddPlayer(), g.spawnAt(0, 0)
				sl.Set(g, p.pawn, sl.Owner{Player: p.ID})
				sl.Set(g, p.pawn, Ammo{1000})
			}
			require.NoError(t, g.Connect(p.ID, p.Link.ServerEnd()))
			require.NoError(t, p.Reconnect(p.Link.ClientEnd()))
			g.Step(60)
			before := p.Stats()
			g.Step(100)
			require.InDelta(t, 100, p.Stats().Confirmed-before.Confirmed, 3)
			require.Equal(t, before.Rollbacks, p.Stats().Rollbacks)
			p.input = nil
			g.Step(2 * fuse)
			g.requireInStep(p)
			require.Empty(t, having[Bomb](p))
		})
	}
}

func newRelayingGame(t *testing.T) *game {
	schema := newSchema()
	sl.RegisterRelayedInput[Move](schema)
	return newGameOf(t, schema)
}

func TestRelayedInputsComeWhileTheirEntityDoes(t *testing.T) {
	g := newRelayingGame(t)
	actor, watcher := g.join(slow), g.join(transport.Faults{})
	actor.countTicks()
	g.Step(20)
	for tick := range 60 {
		hidden := tick/10%2 == 1
		if g.ShowTo(watcher.ID, actor.pawn); hidden {
			g.HideFrom(watcher.ID, actor.pawn)
		}
		if g.Step(1); hidden {
			require.Empty(t, having[Move](watcher))
		} else {
			require.Equal(t, actor.sent[g.Now()], *sl.Get[Move](watcher, theOne[Move](t, watcher)))
		}
	}
	g.ShowTo(watcher.ID, actor.pawn)
	actor.input = nil
	g.Step(20)
	require.Empty(t, having[Move](watcher))
}

func TestInputsMadeWhileHiddenStaySecret(t *testing.T) {
	for _, faults := range []transport.Faults{{}, poor} {
		for _, remembered := range []bool{false, true} {
			sightlinetest.RequireSecret(t, func(secret bool) *sightlinetest.Client {
				g := newRelayingGame(t)
				actor, watcher := g.join(slow), g.join(faults)
				sl.Set(g, watcher.pawn, sl.Sight{Radius: 5})
				if sl.Set(g, actor.pawn, sl.ScopeSight); remembered {
					sl.Set(g, actor.pawn, sl.Remembered{})
				}
				// It is out of sight from the tick hide until the tick show. In secret it paces, or sends nothing.
				hide, show := g.Now()+30, g.Now()+50
				g.AddSystem(func(sim *sl.Sim) {
					if sl.Get[sl.Position](sim, actor.pawn).X = 0; sim.Now() >= hide && sim.Now() < show {
						sl.Get[sl.Position](sim, actor.pawn).X = 100
					}
				})
				actor.input = func() (Move, bool) {
					if now := actor.Now(); secret && now >= hide && now < show {
						return Move{X: float64(now)}, now%3 != 0
					}
					return Move{X: 0.5}, true
				}
				g.Step(80)
				require.Len(t, having[Move](watcher), 1)
				return watcher.Client
			})
		}
	}
}

func TestOtherInputsAreNotRelayed(t *testing.T) {
	sightlinetest.RequireSecret(t, func(secret bool) *sightlinetest.Client {
		g := newGame(t)
		actor, watcher := g.join(slow), g.join(slow)
		sl.Set(g, actor.pawn, Ammo{})
		actor.input = func() (Move, bool) { return Move{Plant: true}, secret } // every key is rejected
		g.Step(40)
		return watcher.Client
	})
}

func TestAnotherPlayerIsPredictedFromRelayedInputs(t *testing.T) {
	g := newRelayingGame(t)
	actor, watcher := g.join(slow), g.join(slow)
	actor.input = always(Move{X: 0.1})
	g.Step(20)
	seen := theOne[Move](t, watcher)
	watcher.Predict(seen, true)
	g.Step(100)
	ahead := sl.Get[sl.Position](g, actor.pawn).X + 0.1*float64(watcher.lead(g))
	require.InDelta(t, ahead, sl.Get[sl.Position](watcher, seen).X, step)
	require.Zero(t, watcher.Stats().Rollbacks)

	actor.input = always(Move{X: -0.1})
	g.Step(30)
	require.EqualValues(t, 1, watcher.Stats().Rollbacks)

	watcher.Predict(seen, false)
	behind := sl.Get[sl.Position](g, actor.pawn).X + 0.1*float64(slow.Delay)
	require.InDelta(t, behind, sl.Get[sl.Position](watcher, seen).X, step)
}

func TestInputsAreUsedOverALongRoundTrip(t *testing.T) {
	for _, delay := range []int{64, 150, 480} {
		g := newGame(t)
		p := g.join(transport.Faults{Delay: delay})
		used := g.noteInputs(p)
		g.Step(20)
		p.countTicks()
		g.Step(300)
		p.input = nil
		g.Step(2*delay + 40)
		require.InDelta(t, 300, len(p.sent), 5)
		require.Equal(t, p.sent, used)
		require.Zero(t, p.Stats().Rollbacks)
		g.requireInStep(p)
	}
}

func TestARoundTripPastTheHorizonIsReported(t *testing.T) {
	g := newGame(t)
	g.join(transport.Faults{Delay: 520})
	faults := g.TakeFaults()
	require.Len(t, faults, 1)
	require.ErrorContains(t, faults[0], "a client predicts at most 1024")
}

func TestAClientThatUpdatesTooOftenStaysWithinTheServersLimits(t *testing.T) {
	g := newGame(t)
	p := g.join(slow)
	used := g.noteInputs(p)
	p.countTicks()
	for range 300 {
		for range 40 {
			require.NoError(t, p.Update())
		}
		g.Step(1)
	}
	require.Greater(t, len(used), 280)
	require.Zero(t, g.statsOf(p.ID).InputsRefused)
}

func TestAPieceThatChangesRootsChangesHands(t *testing.T) {
	g := newGame(t)
	p := g.join(slow)
	rack := g.spawnAt(0, 0)
	gun, err := g.SpawnPiece(rack, func(e sl.Entity) { sl.Set(g, e, Coin{}) })
	require.NoError(t, err)
	asked := map[sl.Entity]bool{}
	sl.ProvideInput(p.Client.Client, func(e sl.Entity) (Move, bool) {
		asked[e] = true
		return Move{}, false
	})
	for _, root := range []sl.Entity{rack, p.pawn, rack} {
		sl.Set(g, gun, ecs.Piece{Root: root})
		g.Step(10)
		clear(asked)
		g.Step(2)
		copied := theOne[Coin](t, p)
		require.Equal(t, root == p.pawn, asked[copied], "whether the provider is asked")
		require.Equal(t, root == p.pawn, sl.Get[sl.Predicted](p, copied) != nil, "whether it is predicted")
	}
}
