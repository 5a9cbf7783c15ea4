package host_test

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/sightlinetest"
	"github.com/sightline/sightline/systems/audience"
	"github.com/sightline/sightline/transport"
)

type (
	Flicker struct{ Value float64 }
	Badge   struct{ Value float64 }
	Purse   struct{ Value float64 }
	Diary   struct{ Text string }
)

// countedGame has ten entities whose Flicker and Purse change wholly in every tick. The first player owns one.
func countedGame(t *testing.T, players int, options ...sightline.ServerOption) *sightlinetest.Game {
	schema := sightline.NewSchema()
	sightline.Replicate[Flicker](schema)
	sightline.Replicate[Badge](schema)
	sightline.Replicate[Purse](schema, audience.Owner)
	sightline.ReplicateStored[Diary](schema)
	game := sightlinetest.New(t, schema, options...)
	for range players {
		game.Join(transport.Faults{})
	}
	for i := range 10 {
		e := game.Spawn(nil, sightline.ComponentID[Flicker](game), sightline.ComponentID[Badge](game), sightline.ComponentID[Purse](game))
		if i == 0 {
			sightline.Set(game, e, sightline.Owner{Player: game.Clients[0].ID})
			require.NoError(t, sightline.StoreOf[Diary](game).Set(e, Diary{strings.Repeat("x", 1000)}))
		}
	}
	random := rand.New(rand.NewPCG(1, 1))
	game.AddSystem(func(sim *sightline.Sim) {
		for e, flicker := range sightline.All[Flicker](sim) {
			flicker.Value = math.Float64frombits(random.Uint64() >> 2)
			sightline.Get[Purse](sim, e).Value = flicker.Value
		}
	})
	return game
}

func bytesOf(t *testing.T, stats sightline.Stats, name string) float64 {
	for _, component := range stats.Components {
		if strings.HasSuffix(component.Name, name) {
			return float64(component.BytesSent)
		}
	}
	require.FailNow(t, "no such component", name)
	return 0
}

func TestBytesAreCountedByComponent(t *testing.T) {
	const players, ticks, floatAndItsWidth = 3, 100, 9.25
	game := countedGame(t, players, sightline.CountEveryFrame())
	game.Step(ticks)
	stats := game.Stats()
	assert.InEpsilon(t, players*ticks*10*floatAndItsWidth, bytesOf(t, stats, "Flicker"), 0.03)
	assert.InEpsilon(t, ticks*floatAndItsWidth, bytesOf(t, stats, "Purse"), 0.03, "only its owner is sent it")
	assert.EqualValues(t, players*10*8, bytesOf(t, stats, "Badge"), "it goes once, with the spawn")
	assert.InEpsilon(t, players*1000, bytesOf(t, stats, "Diary"), 0.01)
	assert.Zero(t, bytesOf(t, stats, "Position"))
}

func TestTheEstimateOfBytesByComponentNearsTheCount(t *testing.T) {
	counted, estimated := countedGame(t, 3, sightline.CountEveryFrame()), countedGame(t, 3)
	const ticks = 40_000 // for about 500 samples
	counted.Step(ticks)
	estimated.Step(ticks)
	assert.InEpsilon(t, bytesOf(t, counted.Stats(), "Flicker"), bytesOf(t, estimated.Stats(), "Flicker"), 0.15)
	assert.InEpsilon(t, bytesOf(t, counted.Stats(), "Purse"), bytesOf(t, estimated.Stats(), "Purse"), 0.25)
	sightlinetest.RequireSameBytes(t, counted.Clients[0], estimated.Clients[0])
}

func TestStatsDescribeEachLink(t *testing.T) {
	game := countedGame(t, 1, sightline.TickRate(50))
	near, far := game.Clients[0], game.Join(transport.Faults{Delay: 3})
	lossy := game.Join(transport.Faults{})
	game.Step(20)
	lossy.Link.SetFaults(transport.Faults{Loss: 0.5}, transport.Faults{})
	var meanLoss float64
	for range 20 {
		game.Step(32)
		meanLoss += game.Stats().Players[2].Loss / 20
	}

	stats := game.Stats()
	assert.EqualValues(t, 660, stats.Tick)
	assert.Equal(t, 30, stats.Pairs)
	assert.Equal(t, near.Stats().BytesReceived, stats.Players[0].BytesSent)
	assert.Equal(t, 20*time.Millisecond, stats.Players[0].RoundTrip)
	assert.Equal(t, 120*time.Millisecond, stats.Players[1].RoundTrip)
	assert.Zero(t, stats.Players[1].Loss)
	assert.InDelta(t, 0.5, meanLoss, 0.06)
	assert.Greater(t, stats.Total.Sum(), game.LastTick().Sum())

	game.RemovePlayer(far.ID, "")
	after := game.Stats()
	assert.Len(t, after.Players, 2)
	assert.Equal(t, stats.BytesSent, after.BytesSent, "totals keep those who have left")
	assert.Equal(t, map[transport.Code]uint64{transport.Kicked: 1}, after.Closed)
}
