package main

import (
	"os"
	"path/filepath"
	"slices"
)

const internal = "github.com/sightline/sightline/internal/"

// inlined are the packages whose loops run for every entity, and those that they call. The rest are built with no
// inlining, since inlined calls take up long tables that are there only for stack traces.
var inlined = []string{
	internal + "blend", internal + "client/draw", internal + "client/mirror", internal + "delta", internal + "dense",
	internal + "layout", internal + "wire", "github.com/mlange-42/arche/ecs", "encoding/binary", "internal/runtime/math", "math",
}

// buildWasm writes client.wasm, in the form that is quickest to download.
func buildWasm(c config) error {
	path := filepath.Join(c.typeScript, "client.wasm")
	args := slices.Concat(release, []string{"-tags=sightline_bindings", "-o", path, "-gcflags=all=-l"})
	for _, pattern := range inlined {
		args = append(args, "-gcflags="+pattern+"=")
	}
	if _, err := goTool([]string{"GOOS=js", "GOARCH=wasm"}, append(args, c.main)...); err != nil {
		return err
	}
	module, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	module, err = shrink(module)
	if err != nil {
		return err
	}
	return os.WriteFile(path, module, 0o644)
}
