package main

import (
	"bytes"
	"compress/gzip"
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

//go:embed page/*.html page/*.css page/*.js
var page embed.FS

// buildClient does what go generate does in ./web, into a temporary folder, so that the game runs from a fresh checkout.
func buildClient(ctx context.Context) (folder string, err error) {
	const module = "github.com/sightline/sightline"
	folder, err = os.MkdirTemp("", "shooter-client")
	if err != nil {
		return "", err
	}
	build := exec.CommandContext(ctx, "go", "run", module+"/cmd/sightline-bindings", "-ts", folder, module+"/examples/shooter/web")
	if output, err := build.CombinedOutput(); err != nil {
		return folder, fmt.Errorf("building the client (run this in the checkout, or give -client): %w\n%s", err, output)
	}
	return folder, nil
}

// pageRoutes serves the page, and under /client/ the bindings and the WebAssembly in a folder.
func pageRoutes(client string) (*http.ServeMux, error) {
	static, err := fs.Sub(page, "page")
	if err != nil {
		return nil, err
	}
	wasm, err := gzipFile(filepath.Join(client, "client.wasm"))
	if err != nil {
		return nil, err
	}
	files := http.StripPrefix("/client", http.FileServer(http.Dir(client)))
	routes := http.NewServeMux()
	routes.Handle("/", http.FileServerFS(static))
	routes.Handle("/client/", files)
	routes.HandleFunc("/client/client.wasm", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Vary", "Accept-Encoding")
		if !strings.Contains(r.Header.Get("Accept-Encoding"), "gzip") {
			files.ServeHTTP(w, r)
			return
		}
		w.Header().Set("Content-Type", "application/wasm")
		w.Header().Set("Content-Encoding", "gzip")
		_, _ = w.Write(wasm) // it fails only if the browser has gone
	})
	return routes, nil
}

func gzipFile(path string) ([]byte, error) {
	plain, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var packed bytes.Buffer
	w, _ := gzip.NewWriterLevel(&packed, gzip.BestCompression) // it fails only for a level that does not exist
	_, err = w.Write(plain)
	err = errors.Join(err, w.Close())
	return packed.Bytes(), err
}
