package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
)

// figures is one run of one workload. Its tags are those that the peers print.
type figures struct {
	Millis  float64 `json:"ms_per_tick"`
	Worst   float64 `json:"worst_ms"`
	Bytes   float64 `json:"bytes_per_player_tick"`
	Pairs   int     `json:"pairs"`
	Heap    float64 `json:"-"`
	Allocs  float64 `json:"-"`
	PerUnit float64 `json:"-"`
	Name    string  `json:"-"`
}

type comparison struct {
	name                                    string
	ours, lossy, twoThreads, grid, colyseus figures
	pureGo, wasm                            figures
	rounds                                  []comparison
}

const (
	gridProgram   = "grid.exe"
	tickProgram   = "tick.exe"
	scaleProgram  = "scale.exe"
	pureGoProgram = "purego.exe"
	wasmProgram   = "tick.wasm"
	colyseusPath  = "bench/peers/colyseus"
)

type runner struct {
	folder, seed, cpu string
	wasmScript        string // set if Node is to be used
}

func (r *runner) output(program string, args ...string) ([]byte, error) {
	return r.outputIn(os.Environ(), program, args...)
}

func (r *runner) outputIn(environment []string, program string, args ...string) ([]byte, error) {
	command := exec.Command(program, args...)
	command.Env, command.Stderr = append(environment, "SEED="+r.seed), os.Stderr
	out, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", command, err, out)
	}
	return out, nil
}

func (r *runner) path(program string) string { return filepath.Join(r.folder, program) }

func (r *runner) build() error {
	for _, args := range [][]string{
		{"build", "-o", r.path(gridProgram), "./bench/peers/grid"},
		{"test", "-c", "-o", r.path(tickProgram), "./bench"},
		{"test", "-c", "-o", r.path(scaleProgram), "./bench/scale"},
		{"test", "-c", "-o", r.path(pureGoProgram), "-tags", "purego", "./bench"},
	} {
		if _, err := r.output("go", args...); err != nil {
			return err
		}
	}
	if _, err := os.Stat(filepath.Join(colyseusPath, "node_modules")); err != nil {
		return nil
	}
	root, err := r.output("go", "env", "GOROOT")
	if err != nil {
		return err
	}
	r.wasmScript = filepath.Join(strings.TrimSpace(string(root)), "lib", "wasm", "wasm_exec_node.js")
	_, err = r.outputIn(append(os.Environ(), "GOOS=js", "GOARCH=wasm"), "go", "test", "-c", "-o", r.path(wasmProgram), "./bench")
	return err
}

func (r *runner) machine() string {
	return fmt.Sprintf("%s (%d cores, %s/%s), %s", r.cpu, runtime.NumCPU(), runtime.GOOS, runtime.GOARCH, runtime.Version())
}

func (r *runner) peer(into *figures, program string, args ...string) error {
	out, err := r.output(program, append(args, r.seed)...)
	if err != nil {
		return err
	}
	return json.Unmarshal(out, into)
}

func (r *runner) benchmarks(program, pattern, ticks string, threads int) (results []figures, err error) {
	words := []string{r.path(program), "-test.run=^$", "-test.bench=" + pattern, "-test.benchtime=" + ticks, fmt.Sprint("-test.cpu=", threads)}
	if program == wasmProgram {
		// A small workload is over before V8 has replaced its first, slow code, so it is told to optimize from the start.
		words = append([]string{"node", "--no-liftoff", r.wasmScript}, words...)
	}
	out, err := r.outputIn(nil, words[0], words[1:]...) // WebAssembly has little room for an environment
	for line := range strings.Lines(string(out)) {
		if cpu, found := strings.CutPrefix(line, "cpu: "); found {
			r.cpu = strings.TrimSpace(cpu)
		} else if strings.HasPrefix(line, "Benchmark") {
			results = append(results, parseBenchmark(strings.Fields(line)))
		}
	}
	if err == nil && len(results) == 0 {
		err = fmt.Errorf("no benchmark matches %s", pattern)
	}
	return results, err
}

// parseBenchmark takes a name, a count, and then values each followed by its unit.
func parseBenchmark(words []string) figures {
	by := map[string]float64{}
	for i := 2; i+1 < len(words); i += 2 {
		by[words[i+1]], _ = strconv.ParseFloat(words[i], 64)
	}
	return figures{
		Name: strings.TrimPrefix(words[0], "Benchmark"), Millis: by["ns/op"] / 1e6, Worst: by["worst-ms"], Bytes: by["B/player/tick"],
		Pairs: int(by["pairs"]), Heap: by["heap-MB"], Allocs: by["allocs/op"], PerUnit: by["ns/unit"],
	}
}

func (r *runner) tick(into *figures, program, benchmark, name string, threads int) error {
	results, err := r.benchmarks(program, "^"+benchmark+"$/^"+name+"$", "128x", threads)
	if err == nil {
		*into = results[0]
	}
	return err
}

// compare reports one whole round, so that its ratios are between runs made back to back.
func (r *runner) compare(name string, rounds int) (comparison, error) {
	if name == "huge" { // one round takes minutes
		rounds = 1
	}
	all := make([]comparison, rounds)
	for i := range all {
		c := &all[i]
		if err := r.peer(&c.grid, r.path(gridProgram), name); err != nil {
			return *c, err
		}
		if err := errors.Join(r.tick(&c.ours, tickProgram, "BenchmarkTick", name, 1), r.tick(&c.lossy, tickProgram, "BenchmarkLossyTick", name, 1),
			r.tick(&c.twoThreads, tickProgram, "BenchmarkTick", name, 2), r.tick(&c.pureGo, pureGoProgram, "BenchmarkTick", name, 1)); err != nil {
			return *c, err
		}
	}
	slices.SortFunc(all, func(a, b comparison) int {
		return cmp.Compare(a.grid.Millis/a.ours.Millis, b.grid.Millis/b.ours.Millis)
	})
	c := all[(rounds-1)/2]
	c.name, c.rounds = name, all
	// Colyseus would take hours over huge.
	if r.wasmScript != "" && name != "huge" {
		if err := errors.Join(r.tick(&c.wasm, wasmProgram, "BenchmarkTick", name, 1),
			r.peer(&c.colyseus, "node", filepath.Join(colyseusPath, "bench.mjs"), name)); err != nil {
			return c, err
		}
	}
	if c.ours.Pairs != c.grid.Pairs || c.colyseus.Pairs != 0 && c.colyseus.Pairs != c.grid.Pairs {
		return c, fmt.Errorf("%s: Sightline counts %d pairs, the grid %d and Colyseus %d", name, c.ours.Pairs, c.grid.Pairs, c.colyseus.Pairs)
	}
	return c, nil
}
