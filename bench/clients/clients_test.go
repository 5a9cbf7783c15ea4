package clients

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/bench/workload"
	"github.com/sightline/sightline/transport"
)

// recording is what one player was sent.
type recording struct {
	// Ticks has each tick's packets. Those before Warm are not timed.
	Ticks [][][]byte
	Warm  int
	// Drawn counts the transforms that the Go client drew in the timed ticks, and so must any other.
	Drawn int
}

// recorder is a client's end of a connection.
type recorder struct {
	transport.Conn
	packets [][]byte
}

func (r *recorder) Receive() ([]byte, error) {
	packet, err := r.Conn.Receive()
	if packet != nil {
		r.packets = append(r.packets, bytes.Clone(packet))
	}
	return packet, err
}

func record(b *testing.B) recording {
	game := workload.Start(b, workload.Crowd3D, sightline.NoCongestionControl())
	serverEnd, clientEnd := transport.Pipe()
	conn := &recorder{Conn: clientEnd}
	client, err := sightline.NewClient(sightline.NewWorld(), game.Schema, conn)
	require.NoError(b, err)
	require.NoError(b, game.Server.Connect(game.PlayerIDs[0], serverEnd))
	r := recording{Warm: workload.WarmTicks}
	for tick := range workload.WarmTicks + workload.TimedTicks {
		conn.packets = [][]byte{}
		require.NoError(b, game.Server.Tick())
		require.NoError(b, client.Update())
		r.Ticks = append(r.Ticks, conn.packets)
		for range sightline.AllDrawn[workload.Transform](client) {
			if tick >= r.Warm {
				r.Drawn++
			}
		}
	}
	return r
}

func run(b *testing.B, folder string, words ...string) []byte {
	if _, err := exec.LookPath(words[0]); err != nil {
		b.Skipf("this benchmark needs %s on the PATH", words[0])
	}
	command := exec.CommandContext(b.Context(), words[0], words[1:]...)
	command.Dir, command.Stderr = folder, os.Stderr
	output, err := command.Output()
	require.NoError(b, err, "%v\n%s", words, output)
	return output
}

// BenchmarkFrame has each client apply a crowd3d frame and read all its drawn transforms. Each program plays the
// recording several times, and reports the mean frame of its median round. It wants -benchtime 1x.
func BenchmarkFrame(b *testing.B) {
	folder, played := b.TempDir(), record(b)
	text, err := json.Marshal(played)
	require.NoError(b, err)
	require.NoError(b, os.CopyFS(folder, os.DirFS("testdata")))
	require.NoError(b, os.WriteFile(filepath.Join(folder, "recording.json"), text, 0o600))
	generate := func(b *testing.B, flag string) {
		run(b, ".", "go", "run", "../../cmd/sightline-bindings", flag, filepath.Join(folder, "client"), "./client")
	}
	measure := func(b *testing.B, words ...string) {
		var result struct {
			Nanoseconds, Garbage float64
			Drawn                int
		}
		for b.Loop() {
			require.NoError(b, json.Unmarshal(run(b, folder, words...), &result))
		}
		require.Equal(b, played.Drawn, result.Drawn)
		b.ReportMetric(result.Nanoseconds, "ns/op")
		b.ReportMetric(result.Garbage, "garbage-B/op")
		b.ReportMetric(float64(result.Drawn)/workload.TimedTicks, "transforms")
	}
	b.Run("JavaScript", func(b *testing.B) {
		generate(b, "-ts")
		measure(b, "node", "--min-semi-space-size=64", "--expose-gc", "frame.mjs")
	})
	b.Run("CSharp", func(b *testing.B) {
		generate(b, "-cs")
		run(b, folder, "dotnet", "build", "--configuration=Release", "--disable-build-servers", "--output=built")
		measure(b, "dotnet", "built/Frame.dll")
	})
}
