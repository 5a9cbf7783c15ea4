// Package inspect serves a page that shows a server's whole world beside any player's view, says why a player does or
// does not receive an entity, and charts time and bytes. It can freeze a moment, step back, and open a replay.
//
// It sees everything, so it is never mounted unasked, and by default it answers only the machine that it runs on.
// A proxy or a tunnel on that machine can pass for it, so serve it on a loopback port of its own, never the game's.
// It changes nothing in the game, and does no work while no page is open.
package inspect

import (
	"encoding/json"
	"net/http"
	"sync/atomic"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/rooms"
)

// Option is given to [Handler].
type Option func(*inspector)

// PlayerNames labels the players, in place of their identities.
// name runs on the goroutine that ticks, and what it returns is only ever shown as text.
func PlayerNames(name func(sightline.PlayerID) string) Option {
	return func(in *inspector) { in.playerName = name }
}

// AllowHosts answers the requests for these host names or addresses, given without a port, from any machine.
// Any client can name any host, and the inspector has no login: wrap it in the game's own.
func AllowHosts(hosts ...string) Option {
	return func(in *inspector) { in.hosts = append(in.hosts, hosts...) }
}

type inspector struct {
	playerName func(sightline.PlayerID) string
	hosts      []string
	// It has one world, or else the rooms of a hub.
	only   *world
	rooms  *hubWorlds
	replay atomic.Pointer[replay]
}

// Handler serves the inspector at whatever path it is mounted on, with or without [http.StripPrefix].
// Given the server of any worker or gateway, it shows the whole cluster. It answers whoever passes [IsLocal].
func Handler(server *sightline.Server, options ...Option) http.Handler {
	in := newInspector(options)
	in.only = newWorld(server, in.playerName)
	return in
}

// RoomsHandler is [Handler] for all the rooms of a hub. It lists them, and shows the one that is chosen.
// It labels players by their identities, so it takes no notice of [PlayerNames].
func RoomsHandler(hub *rooms.Hub, options ...Option) http.Handler {
	in := newInspector(options)
	in.rooms = &hubWorlds{hub: hub}
	return in
}

func newInspector(options []Option) *inspector {
	in := &inspector{}
	for _, option := range options {
		option(in)
	}
	return in
}

func (in *inspector) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header, query := w.Header(), r.URL.Query()
	header.Set("Cache-Control", "no-store")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	header.Del("Access-Control-Allow-Origin") // a game's middleware may have opened its whole site
	opening := r.Method == http.MethodPost && query.Has("open")
	switch {
	case r.Method != http.MethodGet && r.Method != http.MethodHead && !opening:
		header.Set("Allow", "GET, HEAD")
		http.Error(w, "the inspector only reads: use GET", http.StatusMethodNotAllowed)
	case !IsLocal(r) && !namesOneOf(r, in.hosts):
		http.Error(w, "the inspector answers only on loopback, unless the host is given to inspect.AllowHosts", http.StatusForbidden)
	case !opening && !query.Has("frame") && !query.Has("rooms") && !query.Has("film"):
		servePage(w)
	case isCrossOrigin(r):
		http.Error(w, "the inspector answers only its own page", http.StatusForbidden)
	case opening:
		in.openReplay(w, r)
	case query.Has("rooms"):
		serveJSON(w, in.rooms.list(r.Context()))
	case query.Has("film"):
		in.film(w, r)
	default:
		in.serveFrame(w, r)
	}
}

func (in *inspector) film(w http.ResponseWriter, r *http.Request) {
	if found := in.find(r.URL.Query().Get("room")); found != nil {
		found.film(r.Context())
	} else {
		http.Error(w, "there is no such room", http.StatusGone)
	}
}

// find returns nil for a room that is not open.
func (in *inspector) find(room string) *world {
	if in.only != nil {
		return in.only
	}
	return in.rooms.find(room)
}

func serveJSON[T any](w http.ResponseWriter, value T) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(value) // it fails only if the browser has gone
}
