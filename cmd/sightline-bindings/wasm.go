package main

import (
	"os"
	"path/filepath"
	"slices"
)

// buildWasm writes client.wasm, in the form that is quickest to download.
func buildWasm(c config) error {
	path := filepath.Join(c.typeScript, "client.wasm")
	args := slices.Concat(release, []string{"-tags=sightline_bindings", "-o", path})
	if c.small {
		args = append(args, "-gcflags=all=-l") // inlined calls take up long tables, which are there for stack traces
	}
	if _, err := goTool([]string{"GOOS=js", "GOARCH=wasm"}, append(args, c.main)...); err != nil {
		return err
	}
	module, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	module, err = joinSegments(module)
	if err != nil {
		return err
	}
	return os.WriteFile(path, module, 0o644)
}
