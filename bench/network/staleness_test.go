package network

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/bench/workload"
	"github.com/sightline/sightline/transport"
)

// Serial tells a client's entities apart, for the test alone. It is sent only with a spawn.
type Serial struct{ Number uint16 }

const mostSerials = 2500

type state struct {
	at     sightline.Position
	health workload.Health
}

// audit runs the crowd with real clients, and finds how old the oldest thing that any of them holds is.
type audit struct {
	*workload.Game
	t       *testing.T
	clients map[int]*sightline.Client // by player number
	links   []*transport.Link
	// history has, by tick and serial, the state of each living entity.
	history [][mostSerials]state
	serials uint16
}

func newAudit(t *testing.T, every int, links workload.Links) *audit {
	schema := workload.NewSchema()
	sightline.Replicate[Serial](schema)
	game, err := workload.New(workload.Crowd, workload.EnvSeed(t), schema)
	require.NoError(t, err)
	a := &audit{Game: game, t: t, clients: map[int]*sightline.Client{}, history: make([][mostSerials]state, 1)}
	for number := 0; number < game.Players; number += every {
		link := transport.NewLink(uint64(number), transport.Faults{})
		link.SetFaults(links(number))
		require.NoError(t, game.Server.Connect(game.PlayerIDs[number], link.ServerEnd()))
		a.clients[number], err = sightline.NewClient(sightline.NewWorld(), schema, link.ClientEnd())
		require.NoError(t, err)
		a.links = append(a.links, link)
	}
	game.Server.AddSystem(a.record)
	return a
}

func stateOf(side sightline.Side, e sightline.Entity) state {
	return state{*sightline.Get[sightline.Position](side, e), *sightline.Get[workload.Health](side, e)}
}

func (a *audit) record(sim *sightline.Sim) {
	var now [mostSerials]state
	for _, e := range a.Numbered {
		if sightline.Get[Serial](sim, e) == nil {
			sightline.Set(sim, e, Serial{a.serials})
			a.serials++
		}
		now[sightline.Get[Serial](sim, e).Number] = stateOf(sim, e)
	}
	a.history = append(a.history, now)
}

// step returns the most and the mean bytes that a client was sent.
func (a *audit) step() (most, mean int) {
	before := a.Server.Stats().Players
	require.NoError(a.t, a.Server.Tick())
	after := a.Server.Stats().Players
	for number, c := range a.clients {
		require.NoError(a.t, c.Update())
		sent := int(after[number].BytesSent - before[number].BytesSent)
		most, mean = max(most, sent), mean+sent
	}
	for _, link := range a.links {
		link.Advance()
	}
	return most, mean / len(a.clients)
}

// truth is what a player should hold of an entity at a tick: the zero state for nothing.
func (a *audit) truth(player, serial, tick int) state {
	eye, it := a.history[tick][player].at, a.history[tick][serial]
	if dx, dy := it.at.X-eye.X, it.at.Y-eye.Y; dx*dx+dy*dy > float64(a.Sight*a.Sight) {
		return state{}
	}
	return it
}

// longestWait counts the ticks since what a client holds, or lacks, was last true. It leaves out a frame's way there.
func (a *audit) longestWait() (longest int) {
	for player, c := range a.clients {
		tick, held := int(c.Stats().ServerTick), [mostSerials]state{}
		for e, serial := range sightline.All[Serial](c) {
			held[serial.Number] = stateOf(c, e)
		}
		for serial, has := range &held {
			wait := 0
			for wait < tick && a.truth(player, serial, tick-wait) != has {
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
		longest := halve(newAudit(t, every, workload.Perfect), ticks)
		require.Positive(t, longest, "the budget held nothing back")
		require.Less(t, longest, 10)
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
