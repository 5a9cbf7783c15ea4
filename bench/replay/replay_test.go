// Package replay measures what recording adds to a tick, and what a seek costs.
package replay

import (
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/bench/workload"
	"github.com/sightline/sightline/replay"
)

type counter struct{ bytes int64 }

func (c *counter) Write(data []byte) (int, error) {
	c.bytes += int64(len(data))
	return len(data), nil
}

func connect(b *testing.B, w workload.Workload) (*workload.Game, *workload.Crew) {
	game := workload.Start(b, w, sightline.Threads(1))
	crew, err := game.Connect(workload.Far)
	require.NoError(b, err)
	run(b, crew, workload.WarmTicks)
	return game, crew
}

// run returns the time that the server took, and that of its slowest tick.
func run(b *testing.B, crew *workload.Crew, ticks int) (total, worst time.Duration) {
	for range ticks {
		took, err := crew.Tick()
		if err != nil {
			b.Fatal(err)
		}
		total, worst = total+took, max(worst, took)
	}
	return total, worst
}

// BenchmarkRecording plays one game twice, recorded and not. The two take turns, so that the machine's drift is the
// same for both. An op is a turn of each, and has one key frame.
func BenchmarkRecording(b *testing.B) {
	for _, w := range []workload.Workload{workload.Arena3D, workload.Royale3D, workload.MMO3D, workload.Crowd3D} {
		b.Run(w.Name, func(b *testing.B) {
			_, plain := connect(b, w)
			game, recorded := connect(b, w)
			var file counter
			recorder, err := replay.Record(game.Server, &file)
			require.NoError(b, err)
			first, _ := run(b, recorded, 1)
			run(b, plain, 1)
			rate := game.Server.TickRate()
			var without, with, plainWorst, worst time.Duration
			for b.Loop() {
				took, slowest := run(b, plain, 5*rate)
				without, plainWorst = without+took, max(plainWorst, slowest)
				took, slowest = run(b, recorded, 5*rate)
				with, worst = with+took, max(worst, slowest)
			}
			require.NoError(b, recorder.Close())
			ticks := float64(b.N * 5 * rate)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(without.Seconds()*1e3/ticks, "plain-ms/tick")
			b.ReportMetric(100*float64(with-without)/float64(without), "added-%")
			b.ReportMetric(first.Seconds()*1e3, "first-ms")
			b.ReportMetric(plainWorst.Seconds()*1e3, "plain-worst-ms")
			b.ReportMetric(worst.Seconds()*1e3, "worst-ms")
			b.ReportMetric(float64(file.bytes)/ticks*float64(3600*rate)/1e6, "MB/hour")
		})
	}
}

// recordAnHour returns a file on the disk, and its size.
func recordAnHour(b *testing.B, game *workload.Game) (io.ReaderAt, int64) {
	disk, err := os.Create(filepath.Join(b.TempDir(), "hour.replay"))
	require.NoError(b, err)
	b.Cleanup(func() { require.NoError(b, disk.Close()) })
	recorder, err := replay.Record(game.Server, disk)
	require.NoError(b, err)
	for range 3600 * game.Server.TickRate() {
		require.NoError(b, game.Server.Tick())
	}
	require.NoError(b, recorder.Close())
	info, err := disk.Stat()
	require.NoError(b, err)
	return disk, info.Size()
}

// BenchmarkHour is on an hour of arena3d. A seek lasts until the client's world shows a random tick.
func BenchmarkHour(b *testing.B) {
	game := workload.Start(b, workload.Arena3D)
	disk, size := recordAnHour(b, game)
	file, err := replay.Open(disk, size)
	require.NoError(b, err)
	b.Run("open", func(b *testing.B) {
		for b.Loop() {
			_, err := replay.Open(disk, size)
			require.NoError(b, err)
		}
		b.ReportMetric(float64(size)/1e6, "MB")
	})
	for name, view := range map[string]replay.View{"world": replay.World(), "player": replay.As(game.PlayerIDs[0])} {
		playback, err := file.Play(sightline.NewWorld(), game.Schema, view)
		require.NoError(b, err)
		b.Run("seek/"+name, func(b *testing.B) {
			random, worst := rand.New(rand.NewPCG(1, 1)), time.Duration(0)
			for b.Loop() {
				tick, start := file.First()+random.Uint64N(file.Last()-file.First()), time.Now()
				require.NoError(b, playback.Seek(tick))
				require.NoError(b, playback.Update())
				worst = max(worst, time.Since(start))
				require.Equal(b, tick, playback.Client.Stats().ServerTick)
			}
			b.ReportMetric(worst.Seconds()*1e3, "worst-ms")
		})
		b.Run("tick/"+name, func(b *testing.B) {
			for b.Loop() {
				if playback.AtEnd() {
					require.NoError(b, playback.Seek(0))
				}
				require.NoError(b, playback.Update())
			}
		})
	}
	b.Run("export", func(b *testing.B) {
		var export counter
		for b.Loop() {
			require.NoError(b, file.Export(&export, replay.As(game.PlayerIDs[0])))
		}
		b.ReportMetric(float64(export.bytes)/float64(b.N)/1e6, "MB")
	})
}
