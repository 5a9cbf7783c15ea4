package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/sightline/sightline/internal/bindings/cheader"
	"github.com/sightline/sightline/internal/bindings/csharp"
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
	files["sightline/wasm_exec.js"] = source.Header + "\n\n" + string(loader)
	if err := buildWasm(c); err != nil {
		return err
	}
	return files.Write(c.typeScript)
}

func buildCSharp(game *description.Game, c config) error {
	files, err := csharp.Generate(game, c.namespace)
	if err != nil {
		return err
	}
	return buildLibrary(c.main, c.cSharp, files)
}

func buildC(game *description.Game, c config) error {
	files, err := cheader.Generate(game)
	if err != nil {
		return err
	}
	return buildLibrary(c.main, c.c, files)
}

var libraryNames = map[string]string{"windows": "gameclient.dll", "darwin": "libgameclient.dylib"}

// buildLibrary follows GOOS, GOARCH and CC, so that it can build for another machine.
func buildLibrary(main, folder string, files source.Files) error {
	system, err := goTool(nil, "env", "GOOS")
	if err != nil {
		return err
	}
	name := cmp.Or(libraryNames[strings.TrimSpace(string(system))], "libgameclient.so")
	_, err = goTool([]string{"CGO_ENABLED=1"}, append(release, "-buildmode=c-shared", "-tags=sightline_c", "-o", filepath.Join(folder, name), main)...)
	if err != nil {
		return err
	}
	return files.Write(folder)
}
