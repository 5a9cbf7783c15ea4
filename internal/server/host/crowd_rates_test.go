package host_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/sightlinetest"
	"github.com/sightline/sightline/transport"
)

// placeAt has each walker rest now and then. Z tells of which tick the place is.
func placeAt(number int, tick uint64) sightline.Position {
	if (int(tick)/24+number)%5 == 0 {
		tick -= tick % 24
	}
	random := rand.New(rand.NewPCG(uint64(number), tick))
	return sightline.Position{X: float64((number*7 + int(tick)/4) % 100), Y: float64(random.IntN(1 << (number % 30))), Z: float64(tick)}
}

// playCrowd returns the bytes that each client was sent. A server shares the updates of lagging entities among its players
// only while few entities are hidden from them all.
func playCrowd(t *testing.T, hidden int, options ...sightline.ServerOption) (sent []uint64) {
	const players, walkers, ticks = 16, 60, 200
	schema := sightline.NewSchema(sightline.Precision(1))
	sightline.Replicate[Tag](schema)
	game := sightlinetest.New(t, schema, options...)
	for number := range walkers + hidden {
		game.Spawn(func(e sightline.Entity) {
			sightline.Set(game, e, Tag{number})
			sightline.Set(game, e, placeAt(number, 0))
			if number >= walkers {
				sightline.Set(game, e, sightline.ScopeListed)
			}
		})
	}
	game.AddSystem(func(sim *sightline.Sim) {
		for e, tag := range sightline.All[Tag](sim) {
			*sightline.Get[sightline.Position](sim, e) = placeAt(tag.Number, sim.Now())
		}
	})
	var clients []*sightlinetest.Client
	for i := range players {
		client := game.Join(transport.Faults{Delay: i % 3, Loss: 0.1 * float64(i%2)})
		game.SetPawn(client.ID, game.Spawn(func(e sightline.Entity) {
			sightline.Set(game, e, sightline.Owner{Player: client.ID})
			sightline.Set(game, e, sightline.Position{X: float64(6 * i)})
		}))
		clients = append(clients, client)
	}
	for range ticks {
		game.Step(1)
		for _, client := range clients {
			for e, tag := range sightline.All[Tag](client) {
				if at := *sightline.Get[sightline.Position](client, e); at != placeAt(tag.Number, uint64(at.Z)) || at.Z+100 < float64(game.Now()) {
					require.Failf(t, "a walker is where it has not lately been", "walker %d is at %v at tick %d", tag.Number, at, game.Now())
				}
			}
		}
	}
	for _, player := range game.Stats().Players {
		sent = append(sent, player.BytesSent)
	}
	return sent
}

func TestACrowdAtLowerRatesIsSentTheSameWhetherOrNotUpdatesAreShared(t *testing.T) {
	for _, options := range [][]sightline.ServerOption{
		{perTick(150)},
		{sightline.SlowBeyond(20, 3), sightline.SlowBeyond(1000, 4), sightline.SlowBeyond(1e6, 12)},
	} {
		require.Equal(t, playCrowd(t, 0, options...), playCrowd(t, 400, options...))
	}
}
