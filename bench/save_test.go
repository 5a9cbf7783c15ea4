package bench

import (
	"fmt"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/bench/workload"
)

// BenchmarkSave saves mmo3d between its ticks, and loads that into a new server.
// Its cases give so many entities a stored value, and hide as many from one player each.
func BenchmarkSave(b *testing.B) {
	for _, count := range []int{0, 10_000, 100_000} {
		b.Run(fmt.Sprint("values-and-hides=", count), func(b *testing.B) { benchmarkSave(b, count) })
	}
}

type belongings struct {
	Name  string
	Items []struct{ Kind, Count uint16 }
}

func benchmarkSave(b *testing.B, valuesAndHides int) {
	schema := workload.MMO3D.NewSchema()
	sightline.Persist[belongings](schema)
	sightline.Persist[workload.Walker](schema)
	game, err := workload.New(workload.MMO3D, 1, schema, sightline.Persistent())
	require.NoError(b, err)
	for i, player := range game.PlayerIDs { // the workload's own have no identities
		pawn, named := game.Numbered[i], game.Server.AddPlayerAs(fmt.Sprint("account-", i))
		game.Server.RemovePlayer(player, "")
		sightline.Set(game.Server, pawn, sightline.Owner{Player: named})
		game.Server.SetPawn(named, pawn)
	}
	players, store := game.Server.Players(), sightline.StoreOf[belongings](game.Server)
	for i, e := range game.Numbered[:valuesAndHides] {
		require.NoError(b, store.Set(e, belongings{fmt.Sprint("creature-", i), make([]struct{ Kind, Count uint16 }, 8)}))
		game.Server.HideFrom(players[(i+1)%len(players)], e)
	}

	runtime.GC() // of what building the world left
	var stall, worstStall, saving, loading, firstTick time.Duration
	var data []byte
	for b.Loop() {
		require.NoError(b, game.Server.Tick())
		start := time.Now()
		save, err := game.Server.SaveWorld()
		copied := time.Since(start)
		require.NoError(b, err)
		data, err = save.Bytes()
		stall, worstStall, saving = stall+copied, max(worstStall, copied), saving+time.Since(start)
		require.NoError(b, err)

		next, err := sightline.NewServer(sightline.NewWorld(), schema, sightline.Persistent())
		require.NoError(b, err)
		start = time.Now()
		entities, err := next.Load(data)
		loading += time.Since(start)
		require.NoError(b, err)
		require.Len(b, entities, game.Entities)
		start = time.Now()
		require.NoError(b, next.Tick())
		firstTick += time.Since(start)
		runtime.GC() // the second world's garbage is not the first's to collect
	}
	each := func(total time.Duration) float64 { return total.Seconds() * 1000 / float64(b.N) }
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(each(stall), "stall-ms")
	b.ReportMetric(worstStall.Seconds()*1000, "worst-stall-ms")
	b.ReportMetric(each(saving), "save-ms")
	b.ReportMetric(each(loading), "load-ms")
	b.ReportMetric(each(firstTick), "first-tick-ms")
	b.ReportMetric(float64(len(data))/1e6, "MB")
}
