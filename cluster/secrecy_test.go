package cluster

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/metrics"
	"github.com/sightline/sightline/sightlinetest"
	"github.com/sightline/sightline/transport"
)

func spawnScout(side *sightline.Sim, tag int, x float64, owner sightline.PlayerID, radius float64) sightline.Entity {
	e := spawnAt(side, tag, x)
	sightline.Set(side, e, sightline.Owner{Player: owner})
	sightline.Set(side, e, sightline.Sight{Radius: radius})
	return e
}

func TestATestOfSightHasAllStateOnEveryGateway(t *testing.T) {
	var gateway *sightline.Server
	config := gameConfig(1)
	config.Options = append(config.Options, sightline.DefaultScope(sightline.ScopeSight), sightline.TuneSight(sightline.SightOptions{
		Test: func(s sightline.Sighting) bool {
			_, stored := sightline.StoreOf[Openers](gateway).Get(s.Target)
			health := sightline.Get[Health](gateway, s.Target)
			return !stored && (health == nil || health.Cause == 0) && sightline.Get[Secret](gateway, s.Target) == nil &&
				sightline.Get[Pace](gateway, s.Target) == nil && sightline.Get[Steps](gateway, s.Target) == nil
		},
	}))
	config.Setup = nil
	rig := newRig(t, config, 1, 1)
	gateway = rig.Gateways[0].Server
	c, w := rig.join(0), rig.Workers[0].Server
	rig.step(1)
	spawnScout(w.Sim, 1, 5, c.ID, 4)
	sightline.Set(w, spawnAt(w.Sim, 2, 5), Secret{})
	sightline.Set(w, spawnAt(w.Sim, 3, 5), Pace{})
	sightline.Set(w, spawnAt(w.Sim, 4, 5), Steps{})
	sightline.Set(w, spawnAt(w.Sim, 5, 5), Health{Cause: 1})
	require.NoError(t, sightline.StoreOf[Openers](w).Set(spawnAt(w.Sim, 6, 5), Openers{}))
	rig.step(4)
	assert.Len(t, view(c), 1)

	sightline.Remove[Steps](w, tagged(w, 4))
	sightline.Set(w, tagged(w, 2), sightline.ScopeEveryone)
	rig.step(4)
	assert.Len(t, view(c), 3)
	assert.Nil(t, sightline.Get[Secret](c, tagged(c, 2)))
}

func TestARelayedInputEndsThoughItsEntityIsHandedOver(t *testing.T) {
	type Blink struct{ DX float64 }
	config := also(gameConfig(2), func(s *sightline.Server) {
		s.AddSystem(func(sim *sightline.Sim) {
			for in := range sightline.Inputs[Blink](sim) {
				sightline.Get[sightline.Position](sim, in.Entity).X += in.Value.DX
			}
		})
	})
	sightline.RegisterRelayedInput[Blink](config.Schema)
	rig := newRig(t, config, 2, 1)
	c, other := rig.join(0), rig.join(0)
	rig.step(1)
	spawnScout(rig.Workers[0].Server.Sim, 1, 9, c.ID, 1)
	pressed := false
	sightline.ProvideInput(c.Client, func(sightline.Entity) (blink Blink, now bool) {
		now, pressed = pressed, false
		return Blink{3}, now
	})
	rig.step(30)
	pressed = true
	rig.step(30)
	require.EqualValues(t, 1, rig.handovers())
	assert.Nil(t, sightline.Get[Blink](other, tagged(other, 1)))
}

func TestANewcomerIsHiddenFromAtOnceAndEverywhere(t *testing.T) {
	rig := newRig(t, also(gameConfig(3), func(s *sightline.Server) {
		s.OnJoinEverywhere(func(player sightline.PlayerID) {
			for e := range sightline.All[Health](s) {
				s.HideFrom(player, e)
			}
		})
	}), 3, 1)
	rig.step(1)
	for i, w := range rig.Workers {
		sightline.Set(w.Server, spawnAt(w.Server.Sim, 1+i, float64(5+regionSize*i)), Health{})
	}
	w := rig.Workers[0].Server
	spy := spawnAt(w.Sim, 4, 1)
	spawnAt(w.Sim, 5, 1)
	rig.step(1)
	rig.game.Server = rig.Gateways[0].Server
	c := rig.game.Join(transport.Faults{})
	assert.True(t, w.HideFrom(c.ID, spy))
	assert.False(t, w.HideFrom(c.ID+1, spy))
	for range 10 {
		rig.step(1)
		require.LessOrEqual(t, len(view(c)), 1)
	}
	assert.Contains(t, view(c), 5)
}

