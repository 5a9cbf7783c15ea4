package main

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/examples/fogofwar/game"
	"github.com/sightline/sightline/internal/test/browsertest"
)

// A fragileGame can hang, and can be stopped before its test ends.
type fragileGame struct {
	liveGame
	hung atomic.Bool
	stop func()
}

// startFragile serves the page of a server that is hung at first, after so many ticks.
func startFragile(t *testing.T, address string, ticks int) *fragileGame {
	t.Helper()
	o := mustParse(t, "-players", "0", "-entities", "0", "-http", address)
	server, err := newServer(o)
	require.NoError(t, err)
	for range ticks {
		require.NoError(t, server.Tick())
	}
	g, ended := &fragileGame{liveGame: liveGame{server: server}}, make(chan struct{})
	g.hung.Store(true)
	run := func(ctx context.Context) error {
		return ecs.RunAtRate(ctx, game.TickRate, func() error {
			if g.hung.Load() {
				return nil
			}
			return server.Tick()
		})
	}
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		defer close(ended)
		assert.NoError(t, host(ctx, o, server, run, g, io.Discard))
	}()
	g.stop = func() {
		cancel()
		<-ended
	}
	t.Cleanup(g.stop)
	g.url = g.await(t, `Play at (\S+)`)
	return g
}

// screenshot keeps a picture for a person to look at, if SIGHTLINE_SCREENSHOTS names a folder.
func (b *browserTab) screenshot(name string) {
	b.t.Helper()
	if folder := os.Getenv("SIGHTLINE_SCREENSHOTS"); folder != "" {
		picture, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
		require.NoError(b.t, err)
		require.NoError(b.t, os.WriteFile(filepath.Join(folder, name+".png"), picture, 0o600))
	}
}

func TestThePageSaysWhatIsGoingOn(t *testing.T) {
	t.Parallel()
	browser := browsertest.Start(t)
	live := startFragile(t, anyLoopbackPort, 0)
	live.hung.Store(false)
	tab := openTab(browser, t, live.url, chromedp.EmulateViewport(800, 500))
	tab.awaitText("#name", "Blue player 1")
	tab.awaitText("#tip", "Raise the latency, and plant a bomb")
	use := func() { tab.key(input.DispatchKeyEventTypeKeyDown, "KeyE") }

	t.Log("a lit button does what it says, and another says why not")
	use()
	tab.awaitText("#toast", "no door, crate or truck in reach")
	live.put(1, game.Tile{Column: 20, Row: 1})
	for _, label := range []string{"Open", "Shut"} {
		tab.awaitText("#use:not(.idle)", label)
		use()
	}
	tab.awaitText("#use:not(.idle)", "Open")
	live.put(1, game.Tile{Column: 17, Row: 5})
	require.Eventually(t, func() bool { return tab.wasSent(func(s sentSprite) bool { return s.Kind == "hero" && s.Y == 8.25 }) }, patience, poll)
	for _, label := range []string{"Open", "Take"} {
		tab.awaitText("#use:not(.idle)", label)
		use()
	}
	tab.awaitText("#use.idle", "Take")
	use()
	tab.awaitText("#toast", "The crate is empty")
	tab.screenshot("crate")

	t.Log("a reload keeps the hero")
	place := live.placeOf(1)
	tab.do(chromedp.Reload())
	tab.awaitText("#name", "Blue player 1")
	tab.awaitText("#use", "Take")
	live.awaitHeroes(t, 1)
	assert.Equal(t, place, live.placeOf(1))

	t.Log("a hung server is reported until it goes on")
	live.hung.Store(true)
	tab.awaitText("#trouble", "not answering")
	tab.screenshot("hung")
	live.hung.Store(false)
	tab.awaitText("#trouble", "^$")
	tab.awaitText("#name", "Blue player 1")
	tab.locked(func() { assert.Empty(t, tab.faults) })

	t.Log("a stopped server is reported, and the page joins the next, whose match has just ended")
	live.stop()
	tab.awaitText("#trouble", "the server has stopped")
	views := tab.viewCount()
	live = startFragile(t, strings.TrimPrefix(live.url, "http://"), game.MatchTicks)
	for _, base := range sightline.All[game.Base](live.server) {
		base.Gems = 3
		break // the first is Blue's
	}
	live.hung.Store(false)
	tab.awaitText("#winner", "Blue wins, 3 to 0")
	tab.awaitText("#trouble", "^$")
	assert.Greater(t, tab.viewCount(), views)
	tab.screenshot("result")
}
