package inspect

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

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

func TestThePageInABrowser(t *testing.T) {
	y := newYard(t)
	y.place(5, -6) // the spy is now in the middle of the world
	y.AddSystem(func(sim *sightline.Sim) { sightline.Get[health](sim, y.rival).Points++ })
	y.run(t, 2*time.Millisecond)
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

	require.NoError(t, chromedp.Do(ctx, chromedp.Click(chromedp.CSS("#world canvas"))))
	awaitText(ctx, t, "#details", markupName+" does not receive it")
	awaitText(ctx, t, "#details", "wall")

	require.NoError(t, chromedp.Do(ctx, chromedp.SetValue(chromedp.CSS("#player"), "2")))
	awaitText(ctx, t, "#details", markupName+" receives it")

	require.NoError(t, chromedp.Do(ctx, chromedp.Click(chromedp.CSS("#world .unplaced button"))))
	awaitText(ctx, t, "#details", "Received by nobody")

	require.NoError(t, chromedp.Do(ctx, chromedp.SetValue(chromedp.CSS("#find"), fmt.Sprint(y.rival.ID()))))
	awaitText(ctx, t, "#details", "{Text:"+markupName+"}")
	awaitText(ctx, t, "#time ul", "commit")
	awaitText(ctx, t, "#bytes ul", "health")
	assert.Zero(t, evaluate[int](ctx, t, "document.images.length"), "a name became markup")

	read := fmt.Sprintf(`fetch(%q).then(response => response.ok, () => false)`, site.URL+"/debug/inspect?frame")
	assert.True(t, evaluate[bool](ctx, t, read))
	require.NoError(t, chromedp.Do(ctx, chromedp.Navigate(otherSite.URL)))
	assert.False(t, evaluate[bool](ctx, t, read), "another origin read the world")
}
