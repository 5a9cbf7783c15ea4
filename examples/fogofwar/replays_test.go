package main

import (
	"context"
	"io"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/examples/fogofwar/page"
	"github.com/sightline/sightline/replay"
)

func TestARecordedMatchIsCheckedAndShown(t *testing.T) {
	t.Parallel()
	name := filepath.Join(t.TempDir(), "match.replay")
	headless(t, "-ticks 320 -players 3 -entities 100 -loss 0.1 -record "+name)
	out := headless(t, "-replay "+name)
	assert.Contains(t, out, "ticks 1 to 320, 3 players")
	assert.Contains(t, out, "60 random seeks")
	assert.Regexp(t, `\([1-9]\d* remembered`, out)
	assert.ErrorContains(t, run(t.Context(), mustParse(t, "-replay", "README.md"), io.Discard, io.Discard), "not a replay")

	data, err := os.ReadFile(name)
	require.NoError(t, err)
	file, err := replay.OpenBytes(data)
	require.NoError(t, err)
	web := httptest.NewServer(page.Handler(t.Context(), page.Config{Replay: file}))
	defer web.Close()
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	socket, _, err := websocket.Dial(ctx, web.URL+"/play", nil) //nolint:bodyclose // the socket owns the body
	require.NoError(t, err)
	defer func() { _ = socket.CloseNow() }()
	socket.SetReadLimit(-1)
	var view struct {
		Player sightline.PlayerID
		Stats  sightline.ClientStats
	}
	press := func(keys map[string]any, until func() bool) {
		require.NoError(t, wsjson.Write(ctx, socket, keys))
		for views := 0; !until(); views++ {
			require.NoError(t, wsjson.Read(ctx, socket, &view))
			require.Less(t, views, 300, keys)
		}
	}
	press(map[string]any{"X": 1}, func() bool { return view.Stats.ServerTick > 60 })
	press(map[string]any{"Use": true}, func() bool { return view.Player == file.Players()[1].ID })
	press(map[string]any{"X": -1}, func() bool { return view.Stats.ServerTick < 30 })
}
