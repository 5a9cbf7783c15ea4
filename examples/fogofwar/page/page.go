// Package page lets people play in a browser. Each tab has a Sightline client of its own in this process, and its view
// is drawn from that client's world alone. The whole world beside it comes from the server, by another way.
package page

import (
	"context"
	"embed"
	"encoding/json"
	"io/fs"
	"net/http"
	"time"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/examples/fogofwar/game"
	"github.com/sightline/sightline/inspect"
	"github.com/sightline/sightline/replay"
	"github.com/sightline/sightline/transport"
)

//go:embed static
var static embed.FS

// Config is given to [Handler].
type Config struct {
	// Dial connects a tab's client.
	Dial transport.Dialer
	// Server is for the whole world and the inspector. Without it the page has neither.
	Server *sightline.Server
	// Replay, if it is set, is what tabs watch in place of playing. It has a player.
	Replay *replay.File
	// Latency and Loss are where the sliders start.
	Latency time.Duration
	Loss    float64
}

// Handler shows the whole world, so it has the inspector's guard. The tabs' games end with ctx.
func Handler(ctx context.Context, config Config) http.Handler {
	files, _ := fs.Sub(static, "static") // it fails only for a malformed name
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(files))
	mux.HandleFunc("GET /settings", func(w http.ResponseWriter, _ *http.Request) { reply(w, settings(config)) })
	mux.Handle("GET /play", &lobby{ctx: ctx, dial: config.Dial, replay: config.Replay, places: make(chan struct{}, maxTabs)})
	if config.Server != nil {
		mux.Handle("GET /world", worldHandler{config.Server})
		inspector := inspect.Handler(config.Server)
		mux.Handle("GET /inspect", inspector)
		mux.Handle("POST /inspect", inspector)
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !inspect.IsLocal(r) {
			http.Error(w, "this page shows what players may not know, so it answers only to localhost, and not through a proxy", http.StatusForbidden)
			return
		}
		w.Header().Set("Content-Security-Policy", "default-src 'self'; frame-ancestors 'none'")
		w.Header().Set("Cross-Origin-Resource-Policy", "same-origin")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		mux.ServeHTTP(w, r)
	})
}

// settings are the rules' constants that the page draws with.
func settings(config Config) any {
	var plan [game.DistrictTiles]string
	for row := range plan {
		for column := range plan {
			plan[row] += string(game.Town{Districts: 1}.At(game.Tile{Column: column, Row: row}))
		}
	}
	return map[string]any{
		"plan": plan, "tileSize": game.TileSize, "tickRate": game.TickRate, "pockets": game.Pockets,
		"fuseTicks": game.FuseTicks, "blastTicks": game.BlastTicks, "blastRadius": game.BlastRadius,
		"flareTicks": game.FlareTicks, "flareRadius": game.FlareRadius, "baseRadius": game.BaseRadius,
		"latency": config.Latency.Milliseconds(), "loss": config.Loss, "hasServer": config.Server != nil,
		"isReplay": config.Replay != nil,
	}
}

func reply(w http.ResponseWriter, value any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(value) // it fails only if the browser has gone
}
