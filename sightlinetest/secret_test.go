package sightlinetest_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/sightlinetest"
	"github.com/sightline/sightline/transport"
)

type stopper struct{}

func (stopper) Helper()                           {}
func (stopper) Fatalf(format string, args ...any) { panic(fmt.Sprintf(format, args...)) }

// failureOf returns the message with which a test fails, or "".
func failureOf(test func(sightlinetest.T)) (message string) {
	defer func() {
		if thrown := recover(); thrown != nil {
			message = thrown.(string)
		}
	}()
	test(stopper{})
	return ""
}

func openHands(t sightlinetest.T) *sightlinetest.Game {
	schema := sightline.NewSchema()
	sightline.Replicate[Hand](schema)
	return sightlinetest.New(t, schema)
}

func TestALeakFailsTheTestEvenIfItsPacketIsLost(t *testing.T) {
	for _, faults := range []transport.Faults{{}, {Loss: 1}} {
		assert.Contains(t, failureOf(func(t sightlinetest.T) {
			sightlinetest.RequireSecret(t, func(secret bool) *sightlinetest.Client {
				game := openHands(t)
				bob, seat := game.Join(transport.Faults{}), game.Spawn(nil, sightline.ComponentID[Hand](game))
				game.Step(6)
				bob.Link.SetFaults(faults, faults)
				if sightline.Set(game, seat, Hand{1}); secret {
					sightline.Set(game, seat, Hand{2}) // a packet of the same size
				}
				game.Step(3)
				return bob
			})
		}), "differ in tick 7")
	}
}

func TestRunsOfOtherLengthsOrOfNoneFail(t *testing.T) {
	for want, ticks := range map[string]map[bool]int{"was sent nothing": {}, "3 packets in one run, and 2": {true: 3, false: 2}} {
		assert.Contains(t, failureOf(func(t sightlinetest.T) {
			sightlinetest.RequireSecret(t, func(secret bool) *sightlinetest.Client {
				game := openHands(t)
				bob := game.Join(transport.Faults{})
				game.Step(ticks[secret])
				return bob
			})
		}), want)
	}
}

func TestTheSeedChoosesTheFaults(t *testing.T) {
	frames := func(seed uint64) (arrived []uint64) {
		game := openHands(t)
		game.Seed = seed
		bob := game.Join(transport.Faults{Loss: 0.5})
		for range 50 {
			game.Step(1)
			arrived = append(arrived, bob.Stats().ServerTick)
		}
		return arrived
	}
	assert.Equal(t, frames(1), frames(1))
	assert.NotEqual(t, frames(1), frames(2))
}

func TestStepFailsOnlyForAnEndThatTheGameDidNotChoose(t *testing.T) {
	assert.Contains(t, failureOf(func(t sightlinetest.T) {
		game := openHands(t)
		game.Join(transport.Faults{}).Link.ServerEnd().Close(transport.Closed{Code: transport.BadPacket})
		game.Step(1)
	}), "bad packet")

	game := openHands(t)
	bob := game.Join(transport.Faults{})
	game.Step(1)
	game.RemovePlayer(bob.ID, "out")
	game.Step(2)
	assert.Equal(t, &transport.Closed{Code: transport.Kicked, Reason: "out"}, bob.Ended)
	assert.Empty(t, game.Clients)
}

func TestFaultsAreKeptUntilTaken(t *testing.T) {
	game := openHands(t)
	game.Spawn(func(e sightline.Entity) { sightline.Set(game, e, sightline.Position{X: math.NaN()}) })
	game.Step(1)
	faults := game.TakeFaults()
	require.Len(t, faults, 1)
	assert.ErrorContains(t, faults[0], "not finite")
	assert.Empty(t, game.TakeFaults())
}
