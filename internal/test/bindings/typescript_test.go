package bindings

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline/internal/bindings/typescript"
	"github.com/sightline/sightline/internal/test/bindings/game"
	"github.com/sightline/sightline/internal/test/browsertest"
	"github.com/sightline/sightline/internal/test/loopback"
	"github.com/sightline/sightline/transport/quic"
)

// buildTypeScript returns a folder with the test's programs, and the bindings in client/.
func buildTypeScript(t *testing.T) string {
	folder := t.TempDir()
	client := filepath.Join(folder, "client")
	require.NoError(t, os.CopyFS(folder, os.DirFS("testdata/typescript")))
	if thorough() {
		run(t, ".", "go", "run", generator, "-ts", client, gameMain)
		return folder
	}
	// This shares the compiled packages with the other tests that use WebAssembly, which the command would not.
	files, err := typescript.Generate(describe(t, game.Schema()))
	require.NoError(t, err)
	require.NoError(t, files.Write(client))
	built := browsertest.BuildWasm(t, gameMain)
	require.NoError(t, os.Rename(filepath.Join(built, "main.wasm"), filepath.Join(client, "client.wasm")))
	require.NoError(t, os.Rename(filepath.Join(built, "wasm_exec.js"), filepath.Join(client, "sightline", "wasm_exec.js")))
	return folder
}

func TestTypeScript(t *testing.T) {
	needTool(t, "node")
	folder := buildTypeScript(t)

	t.Run("in Node", func(t *testing.T) {
		assert.Equal(t, "passed", run(t, folder, "node", "--experimental-websocket", "--no-warnings", "node.js", serve(t).socketURL))
	})
	t.Run("replays", func(t *testing.T) {
		assert.Equal(t, "passed", run(t, folder, "node", "replays.js", writeReplays(t)))
	})
	t.Run("scenarios", func(t *testing.T) {
		slow(t)
		playScenarios(t, command(t, folder, "node", "seats.js"))
	})
	t.Run("stale bindings", func(t *testing.T) {
		slow(t)
		files, err := typescript.Generate(describe(t, staleSchema()))
		require.NoError(t, err)
		stale := filepath.Join(t.TempDir(), "client")
		require.NoError(t, os.CopyFS(stale, os.DirFS(filepath.Join(folder, "client"))))
		require.NoError(t, files.Write(stale))
		const script = `import("./index.js").then((game) => game.connect({ send() {} })).catch((e) => console.log(e.kind, e.message))`
		assertRefusedAsStale(t, run(t, stale, "node", "-e", script))
	})
	t.Run("strict types", func(t *testing.T) {
		needTool(t, "tsc")
		run(t, folder, "tsc", "--strict", "--noEmit", "--allowJs", "--checkJs", "--target", "es2022", "--module", "nodenext", "checks.js")
	})
	t.Run("lint", func(t *testing.T) {
		needTool(t, "oxlint")
		run(t, folder, "oxlint", "--deny-warnings", "--ignore-pattern", "wasm_exec.js", "--ignore-pattern", "**/sightline/*.d.ts")
	})
	t.Run("in Chromium with no bundler", func(t *testing.T) {
		slow(t)
		checkInChromium(t, folder)
	})
	t.Run("in Chromium with Vite", func(t *testing.T) {
		slow(t)
		needTool(t, "vite")
		assert.NotRegexp(t, "(?i)warn|externalized", run(t, folder, "vite", "build"))
		checkInChromium(t, filepath.Join(folder, "dist"))
	})
}

func checkInChromium(t *testing.T, folder string) {
	tab, site, certificate := browsertest.Start(t), serve(t), loopback.Certificate(t)
	site.Handle("/", http.FileServer(http.Dir(folder)))
	listener, err := quic.ListenWebTransport(loopback.Address, certificate.TLS, site.Accept, quic.AllowOrigins(site.url))
	for _, server := range []string{site.socketURL, "https://" + loopback.Keep(t, listener, err)} {
		page := site.url + "/?server=" + server + "&hash=" + certificate.Hash
		require.NoError(t, chromedp.Do(tab, chromedp.Navigate(page)))
		result, err := chromedp.Run(tab, chromedp.TextContent(chromedp.CSS("output")))
		require.NoError(t, err)
		assert.Equal(t, "passed", result, server)
	}
}
