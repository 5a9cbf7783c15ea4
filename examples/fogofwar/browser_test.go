package main

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/examples/fogofwar/game"
	"github.com/sightline/sightline/internal/test/browsertest"
)

type sentSprite struct {
	ID      uint64
	Kind    string
	X, Y    float64
	Owner   sightline.PlayerID
	Count   int
	Pending bool
}

// A browserTab keeps every sprite that came over its socket, as the browser itself reports them.
type browserTab struct {
	t   *testing.T
	ctx context.Context

	mu      sync.Mutex
	views   int
	sprites []sentSprite
	faults  []string
}

func openTab(ctx context.Context, t *testing.T, url string, screen chromedp.Action[chromedp.Void]) *browserTab {
	t.Helper()
	tab := &browserTab{t: t, ctx: ctx}
	frames, console := chromedp.Events(ctx, network.WebSocketFrameReceived), chromedp.Console(ctx)
	go func() {
		for frame, err := range frames {
			var view struct{ Sprites []sentSprite }
			if err == nil && json.Unmarshal(frame.Response.PayloadData, &view) == nil {
				tab.locked(func() { tab.views, tab.sprites = tab.views+1, append(tab.sprites, view.Sprites...) })
			}
		}
	}()
	go func() {
		for message, err := range console {
			if err == nil {
				tab.locked(func() { tab.faults = append(tab.faults, fmt.Sprint(message)) })
			}
		}
	}()
	tab.do(screen, chromedp.Navigate(url))
	return tab
}

func (b *browserTab) locked(f func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	f()
}

func (b *browserTab) wasSent(match func(sentSprite) bool) (found bool) {
	b.locked(func() { found = slices.ContainsFunc(b.sprites, match) })
	return found
}

func (b *browserTab) viewCount() (views int) {
	b.locked(func() { views = b.views })
	return views
}

func (b *browserTab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	require.NoError(b.t, chromedp.Do(b.ctx, steps...))
}

func (b *browserTab) key(kind input.DispatchKeyEventType, code string) {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: kind, Code: code})
	require.NoError(b.t, err)
}

func (b *browserTab) touch(kind input.DispatchTouchEventType, points ...*input.TouchPoint) {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, input.DispatchTouchEvent, input.DispatchTouchEventParams{Type: kind, TouchPoints: append([]*input.TouchPoint{}, points...)})
	require.NoError(b.t, err)
}

func (b *browserTab) awaitText(selector, pattern string) {
	b.t.Helper()
	require.EventuallyWithT(b.t, func(c *assert.CollectT) {
		text, err := chromedp.Run(b.ctx, chromedp.TextContent(chromedp.CSS(selector)))
		require.NoError(c, err)
		assert.Regexp(c, pattern, text)
	}, patience, poll)
}

func TestThePageInABrowser(t *testing.T) {
	t.Parallel()
	browser := browsertest.Start(t)
	live := startLive(t, "-players", "0", "-entities", "0")
	anotherTab := func() context.Context {
		ctx, cancel := chromedp.NewContext(browser)
		t.Cleanup(cancel)
		return ctx
	}
	blue := openTab(browser, t, live.url, chromedp.EmulateViewport(800, 500))
	blue.awaitText("#name", "Blue player 1")
	blue.awaitText("#share", `you get \d+ of 77 entities`)

	t.Log("the pawn moves")
	start := live.placeOf(1)
	blue.key(input.DispatchKeyEventTypeKeyDown, "KeyD")
	require.Eventually(t, func() bool { return live.placeOf(1).X > start.X+1 }, patience, poll)
	blue.key(input.DispatchKeyEventTypeKeyUp, "KeyD")
	require.Eventually(t, func() bool {
		return blue.wasSent(func(s sentSprite) bool { return s.Kind == "hero" && s.X > start.X+1 })
	}, patience, poll)

	t.Log("a bomb goes from pending to confirmed")
	blue.do(chromedp.SetValue(chromedp.CSS("#latency"), "300"))
	blue.awaitText("#latencyText", "300 ms")
	require.Eventually(t, func() bool { // on a busy machine an input can be late, and its bomb dropped
		blue.key(input.DispatchKeyEventTypeKeyDown, "Space")
		pending := map[uint64]bool{}
		return blue.wasSent(func(s sentSprite) bool {
			pending[s.ID] = pending[s.ID] || s.Pending
			return s.Kind == "bomb" && pending[s.ID] && !s.Pending
		})
	}, patience, poll)
	blue.awaitText("#confirmed", "^[1-9]")

	t.Log("its blast is drawn where it lay")
	require.Eventually(t, func() bool { // a blast is brief, and a busy machine may skip it
		blue.key(input.DispatchKeyEventTypeKeyDown, "Space")
		return blue.wasSent(func(s sentSprite) bool { return s.Kind == "bomb" && s.Count < -game.BlastTicks/2 })
	}, patience, poll)
	planter := live.placeOf(1)
	require.False(t, blue.wasSent(func(s sentSprite) bool {
		return s.Kind == "bomb" && s.Count <= 0 && (s.X < start.X || s.X > planter.X+1 || math.Abs(s.Y-planter.Y) > 1)
	}))

	t.Log("a second tab is a second player, who moves by touch")
	red := openTab(anotherTab(), t, live.url, chromedp.EmulateViewport(360, 640, chromedp.EmulateMobile, chromedp.EmulateTouch))
	red.awaitText("#name", "Red player 2")
	start = live.placeOf(2)
	red.touch(input.DispatchTouchEventTypeTouchStart, &input.TouchPoint{X: 200, Y: 300})
	red.touch(input.DispatchTouchEventTypeTouchMove, &input.TouchPoint{X: 120, Y: 300})
	require.Eventually(t, func() bool { return live.placeOf(2).X < start.X-1 }, patience, poll)
	red.touch(input.DispatchTouchEventTypeTouchEnd)
	require.Eventually(t, func() bool { return live.standsStill(2) }, patience, poll)

	t.Log("an enemy behind a wall is in the inspector, but in nothing that the view was sent")
	live.put(1, game.Tile{Column: 15, Row: 4})
	enemy := live.put(2, game.Tile{Column: 17, Row: 4}) // in the house, three metres away
	inspector := openTab(anotherTab(), t, live.url+"/inspect", chromedp.EmulateViewport(800, 500))
	inspector.awaitText("#player", "2")
	inspector.do(chromedp.SetValue(chromedp.CSS("#player"), "1"), chromedp.SetValue(chromedp.CSS("#find"), fmt.Sprint(enemy.ID())))
	inspector.awaitText("#details", "does not receive it.*wall")
	views := blue.viewCount()
	require.Eventually(t, func() bool { return blue.viewCount() > views+15 }, patience, poll)
	isEnemy := func(s sentSprite) bool { return s.Owner == 2 || s.Kind == "hero" && s.Owner != 1 }
	require.False(t, blue.wasSent(isEnemy))

	live.put(2, game.Tile{Column: 14, Row: 4})
	require.Eventually(t, func() bool { return blue.wasSent(isEnemy) }, patience, poll, "in the open, the same test finds the enemy")
	for _, tab := range []*browserTab{blue, red} {
		tab.locked(func() { assert.Empty(t, tab.faults) })
	}
}
