package integration

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/sightlinetest"
	"github.com/sightline/sightline/transport"
)

func TestAnObjectOfManyFramesShowsWholeOrNotAtAll(t *testing.T) {
	type launched struct{ Ship sightline.Entity }
	const pieces = 2000
	for name, faults := range map[string]transport.Faults{"perfect": {}, "poor": {Loss: 0.25, Delay: 3, Reorder: 0.2}} {
		t.Run(name, func(t *testing.T) {
			schema := sightline.NewSchema()
			sightline.RegisterEvent[launched](schema)
			game := sightlinetest.New(t, schema)
			client, held, heard := game.Join(faults), 0, false
			client.OnSpawned(func(sightline.Entity) { held++ })
			sightline.OnEvent(client.Client, func(event launched) { heard = client.Alive(event.Ship) })
			for !client.Connected() {
				game.Step(1)
			}

			ship, rider := game.Spawn(nil), game.Spawn(nil)
			var last sightline.Entity
			for i := range pieces + 1 {
				var err error
				last, err = game.SpawnPiece(ship, func(e sightline.Entity) { sightline.Set(game, e, sightline.Position{X: float64(i)}) })
				require.NoError(t, err)
			}
			require.NoError(t, game.Attach(rider, ship))
			require.NoError(t, sightline.Emit(game, launched{ship}, sightline.Involving(ship)))
			game.Step(1)
			game.Despawn(last) // the client must not wait for this one
			for start := game.Now(); held == 0; game.Step(1) {
				require.Less(t, game.Now()-start, uint64(400))
			}
			require.GreaterOrEqual(t, held, 1+pieces)
			game.Step(60)
			require.Equal(t, 1+pieces+1, held)
			require.True(t, heard)
		})
	}
}