// An enemy whom the player never receives shares the gateway, and so changes which regions that has.
func TestRunsThatDifferOnlyInHiddenThingsSendTheSameBytes(t *testing.T) {
	forSeeds(t, 1, func(t *testing.T, seed uint64) {
		for _, inStep := range []bool{true, false} {
			t.Run(fmt.Sprint("in step ", inStep), func(t *testing.T) {
				with, without := playBesideAnEnemy(t, seed, inStep, true), playBesideAnEnemy(t, seed, inStep, false)
				for i := range with {
					sightlinetest.RequireSameBytes(t, with[i], without[i])
				}
			})
		}
	})
}

func playBesideAnEnemy(t *testing.T, seed uint64, inStep, roaming bool) [2]*sightlinetest.Client {
	const regions, scout, enemy, huts = 6, 100, 101, 18
	config := gameConfig(regions)
	config.Options = append(config.Options,
		sightline.DefaultScope(sightline.ScopeSight), sightline.TickRate(6), sightline.TokenSource(rand.NewChaCha8([32]byte{})))
	rig := newRig(t, config, 2, 1)
	player, spectator, other, w := rig.join(0), rig.join(0), rig.join(0), rig.Workers[0].Server
	rig.step(1)
	w.Spectate(spectator.ID, sightline.Watch{Player: player.ID})
	spawnScout(w.Sim, scout, 5, player.ID, 4)
	sightline.Set(w, spawnScout(w.Sim, enemy, 5, other.ID, 1), sightline.ScopeListed)
	for tag := range huts {
		sightline.Set(w, spawnAt(w.Sim, tag, float64(2+3*tag)), sightline.Remembered{})
	}
	rig.step(4)
	if !inStep {
		rig.Gateways[0].g.Horizon.Delay = 3
	}
	var forgotten int
	player.OnRemoved(func(sightline.Entity, sightline.Reason) { forgotten++ })
	open, hidden := rand.New(rand.NewPCG(seed, 0)), rand.New(rand.NewPCG(seed, 1))
	for round := range 24 {
		s, e := rig.authority(scout)
		sightline.Set(s, e, sightline.Position{X: float64(open.IntN(regions * regionSize))})
		s.Teleport(e)
		if s, hut := rig.authority(open.IntN(huts)); s != nil && round > 5 {
			s.Despawn(hut)
		}
		if s, e := rig.authority(enemy); roaming {
			sightline.Set(s, e, sightline.Position{X: float64(hidden.IntN(regions * regionSize))})
			sightline.Set(s, e, sightline.Sight{Radius: float64(hidden.IntN(30))})
		}
		if !inStep {
			rig.game.TickAll = func() error { return rig.lossyTick(func() bool { return false }) }
		}
		rig.step(4 + open.IntN(6))
	}
	require.NotZero(t, forgotten)
	return [2]*sightlinetest.Client{player, spectator}
}

func TestAWorkerRewindsWhatIsInSightBeyondItsBand(t *testing.T) {
	config := gameConfig(4)
	config.Options = append(config.Options, sightline.LagCompensation(time.Second))
	rig := newRig(t, config, 2, 1)
	c, west, east := rig.join(0), rig.Workers[0].Server, rig.Workers[1].Server
	rig.step(1)
	spawnScout(west.Sim, 1, 19, c.ID, 15)
	spawnWalker(east.Sim, 2, 34, -0.5)
	rig.step(6)
	sent := map[uint64]float64{}
	for range 34 {
		rig.step(1)
		sent[c.Stats().ServerTick] = sightline.Get[sightline.Position](c, tagged(c, 2)).X
		for _, w := range [...]*sightline.Server{west, east} {
			if x, known := sent[w.Now()-4]; known {
				at, seen := w.SeenAt(c.ID, tagged(w, 2), float64(w.Now()-4))
				require.True(t, seen)
				require.InDelta(t, x, at.X, 0.01, "tick %d", w.Now())
			}
		}
	}
	require.False(t, west.IsGhost(tagged(west, 2)))
}

