package inspect

import (
	"context"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/internal/test/browsertest"
)

func evaluate[T any](ctx context.Context, t *testing.T, expression string) T {
	t.Helper()
	value, err := chromedp.Run(ctx, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
	require.NoError(t, err, expression)
	return value
}

func awaitText(ctx context.Context, t *testing.T, selector, want string) {
	t.Helper()
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		text, err := chromedp.Run(ctx, chromedp.TextContent(chromedp.CSS(selector)))
		require.NoError(c, err)
		assert.Contains(c, text, want)
	}, time.Minute, 20*time.Millisecond)
}

func awaitTrue(ctx context.Context, t *testing.T, condition string) {
	t.Helper()
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		holds, err := chromedp.Run(ctx, chromedp.Evaluate[bool](condition))
		require.NoError(c, err)
		assert.True(c, holds, condition)
	}, time.Minute, 20*time.Millisecond)
}

func swipe(ctx context.Context, t *testing.T, fingers func(step float64) []*input.TouchPoint) {
	t.Helper()
	touch := func(kind input.DispatchTouchEventType, points []*input.TouchPoint) {
		_, err := chromedp.Call(ctx, input.DispatchTouchEvent, input.DispatchTouchEventParams{Type: kind, TouchPoints: points})
		require.NoError(t, err)
	}
	touch("touchStart", fingers(0))
	for step := range 5 {
		touch("touchMove", fingers(float64(step+1)))
	}
	touch("touchEnd", []*input.TouchPoint{})
}

func set(ctx context.Context, t *testing.T, selector string, value any) {
	t.Helper()
	require.NoError(t, chromedp.Do(ctx, chromedp.SetValue(chromedp.CSS(selector), fmt.Sprint(value))))
}

// press waits for a button. It needs no layout, which moves as notices come and go.
func press(ctx context.Context, t *testing.T, selector string) {
	t.Helper()
	awaitTrue(ctx, t, fmt.Sprintf("(button => (button?.click(), Boolean(button)))(document.querySelector(%q))", selector))
}

func TestThePageInABrowser(t *testing.T) {
	y := newYard(t)
	y.place(5, -6) // the spy is now in the middle of the world
	y.AddSystem(func(sim *sightline.Sim) {
		sightline.Get[health](sim, y.scout).Points++ // clients predict this, so it takes no bytes
		sightline.Get[health](sim, y.rival).Points = int(sim.Now() * sim.Now() % 1000)
		assert.NoError(t, sightline.Emit(sim, bang{1}, sightline.ToPlayers(1)))
	})
	file := record(t, y)
	pause := y.run(t, 10*time.Millisecond)
	mux := http.NewServeMux()
	handler := Handler(y.Server, PlayerNames(func(sightline.PlayerID) string { return markupName }))
	mux.HandleFunc("/debug/inspect", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Access-Control-Allow-Origin", "*")
		handler.ServeHTTP(w, r)
	})
	mux.HandleFunc("/{$}", func(http.ResponseWriter, *http.Request) {})
	site, otherSite := httptest.NewServer(mux), httptest.NewServer(mux)
	t.Cleanup(site.Close)
	t.Cleanup(otherSite.Close)
	ctx := browsertest.Start(t)

	require.NoError(t, chromedp.Do(ctx, chromedp.EmulateViewport(1366, 768), chromedp.Navigate(site.URL+"/debug/inspect")))
	awaitText(ctx, t, "#world small", "5 entities")
	awaitText(ctx, t, "#view small", "2 entities")

	for evaluate[string](ctx, t, `document.getElementById("find").value`) == "" { // a notice may move the map under the click
		require.NoError(t, chromedp.Do(ctx, chromedp.Click(chromedp.CSS("#world canvas"))))
	}
	awaitText(ctx, t, "#details", markupName+" does not receive it")
	awaitText(ctx, t, "#details", "wall")

	require.NoError(t, chromedp.Do(ctx, chromedp.SetValue(chromedp.CSS("#player"), "2")))
	awaitText(ctx, t, "#details", markupName+" receives it")

	press(ctx, t, "#world .unplaced button")
	awaitText(ctx, t, "#details", "Received by nobody")

	require.NoError(t, chromedp.Do(ctx, chromedp.SetValue(chromedp.CSS("#find"), fmt.Sprint(y.rival.ID()))))
	awaitText(ctx, t, "#details", "{Text:"+markupName+"}")
	awaitText(ctx, t, "#time ul", "commit")
	awaitText(ctx, t, "#bytes ul", "health")
	assert.Zero(t, evaluate[int](ctx, t, "document.images.length"), "a name became markup")

	for split, want := range map[string]string{"event": "bang", "player": markupName, "entity": fmt.Sprint("diary ", y.rival.ID())} {
		set(ctx, t, "#split", split)
		awaitText(ctx, t, "#bytes ul", want)
	}

	t.Log("the filter, the search, and the wall in a reason")
	set(ctx, t, "#filter", "ammo")
	awaitText(ctx, t, "#world small", "2 of 5 entities")
	set(ctx, t, "#find", "diar")
	awaitText(ctx, t, "#found", "1 found")
	set(ctx, t, "#player", 1)
	set(ctx, t, "#find", y.spy.ID())
	awaitText(ctx, t, "#details", "behind wall 1")
	assert.Equal(t, "5 entities", evaluate[string](ctx, t, `document.querySelector("#world small").textContent`))
	assert.True(t, evaluate[bool](ctx, t, `(canvas => new Uint32Array(canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.buffer))
		(document.querySelector("#world canvas")).filter(pixel => pixel === 0xff8a5cff).length > 200`), "the wall is not marked")

	t.Log("a frozen moment answers for what has since gone, and nothing is silently replaced")
	awaitTrue(ctx, t, `document.getElementById("status").textContent.startsWith("Live")`)
	press(ctx, t, "#pause")
	awaitText(ctx, t, "#status", "Frozen")
	y.change(func() { y.Despawn(y.spy); y.place(-5, 1) })
	set(ctx, t, "#player", 2)
	awaitText(ctx, t, "#details", markupName+" receives it")
	frozenAt := evaluate[string](ctx, t, `document.getElementById("status").textContent`)
	awaitTrue(ctx, t, fmt.Sprintf(`document.getElementById("back").click(), document.getElementById("status").textContent !== %q`, frozenAt))
	press(ctx, t, "#live")
	awaitText(ctx, t, "#details", "Another entity has its id")
	y.change(func() { y.RemovePlayer(2, "") })
	awaitText(ctx, t, "#notices", "Player 2 is not in the game")
	assert.Equal(t, "2", evaluate[string](ctx, t, `document.getElementById("player").value`))
	pause()
	awaitText(ctx, t, "#notices", "The server is not ticking")

	t.Log("a replay")
	assert.True(t, evaluate[bool](ctx, t, fmt.Sprintf(`{
		const dropped = new DataTransfer(), input = document.getElementById("file");
		dropped.items.add(new File([Uint8Array.from(atob(%q), letter => letter.charCodeAt(0))], "match"));
		input.files = dropped.files;
		input.dispatchEvent(new Event("change"));
	}`, base64.StdEncoding.EncodeToString(file))))
	awaitText(ctx, t, "#status", "Replay at tick 4")
	set(ctx, t, "#find", y.scout.ID())
	awaitText(ctx, t, "#details", "{Points:101}")
	press(ctx, t, "#forward")
	awaitText(ctx, t, "#details", "{Points:102}")
	awaitText(ctx, t, "#details", "{X:-5 Y:0")
	awaitText(ctx, t, "#view small", "2 entities")

	t.Run("on a phone, and for a cluster and rooms", func(t *testing.T) {
		if os.Getenv("SIGHTLINE_SLOW") != "1" {
			t.Skip("this waits for a stopped server and starts a cluster, and runs with SIGHTLINE_SLOW=1")
		}
		checkOnAPhone(ctx, t)
		checkAClusterAndRooms(ctx, t, mux, site.URL)
	})

	require.NoError(t, chromedp.Do(ctx, chromedp.Navigate(site.URL)))
	read := fmt.Sprintf(`fetch(%q).then(response => response.ok, () => false)`, site.URL+"/debug/inspect?frame")
	assert.True(t, evaluate[bool](ctx, t, read))
	require.NoError(t, chromedp.Do(ctx, chromedp.Navigate(otherSite.URL)))
	assert.False(t, evaluate[bool](ctx, t, read), "another origin read the world")
}

