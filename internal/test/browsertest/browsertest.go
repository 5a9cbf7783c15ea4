// Package browsertest starts headless Chromium for a test, and builds Go programs for it to run.
package browsertest

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"
)

// patience is long enough that only a fault exhausts it, even on a busy machine.
const patience = 8 * time.Minute

// Find returns the browser's path. With none it skips the test, or fails it if SIGHTLINE_REQUIRE_BROWSER is 1.
func Find(t testing.TB) string {
	t.Helper()
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	const missing = "this test needs a browser, and neither chromium nor google-chrome is on the PATH"
	if os.Getenv("SIGHTLINE_REQUIRE_BROWSER") == "1" {
		t.Fatal(missing)
	}
	t.Skip(missing)
	return ""
}

// Start calls Find, and returns the chromedp context of a tab in a new browser, which ends with the test.
func Start(t testing.TB, options ...chromedp.ExecAllocatorOption) context.Context {
	t.Helper()
	options = append(append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(Find(t)), chromedp.WSURLReadTimeout(patience),
		chromedp.Flag("no-proxy-server", true),
		// No name but localhost resolves, so the browser reaches only the test's own servers.
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1"),
	), options...)
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	return ctx
}

// BuildWasm compiles a main package for the browser. It returns a folder that holds main.wasm and Go's wasm_exec.js.
func BuildWasm(t testing.TB, pkg string) (dir string) {
	t.Helper()
	dir = t.TempDir()
	// The standard library is compiled for this alone, which takes a fifth less time without inlining.
	build := exec.Command("go", "build", "-buildvcs=false", "-gcflags=all=-l", "-ldflags=-s -w", "-o", filepath.Join(dir, "main.wasm"), pkg)
	build.Env = append(os.Environ(), "GOOS=js", "GOARCH=wasm")
	output, err := build.CombinedOutput()
	require.NoError(t, err, "%s", output)

	root, err := exec.Command("go", "env", "GOROOT").Output()
	require.NoError(t, err)
	script, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(root)), "lib", "wasm", "wasm_exec.js"))
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "wasm_exec.js"), script, 0o600))
	return dir
}
