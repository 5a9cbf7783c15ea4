package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/sightline/sightline/internal/bindings/description"
	"github.com/sightline/sightline/internal/bindings/source"
	"github.com/sightline/sightline/internal/bindings/typescript"
)

// goTool returns the standard output of a go command.
func goTool(env []string, args ...string) ([]byte, error) {
	command := exec.Command("go", args...)
	command.Env, command.Stderr = append(os.Environ(), env...), os.Stderr
	output, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", strings.Join(append(env, command.Args...), " "), err)
	}
	return output, nil
}

// describe runs the game's main on this machine, whatever the library is being built for.
func describe(main string) (*description.Game, error) {
	output, err := goTool([]string{"GOOS=" + runtime.GOOS, "GOARCH=" + runtime.GOARCH, "CGO_ENABLED=0"}, "run", main)
	if err != nil {
		return nil, err
	}
	_, text, found := bytes.Cut(output, []byte("\n"+description.Marker))
	if !found {
		return nil, fmt.Errorf("the main of package %s did not call bindings.Export", main)
	}
	var game description.Game
	if err := json.NewDecoder(bytes.NewReader(text)).Decode(&game); err != nil {
		return nil, fmt.Errorf("reading the schema's description: %w", err)
	}
	return &game, game.CheckForms()
}

// release leaves out what only a debugger reads, and the paths of this machine.
var release = []string{"build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w"}

func buildTypeScript(game *description.Game, c config) error {
	files, err := typescript.Generate(game)
	if err != nil {
		return err
	}
	root, err := goTool(nil, "env", "GOROOT")
	if err != nil {
		return err
	}
	loader, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(root)), "lib", "wasm", "wasm_exec.js"))
	if err != nil {
		return err
	}
	files["sightline/wasm_exec.js"] = string(loader)
	if err := checkFolder(c.typeScript, files["package.json"]); err != nil {
		return err
	}
	_, err = goTool([]string{"GOOS=js", "GOARCH=wasm"}, append(release, "-o", filepath.Join(c.typeScript, "client.wasm"), c.main)...)
	if err != nil {
		return err
	}
	return files.Write(c.typeScript)
}

// checkFolder keeps a page's own package.json and index.js from being overwritten.
func checkFolder(folder, packageFile string) error {
	for name, start := range map[string]string{"package.json": packageFile, "index.js": source.Header, "index.d.ts": source.Header} {
		text, err := os.ReadFile(filepath.Join(folder, name))
		if err == nil && !bytes.HasPrefix(text, []byte(strings.TrimSpace(start))) {
			return fmt.Errorf("%s has a %s that was not generated: give the bindings a folder of their own", folder, name)
		}
	}
	return nil
}