// checkOnAPhone needs a server that has stopped.
func checkOnAPhone(ctx context.Context, t *testing.T) {
	t.Log("on a phone, two fingers zoom a map, and one scrolls the page")
	require.NoError(t, chromedp.Do(ctx, chromedp.EmulateViewport(390, 700, chromedp.EmulateMobile, chromedp.EmulateTouch)))
	press(ctx, t, "#live")
	awaitText(ctx, t, "#status", "Stopped")
	awaitText(ctx, t, "#view small", "entities")
	press(ctx, t, "#world .zoom button:last-child")
	const painted = `(canvas => new Uint32Array(canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.buffer))
		(document.querySelector("#world canvas")).filter(Boolean).length`
	middle := evaluate[float64](ctx, t, `document.querySelector("#world canvas").getBoundingClientRect().top + 150`)
	before := evaluate[int](ctx, t, painted)
	swipe(ctx, t, func(step float64) []*input.TouchPoint {
		return []*input.TouchPoint{{X: 60 + 20*step, Y: middle, ID: new(2.0)}, {X: 330 - 20*step, Y: middle, ID: new(1.0)}}
	})
	awaitTrue(ctx, t, fmt.Sprint(painted, " < ", before/2))
	swipe(ctx, t, func(step float64) []*input.TouchPoint { return []*input.TouchPoint{{X: 100, Y: middle - 25*step}} })
	awaitTrue(ctx, t, "scrollY > 0 && document.documentElement.scrollWidth <= 390")
	require.NoError(t, chromedp.Do(ctx, chromedp.EmulateViewport(1366, 768)))
}

func checkAClusterAndRooms(ctx context.Context, t *testing.T, mux *http.ServeMux, url string) {
	mux.Handle("/cluster", Handler(newFlock(t).Gateways[0].Server))
	mux.Handle("/rooms", RoomsHandler(newHub(t)))
	require.NoError(t, chromedp.Do(ctx, chromedp.Navigate(url+"/cluster")))
	awaitText(ctx, t, "#world small", fmt.Sprint(flockSize, " entities"))
	awaitText(ctx, t, "#node-table", "worker 2")
	set(ctx, t, "#find", "diary")
	press(ctx, t, "#found button")
	awaitText(ctx, t, "#details", "{Text:rain}")
	require.NoError(t, chromedp.Do(ctx, chromedp.Navigate(url+"/rooms")))
	awaitText(ctx, t, "#room-table", markupName)
	awaitText(ctx, t, "#world small", "1 entities")
	press(ctx, t, `#room-table [data-value="lobby"]`)
	awaitText(ctx, t, "#world small", "2 entities")
	assert.Zero(t, evaluate[int](ctx, t, "document.images.length"), "a name became markup")
}
