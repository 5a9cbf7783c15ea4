package network

import (
	"math"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/bench/workload"
)

// Serial tells a client's entities apart, for the test alone. It is sent only with a spawn.
type Serial struct{ Number uint16 }

const mostSerials = 2800

type state struct {
	at     [3]float64 // in steps
	health workload.Health
}

// record is a state with the exact place, by which sight is judged.
type record struct {
	state
	place workload.Vec3
}

// audit runs the crowd with real clients, and finds how old the oldest thing that any of them holds is.
type audit struct {
	*workload.Game
	t       *testing.T
	clients []*workload.Decoder
	// history has, by tick and serial, the state of each living entity.
	history [][mostSerials]record
	serials uint16
}

func newAudit(t *testing.T, every int, links workload.Links) *audit {
	schema := workload.Crowd3D.NewSchema()
	sightline.Replicate[Serial](schema)
	game, err := workload.New(workload.Crowd3D, workload.EnvSeed(t), schema)
	require.NoError(t, err)
	a := &audit{Game: game, t: t, history: make([][mostSerials]record, 1)}
	for number := 0; number < game.Players; number += every {
		client, err := game.NewDecoder(number, links)
		require.NoError(t, err)
		a.clients = append(a.clients, client)
	}
	game.Server.AddSystem(a.record)
	return a
}

func stateOf(side sightline.Side, e sightline.Entity) state {
	steps := func(metres float32) float64 { return math.RoundToEven(float64(metres) * (1 / workload.PositionStep)) }
	at := sightline.Get[workload.Transform](side, e).Pos
	return state{[3]float64{steps(at.X), steps(at.Y), steps(at.Z)}, *sightline.Get[workload.Health](side, e)}
}

func (a *audit) record(sim *sightline.Sim) {
	var now [mostSerials]record
	for _, e := range a.Numbered {
		if sightline.Get[Serial](sim, e) == nil {
			sightline.Set(sim, e, Serial{a.serials})
			a.serials++
		}
		now[sightline.Get[Serial](sim, e).Number] = record{stateOf(sim, e), sightline.Get[workload.Transform](sim, e).Pos}
	}
	a.history = append(a.history, now)
}

// step returns the most and the mean bytes that a client was sent.
func (a *audit) step() (most, mean int) {
	before := a.Server.Stats().Players
	require.NoError(a.t, a.Server.Tick())
	after := a.Server.Stats().Players
	for _, c := range a.clients {
		require.NoError(a.t, c.Step())
		sent := int(after[c.Number].BytesSent - before[c.Number].BytesSent)
		most, mean = max(most, sent), mean+sent
	}
	return most, mean / len(a.clients)
}

// truth is what a player should hold of an entity at a tick: the zero state for nothing.
func (a *audit) truth(player, serial, tick int) state {
	eye, it := a.history[tick][player].place, a.history[tick][serial]
	if dx, dy := float64(it.place.X-eye.X), float64(it.place.Z-eye.Z); dx*dx+dy*dy > float64(a.Sight*a.Sight) {
		return state{}
	}
	return it.state
}

// longestWait counts the ticks since what a client holds, or lacks, was last true. It leaves out a frame's way there.
func (a *audit) longestWait() (longest int) {
	for _, c := range a.clients {
		tick, held := int(c.Stats().ServerTick), [mostSerials]state{}
		for e, serial := range sightline.All[Serial](c) {
			held[serial.Number] = stateOf(c, e)
		}
		for serial, has := range &held {
			wait := 0
			for wait < tick && a.truth(c.Number, serial, tick-wait) != has {
				wait++
			}
			longest = max(longest, wait)
		}
	}
	return longest
}

// With SIGHTLINE_WHOLE_CROWD=1 every player has a client, and the run is longer.
func TestHalfOfWhatTheCrowdNeedsStarvesNothing(t *testing.T) {
	every, ticks := 100, 40
	if os.Getenv("SIGHTLINE_WHOLE_CROWD") == "1" {
		every, ticks = 1, workload.TimedTicks
	}
	t.Run("perfect", func(t *testing.T) {
		const longEnoughToFallBehind = 200
		longest := halve(newAudit(t, every, workload.Perfect), longEnoughToFallBehind)
		require.Positive(t, longest, "the budget held nothing back")
		require.Less(t, longest, 24, "those in the middle need three times the budget, and get a period of 16")
	})
	// Each loss can cost a round trip, so here only the bytes have a bound.
	t.Run("lossy", func(t *testing.T) { halve(newAudit(t, min(10*every, 250), workload.Lossy), ticks) })
}

func halve(a *audit, ticks int) (longestWait int) {
	const sampled = 10
	need, most := 0, 0
	for tick := range ticks/2 + sampled {
		if _, mean := a.step(); tick >= ticks/2 {
			need += mean
		}
	}
	budget := need / sampled / 2
	for _, player := range a.PlayerIDs {
		require.True(a.t, a.Server.SetBudget(player, budget*a.Server.TickRate()))
	}
	for range ticks {
		sent, _ := a.step()
		most, longestWait = max(most, sent), max(longestWait, a.longestWait())
	}
	a.t.Logf("%d clients, budget %d B/tick, largest frame %d B, longest wait %d ticks", len(a.clients), budget, most, longestWait)
	require.LessOrEqual(a.t, most, budget)
	return longestWait
}
