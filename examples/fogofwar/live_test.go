package main

import (
	"context"
	"io"
	"net"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/examples/fogofwar/game"
)

// patience is long enough that only a fault exhausts it, even on a busy machine.
const patience, poll = time.Minute, 30 * time.Millisecond

// output is written on one goroutine and read on another.
type output struct {
	mu   sync.Mutex
	text strings.Builder
}

func (o *output) Write(text []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(text)
}

// await returns the pattern's group.
func (o *output) await(t *testing.T, pattern string) string {
	t.Helper()
	var found []string
	require.Eventually(t, func() bool {
		o.mu.Lock()
		defer o.mu.Unlock()
		found = regexp.MustCompile(pattern).FindStringSubmatch(o.text.String())
		return found != nil
	}, patience, poll, pattern)
	return found[1]
}

// liveGame runs in real time until its test ends, and must then stop with no error.
type liveGame struct {
	output
	server *sightline.Server
	url    string
}

func startLive(t *testing.T, arguments ...string) *liveGame {
	t.Helper()
	o := mustParse(t, append(arguments, "-http", anyLoopbackPort)...)
	server, err := newServer(o)
	require.NoError(t, err)
	live, ended := &liveGame{server: server}, make(chan error, 1)
	go func() { ended <- host(t.Context(), o, server, server.Run, live, io.Discard) }()
	t.Cleanup(func() { assert.NoError(t, <-ended) })
	live.url = live.await(t, `Play at (\S+)`)
	return live
}

func (l *liveGame) onServer(f func(sim *sightline.Sim)) {
	done := make(chan struct{})
	l.server.Do(func() {
		defer close(done)
		f(l.server.Sim)
	})
	<-done
}

func (l *liveGame) placeOf(player sightline.PlayerID) (at sightline.Position) {
	l.onServer(func(sim *sightline.Sim) { at = game.Place(sim, game.HeroOf(sim, player)) })
	return at
}

func (l *liveGame) standsStill(player sightline.PlayerID) bool {
	at := l.placeOf(player)
	for range 10 {
		if l.placeOf(player) != at {
			return false
		}
	}
	return true
}

func (l *liveGame) put(player sightline.PlayerID, tile game.Tile) (hero sightline.Entity) {
	l.onServer(func(sim *sightline.Sim) {
		hero = game.HeroOf(sim, player)
		sightline.Set(sim, hero, tile.Centre())
	})
	return hero
}

func (l *liveGame) awaitHeroes(t *testing.T, want int) {
	t.Helper()
	require.Eventually(t, func() bool {
		heroes := 0
		l.onServer(func(sim *sightline.Sim) {
			for range sightline.All[game.Hero](sim) {
				heroes++
			}
		})
		return heroes == want
	}, patience, poll)
}

func TestBotsConnectToAServerThatListens(t *testing.T) {
	t.Parallel()
	for _, kind := range []string{"ws", "quic"} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			live := startLive(t, "-listen", anyLoopbackPort, "-transport", kind)
			o := mustParse(t, append(strings.Fields(live.await(t, `Add bots with: fogofwar (.*)\n`)), "-players", "3")...)
			ctx, stop := context.WithCancel(t.Context())
			defer stop()
			out, ended := new(output), make(chan error, 1)
			go func() { ended <- run(ctx, o, out, io.Discard) }()

			live.awaitHeroes(t, 3)
			start := live.placeOf(1)
			require.Eventually(t, func() bool { return live.placeOf(1) != start }, patience, poll, "a bot moves")
			stop()
			require.NoError(t, <-ended)
			out.await(t, `3 players received ([1-9]\d*) frames`)
			live.awaitHeroes(t, 0)
		})
	}
}

func TestAPortInUseGetsOneLineThatNamesTheFlag(t *testing.T) {
	taken, err := net.Listen("tcp", anyLoopbackPort)
	require.NoError(t, err)
	defer taken.Close()
	for _, flag := range []string{"-http", "-listen"} {
		err := run(t.Context(), mustParse(t, flag, taken.Addr().String()), io.Discard, io.Discard)
		require.Error(t, err)
		assert.Regexp(t, "^.*"+taken.Addr().String()+".*"+flag+`\)$`, err.Error())
	}
}

func TestThePageAnswersOnlyItsOwnHostAndOrigin(t *testing.T) {
	type origin struct{ host, forwardedFor string }
	live := startLive(t, "-players", "0")
	for _, path := range []string{"/", "/main.js", "/world?player=1", "/inspect"} {
		for from, want := range map[origin]int{
			{"localhost", ""}: http.StatusOK, {"example.com", ""}: http.StatusForbidden, {"localhost", "192.0.2.1"}: http.StatusForbidden,
		} {
			request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, live.url+path, nil)
			require.NoError(t, err)
			request.Host = from.host
			request.Header.Set("X-Forwarded-For", from.forwardedFor)
			response, err := http.DefaultClient.Do(request)
			require.NoError(t, err)
			require.NoError(t, response.Body.Close())
			assert.Equal(t, want, response.StatusCode, "%s from %v", path, from)
		}
	}
	_, err := dialPlay(t, live, "https://example.com")
	require.ErrorContains(t, err, "403")
}

func TestATabThatClosesOrTalksNonsenseLeavesTheGame(t *testing.T) {
	t.Parallel()
	live := startLive(t, "-players", "1")
	for _, last := range []string{"", "nonsense", `{"x":1000}`, `{"x":1` + strings.Repeat(" ", 1000) + "}"} {
		socket, err := dialPlay(t, live, live.url)
		require.NoError(t, err)
		live.awaitHeroes(t, 2)
		if last == "" {
			require.NoError(t, socket.CloseNow())
		} else {
			require.NoError(t, socket.Write(t.Context(), websocket.MessageText, []byte(last)))
			go func() {
				for err := error(nil); err == nil; {
					_, _, err = socket.Read(t.Context())
				}
			}()
		}
		live.awaitHeroes(t, 1)
	}
}

func dialPlay(t *testing.T, live *liveGame, origin string) (*websocket.Conn, error) {
	options := &websocket.DialOptions{HTTPHeader: http.Header{"Origin": {origin}}}
	socket, _, err := websocket.Dial(t.Context(), live.url+"/play", options) //nolint:bodyclose // Dial closes it
	return socket, err
}
