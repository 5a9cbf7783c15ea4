package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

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
		turns := 0
		return ecs.RunAtRate(ctx, game.TickRate, func() error {
			turns++
			// The break after a match is short, so it passes slowly until the page is back.
			if g.hung.Load() || ticks > 0 && len(server.Players()) == 0 && turns%10 != 0 {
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

// useUntil presses E whenever a button has a label, until another element has a text. On a busy machine the page may
// be between two connections, and a door may shut by itself before the test has seen it open.
func (b *browserTab) useUntil(button, label, selector, text string) {
	b.t.Helper()
	script := fmt.Sprintf(`{
		const has = (selector, text) => Boolean(document.querySelector(selector)?.textContent.includes(text));
		const done = has(%q, %q);
		if (!done && has(%q, %q)) document.body.dispatchEvent(new KeyboardEvent("keydown", {code: "KeyE", bubbles: true}));
		done;
	}`, selector, text, button, label)
	require.EventuallyWithT(b.t, func(c *assert.CollectT) {
		done, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool](script))
		require.NoError(c, err)
		assert.True(c, done)
	}, patience, poll, "%s never had %q", selector, text)
}

func TestThePageSaysWhatIsGoingOn(t *testing.T) {
	if os.Getenv("SIGHTLINE_SLOW") != "1" {
		t.Skip("this test waits for the page's real timeouts, and runs with SIGHTLINE_SLOW=1")
	}
	t.Parallel()
	browser := browsertest.Start(t)
	live := startFragile(t, anyLoopbackPort, 0)
	live.hung.Store(false)
	tab := openTab(browser, t, live.url, chromedp.EmulateViewport(800, 500))
	tab.awaitText("#name", "Blue player 1")
	tab.awaitText("#tip", "Raise the latency, and plant a bomb")

	t.Log("a lit button does what it says, and another says why not")
	const lit, idle = "#use:not(.idle)", "#use.idle"
	tab.useUntil(idle, "", "#toast", "no door, crate or truck in reach")
	live.put(1, game.Tile{Column: 20, Row: 1})
	tab.useUntil(lit, "Open", lit, "Shut")
	tab.useUntil(lit, "Shut", lit, "Open")
	live.put(1, game.Tile{Column: 17, Row: 5})
	require.Eventually(t, func() bool { return tab.wasSent(func(s sentSprite) bool { return s.Kind == "hero" && s.Y == 8.25 }) }, patience, poll)
	tab.useUntil(lit, "Open", "#use", "Take")
	tab.useUntil("#use", "Take", "#toast", "The crate is empty")
	tab.awaitText(idle, "Take")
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
