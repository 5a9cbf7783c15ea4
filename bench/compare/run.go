package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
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
	Full    float64 `json:"-"`
	PerUnit float64 `json:"-"`
	Name    string  `json:"-"`
}

const (
	tunedProgram     = "tuned.exe"
	tickProgram      = "tick.exe"
	scaleProgram     = "scale.exe"
	pureGoProgram    = "purego.exe"
	wasmProgram      = "tick.wasm"
	colyseusPath     = "bench/peers/colyseus"
	repliconManifest = "--manifest-path=bench/peers/replicon/Cargo.toml"
)

// runner builds and runs the programs.
type runner struct {
	plan
	folder, seed, cpu, wasmScript string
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
	for _, step := range []struct {
		needed bool
		words  []string
	}{
		{true, []string{"go", "build", "-o", r.path(tunedProgram), "./bench/peers/tuned"}},
		{true, []string{"go", "test", "-c", "-o", r.path(tickProgram), "./bench"}},
		{r.wants(scale), []string{"go", "test", "-c", "-o", r.path(scaleProgram), "./bench/scale"}},
		{r.wants(pureGo), []string{"go", "test", "-c", "-o", r.path(pureGoProgram), "-tags", "purego", "./bench"}},
		{r.wants(colyseus), []string{"npm", "install", "--no-audit", "--prefix", colyseusPath}},
		{r.wants(replicon), []string{"cargo", "build", "--release", repliconManifest}},
	} {
		if !step.needed {
			continue
		}
		if _, err := r.output(step.words[0], step.words[1:]...); err != nil {
			return err
		}
	}
	if !r.wants(wasm) {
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

func (r *runner) peer(program string, args ...string) (f figures, err error) {
	out, err := r.output(program, args...)
	if err == nil {
		err = json.Unmarshal(out, &f)
	}
	return f, err
}

func (r *runner) benchmarks(program, pattern, ticks string, threads int) (results []figures, err error) {
	words := []string{r.path(program), "-test.run=^$", "-test.bench=" + pattern, "-test.benchtime=" + ticks, fmt.Sprint("-test.cpu=", threads)}
	if program == scaleProgram {
		words = append(words, "-test.skip=OneJoin") // it is no steady tick, and has its figures elsewhere
	}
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
		Pairs: int(by["pairs"]), Heap: by["heap-MB"], Allocs: by["allocs/op"], Full: by["full-frames"], PerUnit: by["ns/unit"],
	}
}

func (r *runner) tick(program, benchmark, workload string, threads int) (figures, error) {
	results, err := r.benchmarks(program, "^"+benchmark+"$/^"+workload+"$", "128x", threads)
	if err != nil {
		return figures{}, err
	}
	return results[0], nil
}
