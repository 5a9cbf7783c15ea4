package bindings

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/internal/bindings/description"
	"github.com/sightline/sightline/internal/bindings/flat"
	"github.com/sightline/sightline/internal/test/bindings/game"
	"github.com/sightline/sightline/transport/ws"
)

const (
	gameMain  = "github.com/sightline/sightline/internal/test/bindings/game/client"
	generator = "github.com/sightline/sightline/cmd/sightline-bindings"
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
