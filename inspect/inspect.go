// Package inspect serves a page that shows a server's whole world beside any player's view, says why a player does or
// does not receive an entity, and charts time and bytes.
//
// It sees everything, so it is never mounted unasked, and by default it answers only the machine that it runs on.
// A proxy or a tunnel on that machine can pass for it, so serve it on a loopback port of its own, never the game's.
// It changes nothing in the game, and does no work while no page is open.
package inspect

import (
	"net/http"

	"github.com/sightline/sightline"
)

// Option is given to [Handler].
type Option func(*inspector)

// PlayerNames labels the players. name runs on the goroutine that ticks, and what it returns is only ever shown as text.
func PlayerNames(name func(sightline.PlayerID) string) Option {
	return func(in *inspector) { in.playerName = name }
}

// AllowHosts answers the requests for these host names or addresses, given without a port, from any machine.
// Any client can name any host, and the inspector has no login: wrap it in the game's own.
func AllowHosts(hosts ...string) Option {
	return func(in *inspector) { in.hosts = append(in.hosts, hosts...) }
}

type inspector struct {
	server     *sightline.Server
	playerName func(sightline.PlayerID) string
	hosts      []string
	turns      *turns
}

// Handler serves the inspector at whatever path it is mounted on, with or without [http.StripPrefix].
// It reads the server through [sightline.Server.Do], so the page moves only while the server ticks.
// It answers whoever passes [IsLocal].
func Handler(server *sightline.Server, options ...Option) http.Handler {
	in := &inspector{server: server, turns: newTurns(server)}
	for _, option := range options {
		option(in)
	}
	return in
}

func (in *inspector) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Cache-Control", "no-store")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	header.Del("Access-Control-Allow-Origin") // a game's middleware may have opened its whole site
	switch {
	case r.Method != http.MethodGet && r.Method != http.MethodHead:
		header.Set("Allow", "GET, HEAD")
		http.Error(w, "the inspector only reads: use GET", http.StatusMethodNotAllowed)
	case !IsLocal(r) && !namesOneOf(r, in.hosts):
		http.Error(w, "the inspector answers only on loopback, unless the host is given to inspect.AllowHosts", http.StatusForbidden)
	case !r.URL.Query().Has("frame"):
		servePage(w)
	case isCrossOrigin(r):
		http.Error(w, "the inspector answers only its own page", http.StatusForbidden)
	default:
		in.serveFrame(w, r)
	}
}
