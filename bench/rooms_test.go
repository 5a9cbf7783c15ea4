package bench

import (
	"context"
	"fmt"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/bench/workload"
	"github.com/sightline/sightline/rooms"
)

// BenchmarkRooms gives the time of one room's tick, on one thread, among few rooms and among many.
func BenchmarkRooms(b *testing.B) {
	for _, count := range []int{10, 100, 1000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) { measureRooms(b, count) })
	}
}

func measureRooms(b *testing.B, count int) {
	hub, err := rooms.New(rooms.Config{Threads: 1, Admit: func(context.Context, []byte) (sightline.Login, error) {
		return sightline.Login{}, sightline.Refuse("the benchmark connects its own players")
	}})
	require.NoError(b, err)
	w, crews := workload.Arena3D, make([]*workload.Crew, count)
	schema := w.NewSchema()
	for i := range crews {
		game, err := workload.New(w, workload.EnvSeed(b)+workload.Seed(i), schema)
		require.NoError(b, err)
		crews[i], err = game.Connect(workload.Perfect)
		require.NoError(b, err)
		_, err = hub.Open(fmt.Sprint(i), game.Server)
		require.NoError(b, err)
	}
	tick := func() time.Duration {
		for _, crew := range crews {
			crew.Deliver()
		}
		start := time.Now()
		hub.Tick()
		took := time.Since(start)
		for _, crew := range crews {
			if err := crew.Answer(); err != nil {
				b.Fatal(err)
			}
		}
		return took
	}
	for range workload.WarmTicks {
		tick()
	}
	runtime.GC()
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	var total time.Duration
	b.ReportAllocs()
	for b.Loop() {
		total += tick()
	}
	require.Len(b, hub.Rooms(), count, "a room has failed")
	b.ReportMetric(float64(total)/float64(b.N*count), "ns/op")
	b.ReportMetric(float64(memory.HeapAlloc)/1e3/float64(count), "heap-kB/room")
}