func TestAWorkerRewindsWhatHasJustEnteredItsBand(t *testing.T) {
	config := gameConfig(8)
	config.Options = append(config.Options, sightline.LagCompensation(time.Second))
	rig := newRig(t, config, 2, 1)
	c, west := rig.join(0), rig.Workers[0].Server
	rig.step(1)
	spawnScout(west.Sim, 1, 39, c.ID, 5)
	spawnWalker(rig.Workers[1].Server.Sim, 2, 62, -0.5)
	rig.step(3)
	require.Zero(t, tagged(west, 2))
	sent, compared := map[uint64]float64{}, 0
	for range 32 {
		rig.step(1)
		sent[c.Stats().ServerTick] = sightline.Get[sightline.Position](c, tagged(c, 2)).X
		for tick, x := range sent {
			if at, seen := west.SeenAt(c.ID, tagged(west, 2), float64(tick)); seen && tick < west.Now() {
				require.InDelta(t, x, at.X, 0.01, "tick %d at %d", tick, west.Now())
				compared++
			}
		}
	}
	assert.NotZero(t, compared)
}

// The east runs three ticks before the west runs any, so the west has packets of ticks that it has yet to reach.
func TestAWorkerThatIsLateRewindsAsOnTime(t *testing.T) {
	config := gameConfig(2)
	config.Options = append(config.Options, sightline.LagCompensation(time.Second))
	rig := newRig(t, config, 2, 1)
	c, west, east := rig.join(0), rig.Workers[0], rig.Workers[1]
	rig.step(1)
	spawnScout(west.Server.Sim, 2, 9, c.ID, 5)
	runner := spawnWalker(east.Server.Sim, 1, 11, 0.125)
	rig.step(5)
	simulated := map[uint64]float64{}
	for range 3 {
		require.NoError(t, errors.Join(east.w.Advance(), rig.deliver()))
		simulated[east.Server.Now()] = sightline.Get[sightline.Position](east.Server, runner).X
	}
	require.NoError(t, rig.deliver())
	for range 5 {
		west.w.Listen()
		require.NoError(t, west.w.Advance())
	}
	for tick, x := range simulated {
		at, seen := west.Server.SeenAt(c.ID, tagged(west.Server, 1), float64(tick))
		require.True(t, seen)
		assert.InDelta(t, x, at.X, 0.01)
	}
}

func TestACrowdedRegionGetsAWorkerToItself(t *testing.T) {
	config := gameConfig(6)
	config.Options = append(config.Options, sightline.TickRate(2))
	rig := newRig(t, config, 2, 1)
	rig.step(1)
	rig.Workers[0].w.Loads.Counts = true
	for tag := range 1500 {
		spawnAt(rig.Workers[0].Server.Sim, tag, 15)
	}
	rig.step(30)
	assert.Equal(t, 5, rig.Workers[0].Stats().Regions)
	assert.Equal(t, 1, rig.Workers[1].Stats().Regions)
	assert.Equal(t, 1500, rig.Workers[1].Stats().Simulated)
}

func TestAGatewayHasMetrics(t *testing.T) {
	config := gameConfig(1)
	config.Options = append(config.Options, sightline.TickRate(4))
	rig, registry := newRig(t, config, 1, 1), prometheus.NewRegistry()
	registry.MustRegister(metrics.NewCollector(rig.Gateways[0].Server))
	rig.join(0)
	rig.step(10)
	families, err := registry.Gather()
	require.NoError(t, err)
	counts := map[string]float64{}
	for _, family := range families {
		counts[family.GetName()] = family.GetMetric()[0].GetCounter().GetValue()
	}
	assert.EqualValues(t, 1, counts["sightline_joins_total"])
	assert.Positive(t, counts["sightline_sent_bytes_total"])
}

func TestAHideOnAGhostCountsATickLaterAlsoInAHandover(t *testing.T) {
	for hider := range 3 {
		var player sightline.PlayerID
		var hideAt uint64
		var rig *rig
		config := gameConfig(3)
		config.Band = 12
		rig = newRig(t, also(config, func(s *sightline.Server) {
			s.AddSystem(func(sim *sightline.Sim) {
				e := tagged(sim, 1)
				if sim.Now() == hideAt && s == rig.Workers[hider].Server {
					sim.HideFrom(player, e)
				}
				switch {
				case !sim.Alive(e) || sim.IsGhost(e):
				case sim.Now() == hideAt:
					sightline.Get[sightline.Position](sim, e).X = 15
				case sim.Now() > hideAt:
					sightline.Set(sim, e, Health{Points: 1})
				}
			})
		}), 3, 1)
		c := rig.join(0)
		rig.step(1)
		player, hideAt = c.ID, rig.Workers[0].Server.Now()+5
		spawnAt(rig.Workers[0].Server.Sim, 1, 9)
		for range 10 {
			rig.step(1)
			require.Nil(t, sightline.Get[Health](c, tagged(c, 1)), "hidden by worker %d", hider)
		}
		require.Empty(t, view(c))
		require.EqualValues(t, 1, rig.handovers())
	}
}
