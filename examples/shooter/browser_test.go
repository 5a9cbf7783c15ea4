package main

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline/internal/test/browsertest"
	"github.com/sightline/sightline/spatial"
)

type tab struct {
	t   *testing.T
	ctx context.Context
}

func openTab(t *testing.T, url string) tab {
	b := tab{t, browsertest.Start(t)}
	var complaints sync.Map
	console := chromedp.Console(b.ctx)
	go func() {
		for message, err := range console {
			if err == nil {
				complaints.Store(fmt.Sprint(message), true)
			}
		}
	}()
	t.Cleanup(func() {
		for complaint := range complaints.Range {
			t.Error("on the page's console:", complaint)
		}
	})
	b.do(chromedp.EmulateViewport(800, 560), chromedp.Navigate(url))
	b.run(`Promise.all([import("./main.js"), import("./client/index.js")]).then(([page, types]) => {
		const own = () => page.client.get(page.client.pawn, types.Transform);
		Object.assign(window, { page, types, own, text: (id) => document.getElementById(id).textContent });
	})`)
	b.await(`window.page`)
	return b
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	require.NoError(b.t, chromedp.Do(b.ctx, steps...))
}

func (b tab) run(script string) {
	b.t.Helper()
	_, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool](script+"; true"))
	require.NoError(b.t, err)
}

func (b tab) await(condition string) {
	b.t.Helper()
	require.EventuallyWithT(b.t, func(c *assert.CollectT) {
		holds, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool]("Boolean("+condition+")"))
		require.NoError(c, err)
		assert.True(c, holds)
	}, patience, poll, condition)
}

func (b tab) key(kind input.DispatchKeyEventType, code string) {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: kind, Code: code})
	require.NoError(b.t, err)
}

func (b tab) mouse(kind input.DispatchMouseEventType, x, y float64) {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, input.DispatchMouseEvent, input.DispatchMouseEventParams{Type: kind, X: x, Y: y, Button: input.MouseButtonLeft, ClickCount: 1})
	require.NoError(b.t, err)
}

func (b tab) touch(kind input.DispatchTouchEventType, points ...*input.TouchPoint) {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, input.DispatchTouchEvent, input.DispatchTouchEventParams{Type: kind, TouchPoints: append([]*input.TouchPoint{}, points...)})
	require.NoError(b.t, err)
}

func TestABrowserPlaysOnAPoorLink(t *testing.T) {
	needBindings(t)
	address := serve(t, options{latency: 150 * time.Millisecond, loss: 0.05})
	ada := openTab(t, "http://"+address)

	t.Log("from the login through the lobby into a match, with a name that stays text")
	ada.do(chromedp.SetValue(chromedp.CSS("#name"), "<i>Ada</i>"), chromedp.Click(chromedp.CSS("#enter")), chromedp.Click(chromedp.CSS("#matches button")))
	ada.await(`text("lines").includes("<i>Ada</i> (you)") && own()`)
	ada.await(`page.client.stats.roundTrip >= 0.14 && page.client.stats.loss > 0.01`)

	t.Log("an enemy across the map is on the scoreboard, but not in the page's world")
	bob := newOpponent(t, address, "Bob")
	ada.await(`text("lines").includes("Bob") && page.client.entities(types.Soldier).length === 1`)
	bob.locked(func() { bob.path, bob.shooting = toRedsDoor, true })

	t.Log("the keys move the soldier, and a rocket is pending before it is confirmed")
	ada.run(`window.start = own()`)
	ada.key(input.DispatchKeyEventTypeKeyDown, "KeyW")
	ada.await(`own().Y < start.Y - 0.5`)
	ada.key(input.DispatchKeyEventTypeKeyUp, "KeyW")
	ada.run(`window.pending = new Set();
		page.client.onSpawned((e) => page.client.facts(e).pending && pending.add(e));
		page.client.onConfirmed((e) => (window.confirmed ||= pending.has(e) && page.client.get(e, types.Rocket)))`)
	ada.key(input.DispatchKeyEventTypeKeyDown, "Space")
	ada.await(`window.confirmed`)
	ada.key(input.DispatchKeyEventTypeKeyUp, "Space")

	t.Log("the enemy comes and kills the player, who is shown how")
	bob.await(t, func() bool { return len(bob.path) == 0 })
	bob.locked(func() { bob.path = []spatial.Point{{X: 3.5, Y: 3.5}, {X: 3.5, Y: 1.5}} })
	ada.await(`text("feed").includes("Bob shot <i>Ada</i>") && text("blue") === "1"`)
	ada.await(`text("banner") === "Kill-cam: how Bob got you"`)
	bob.locked(func() {
		bob.path, bob.shooting = slices.Repeat([]spatial.Point{{X: 6.5, Y: 1.5}, {X: 6.5, Y: 5.5}}, 100), false
	})

	t.Log("the player comes back, and shoots the enemy who runs past")
	ada.await(`own()`)
	ada.mouse(input.DispatchMouseEventTypeMouseMoved, 790, 90)
	ada.mouse(input.DispatchMouseEventTypeMousePressed, 790, 90)
	ada.await(`text("feed").includes("<i>Ada</i> shot Bob") && text("red") === "1"`)
	ada.mouse(input.DispatchMouseEventTypeMouseReleased, 790, 90)

	t.Log("on a phone a thumb moves the soldier")
	ada.do(chromedp.EmulateViewport(360, 640, chromedp.EmulateMobile, chromedp.EmulateTouch))
	ada.run(`window.start = own()`)
	ada.touch(input.DispatchTouchEventTypeTouchStart, &input.TouchPoint{X: 60, Y: 400})
	ada.touch(input.DispatchTouchEventTypeTouchMove, &input.TouchPoint{X: 140, Y: 400})
	ada.await(`own().X > start.X + 1`)
	ada.touch(input.DispatchTouchEventTypeTouchEnd)

	t.Log("back in the lobby, the match goes on")
	ada.run(`document.getElementById("leave").click()`)
	ada.await(`document.body.dataset.screen === "lobby" && text("matches").includes("1 of 8 people") && text("problem") === ""`)
}
