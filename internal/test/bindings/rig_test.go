package bindings

import (
	"bytes"
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/internal/bindings/description"
	"github.com/sightline/sightline/internal/bindings/flat"
	"github.com/sightline/sightline/internal/test/bindings/game"
	"github.com/sightline/sightline/replay"
	"github.com/sightline/sightline/transport/ws"
)

const (
	gameMain    = "github.com/sightline/sightline/internal/test/bindings/game/client"
	shooterMain = "github.com/sightline/sightline/examples/shooter/web"
	generator   = "github.com/sightline/sightline/cmd/sightline-bindings"
)

func thorough() bool { return os.Getenv("SIGHTLINE_BINDINGS") == "1" }

func needTool(t *testing.T, name string) {
	t.Helper()
	if _, err := exec.LookPath(name); err != nil && thorough() {
		t.Fatalf("this test needs %s on the PATH", name)
	} else if err != nil {
		t.Skipf("this test needs %s on the PATH", name)
	}
}

func slow(t *testing.T) {
	t.Helper()
	if !thorough() {
		t.Skip("this test is slow, and runs with SIGHTLINE_BINDINGS=1")
	}
}

func command(t *testing.T, folder string, words ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), words[0], words[1:]...)
	cmd.Dir = folder
	return cmd
}

// run returns what a program printed, once it has succeeded.
func run(t *testing.T, folder string, words ...string) string {
	t.Helper()
	output, err := command(t, folder, words...).CombinedOutput()
	require.NoError(t, err, "%v\n%s", words, output)
	return strings.TrimSpace(string(output))
}

func describe(t *testing.T, schema *sightline.Schema) *description.Game {
	library := flat.NewLibrary(schema, nil, nil)
	require.NoError(t, library.Err())
	return library.Game
}

// staleSchema is the test game's as if it had been made before Plain had its fields, and before most else was there.
func staleSchema() *sightline.Schema {
	type Plain struct{ Flag bool }
	type Retired struct{ Age uint8 }
	schema := sightline.NewSchema()
	sightline.Replicate[Plain](schema)
	sightline.Replicate[Retired](schema)
	return schema
}

func assertRefusedAsStale(t *testing.T, output string) {
	for _, want := range []string{"stale", "generate them again", "type Plain has changed", "type Retired is gone", "type Echo is new"} {
		assert.Contains(t, output, want)
	}
	assert.NotContains(t, output, "Position")
}

// site is the test game, with WebSocket at /play, until the test ends.
type site struct {
	*sightline.Server
	*http.ServeMux
	url, socketURL string
}

func serve(t *testing.T) site {
	server, err := game.NewServer(func(fault error) { assert.NoError(t, fault) })
	require.NoError(t, err)
	ctx, stop := context.WithCancel(context.Background())
	ended := make(chan error)
	go func() { ended <- server.Run(ctx) }()
	mux := http.NewServeMux()
	mux.Handle("/play", ws.Handler(server.Accept))
	web := httptest.NewServer(mux)
	t.Cleanup(func() {
		stop()
		<-ended
		web.Close()
	})
	return site{server, mux, web.URL, "ws://" + web.Listener.Addr().String() + "/play"}
}

// writeReplays puts a recording and a film of 50 ticks in a new folder. A runner is at X = the tick, and a second
// entity is hidden from the one player.
func writeReplays(t *testing.T) (folder string) {
	server, err := sightline.NewServer(sightline.NewWorld(), game.Schema())
	require.NoError(t, err)
	player, runner := server.AddPlayer(), server.Spawn(nil)
	server.HideFrom(player, server.Spawn(nil))
	server.AddSystem(func(sim *sightline.Sim) { sightline.Set(sim, runner, sightline.Position{X: float64(sim.Now())}) })
	var recording bytes.Buffer
	recorder, err := replay.Record(server, &recording)
	require.NoError(t, err)
	history, err := replay.Keep(server, time.Minute)
	require.NoError(t, err)
	for range 50 {
		require.NoError(t, server.Tick())
	}
	require.NoError(t, recorder.Close())
	clip, err := history.Clip(player, time.Minute)
	require.NoError(t, err)
	film, err := clip.Film()
	require.NoError(t, err)
	history.Stop()
	folder = t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(folder, "recording"), recording.Bytes(), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(folder, "film"), film, 0o600))
	return folder
}
