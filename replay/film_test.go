package replay

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
)

// FuzzFilm has a client that draws play any bytes as a film. It may refuse them, but must neither panic nor hang.
func FuzzFilm(f *testing.F) {
	type label struct {
		Text string
		Of   sightline.Entity
	}
	schema := sightline.NewSchema()
	sightline.ReplicateStored[label](schema)
	sightline.RegisterEvent[label](schema)
	server, err := sightline.NewServer(sightline.NewWorld(), schema)
	require.NoError(f, err)
	player, truck, rider := server.AddPlayer(), server.Spawn(nil), server.Spawn(nil)
	history, err := Keep(server, time.Second)
	require.NoError(f, err)
	defer history.Stop()
	for tick := range 8 {
		sightline.Set(server, truck, sightline.Position{X: float64(tick * tick)})
		if tick%3 == 2 {
			server.Despawn(rider)
			rider = server.Spawn(nil)
			require.NoError(f, server.Attach(rider, truck))
			require.NoError(f, sightline.StoreOf[label](server).Set(truck, label{"carries", rider}))
			require.NoError(f, sightline.Emit(server, label{"boarded", rider}, sightline.ToEveryone()))
		}
		require.NoError(f, server.Tick())
	}
	clip, err := history.Clip(player, time.Second)
	require.NoError(f, err)
	whole, err := clip.Film()
	require.NoError(f, err)

	play := func(data []byte) (farthest float64, err error) {
		conn, err := OpenFilm(data)
		if err != nil {
			return 0, err
		}
		client, err := sightline.NewClient(sightline.NewWorld(), schema, conn, sightline.OnFault(func(error) {}))
		for update := 0; update < 20 && err == nil; update++ {
			err = client.Update()
			for e := range sightline.AllDrawn[sightline.Position](client) {
				at, _ := client.DrawInWorld(e)
				farthest = max(farthest, at.X)
			}
		}
		return farthest, err
	}
	farthest, err := play(whole)
	require.NoError(f, err)
	require.InDelta(f, 49, farthest, 0)
	_, err = play(whole[:len(whole)-1])
	require.ErrorContains(f, err, "damaged")

	f.Add(whole)
	f.Fuzz(func(t *testing.T, data []byte) {
		_, err := play(data)
		var panicked *sightline.PanicError
		require.NotErrorAs(t, err, &panicked)
	})
}
