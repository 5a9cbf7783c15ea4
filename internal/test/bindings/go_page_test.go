package bindings

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	cdpage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/internal/test/browsertest"
	"github.com/sightline/sightline/internal/test/loopback"
	"github.com/sightline/sightline/transport"
	"github.com/sightline/sightline/transport/quic"
	"github.com/sightline/sightline/transport/ws"
)

// A page that is woken finds that ten minutes have passed.
const page = `<!doctype html><script src="wasm_exec.js"></script><script>
var serverURL = %q, certificateHash = %q, shown = "";
var slept = 0;
const now = performance.now.bind(performance);
performance.now = () => now() + slept;
document.addEventListener("resume", () => slept += 600000);
const go = new Go();
WebAssembly.instantiateStreaming(fetch("main.wasm"), go.importObject).then(built => go.run(built.instance));
</script>`

// visit is a server that the page's client plays on.
type visit struct {
	*sightline.Server
	t     *testing.T
	tab   context.Context
	conns loopback.Inbox
	heard []string
}

func (v *visit) accept(conn transport.Conn) {
	v.conns.Accept(conn)
	v.Accept(conn)
}

// await ticks until the page shows want and the server has heard so many things.
func (v *visit) await(want string, heard int) {
	v.t.Helper()
	for shown := ""; shown != want || len(v.heard) < heard; time.Sleep(time.Second / 30) {
		require.NotContains(v.t, shown, "ended", "want %q", want)
		require.NoError(v.t, v.Tick())
		now, err := chromedp.Run(v.tab, chromedp.Evaluate[string]("shown"))
		require.NoError(v.t, err, "the page shows %q, not %q", shown, want)
		shown = now
	}
}

func TestAGoClientInABrowserJoinsResumesSleepsAndIsKicked(t *testing.T) {
	browsertest.Find(t)
	files := http.FileServer(http.Dir(browsertest.BuildWasm(t, "./testdata/page")))
	tab := browsertest.Start(t)
	for _, name := range []string{"websocket", "webtransport"} {
		t.Run(name, func(t *testing.T) {
			v, site := newVisit(t, tab), http.NewServeMux()
			site.Handle("/", files)
			site.Handle("/play", ws.Handler(v.accept))
			site.HandleFunc("/play/stalled", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
			web := httptest.NewServer(site)
			defer web.Close()
			url, certificate := strings.Replace(web.URL, "http", "ws", 1)+"/play", loopback.Certificate(t)
			if name == "webtransport" {
				listener, err := quic.ListenWebTransport(loopback.Address, certificate.TLS, v.accept, quic.AllowOrigins(web.URL), quic.Timeout(time.Minute))
				url = "https://" + loopback.Keep(t, listener, err)
			}
			site.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintf(w, page, url, certificate.Hash) })
			require.NoError(t, chromedp.Do(tab, chromedp.Navigate(web.URL)))
			v.play()
		})
	}
}

func TestTheBrowserBuildLinksNoHTTPOrTLS(t *testing.T) {
	for main, tags := range map[string]string{"./testdata/page": "", gameMain: "sightline_bindings", shooterMain: "sightline_bindings"} {
		list := exec.Command("go", "list", "-deps", "-tags", tags, main)
		list.Env = append(os.Environ(), "GOOS=js", "GOARCH=wasm")
		output, err := list.Output()
		require.NoError(t, err)
		packages := strings.Fields(string(output))
		assert.Contains(t, packages, "syscall/js", main)
		assert.NotContains(t, packages, "net/http", main)
		assert.NotContains(t, packages, "crypto/tls", main)
	}
}

func newVisit(t *testing.T, tab context.Context) *visit {
	schema := sightline.NewSchema()
	sightline.RegisterCommand[string](schema)
	server, err := sightline.NewServer(sightline.NewWorld(), schema, sightline.Timeout(time.Minute),
		sightline.Authenticate(func(_ context.Context, name []byte) (string, error) { return string(name), nil }))
	require.NoError(t, err)
	v := &visit{Server: server, t: t, tab: tab, conns: loopback.NewInbox()}
	sightline.OnCommand(server, func(_ sightline.PlayerID, text string) { v.heard = append(v.heard, text) })
	server.OnJoin(func(_ sightline.PlayerID, identity string) { v.heard = append(v.heard, identity) })
	return v
}

func (v *visit) play() {
	place := func(x float64) sightline.Entity {
		return v.Spawn(func(e sightline.Entity) { sightline.Set(v, e, sightline.Position{X: x}) })
	}
	for range 1000 { // several frames of several packets
		place(1)
	}
	mover, passing, hidden := place(10), place(100), place(1e5)
	sightline.Set(v, hidden, sightline.ScopeListed)
	v.await("connection 1: 1002 entities, sum 1110", 2)

	sightline.Get[sightline.Position](v, mover).X = 20
	v.await("connection 1: 1002 entities, sum 1120", 2)

	v.conns.Next(v.t).Close(transport.Closed{Code: transport.TimedOut})
	v.Despawn(passing)
	v.await("connection 2: 1001 entities, sum 1020", 3)
	assert.Equal(v.t, []string{"ada", "hello 1", "hello 2"}, v.heard)

	v.Despawn(mover)
	v.sleep()
	v.await("connection 3: 1000 entities, sum 1000", 5)
	assert.Equal(v.t, []string{"ada", "hello 3"}, v.heard[3:])
	slept, err := chromedp.Run(v.tab, chromedp.Evaluate[int]("slept"))
	require.NoError(v.t, err)
	assert.Equal(v.t, 600_000, slept, "the page was never frozen")

	v.RemovePlayer(v.Players()[0], "good night")
	v.await(`ended: connection closed (kicked): "good night"`, 5)
}

// sleep freezes the page, as a browser does a hidden tab, while the server runs for ten minutes of ticks.
func (v *visit) sleep() {
	become := func(state cdpage.SetWebLifecycleStateState) {
		_, err := chromedp.Call(v.tab, cdpage.SetWebLifecycleState, cdpage.SetWebLifecycleStateParams{State: state})
		require.NoError(v.t, err)
	}
	become(cdpage.SetWebLifecycleStateStateFrozen)
	for range 600 * v.TickRate() {
		require.NoError(v.t, v.Tick())
	}
	require.Empty(v.t, v.Players())
	become(cdpage.SetWebLifecycleStateStateActive)
}
