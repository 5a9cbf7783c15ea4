package main

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// The names of what is measured. ours is Sightline on far links and one thread, and each of the next four differs from
// that in one way.
const (
	ours    = "Sightline"
	lossy   = "lossy"
	threads = "threads"
	pureGo  = "purego"
	wasm    = "wasm"

	tuned    = "tuned"
	colyseus = "colyseus"
	replicon = "replicon"

	layouts = "layouts"
	scale   = "scale"
)

// round has runs that were made back to back, by name.
type round map[string]figures

// comparison is one workload's round with the median ratio to the hand-tuned peer, and all its rounds.
type comparison struct {
	name   string
	median round
	rounds []round
}

// slowPeerTicks is how many ticks a library is timed for. Both visit every entity that changed, or every entity, for each
// player, so that all 128 would take up to half an hour, and huge is left out.
var slowPeerTicks = map[string]map[string]string{
	colyseus: {"arena": "128", "royale": "128", "mmo": "4", "crowd": "16"},
	replicon: {"arena": "128", "royale": "8", "mmo": "4", "crowd": "8"},
}

func (r *runner) measure(what, workload string) (figures, error) {
	ticks := slowPeerTicks[what][strings.TrimSuffix(workload, "3d")]
	switch what {
	case tuned:
		return r.peer(r.path(tunedProgram), workload, r.seed)
	case colyseus:
		return r.peer("node", filepath.Join(colyseusPath, "bench.mjs"), workload, r.seed, ticks)
	case replicon:
		return r.peer("cargo", "run", "--release", "--quiet", repliconManifest, "--", workload, r.seed, ticks)
	case lossy:
		return r.tick(tickProgram, "BenchmarkLossyTick", workload, 1)
	case threads:
		return r.tick(tickProgram, "BenchmarkFarTick", workload, 2)
	case pureGo:
		return r.tick(pureGoProgram, "BenchmarkFarTick", workload, 1)
	case wasm:
		return r.tick(wasmProgram, "BenchmarkFarTick", workload, 1)
	}
	return r.tick(tickProgram, "BenchmarkFarTick", workload, 1)
}

// measureInto runs those of the list that are wanted. Each must count the same pairs as the hand-tuned peer.
func (r *runner) measureInto(results round, workload string, list ...string) error {
	for _, what := range list {
		if what != tuned && what != ours && !r.wants(what) {
			continue
		}
		f, err := r.measure(what, workload)
		if err != nil {
			return err
		}
		results[what] = f
		if f.Pairs != results[tuned].Pairs {
			return fmt.Errorf("%s: %s counts %d pairs, and the hand-tuned peer %d", workload, what, f.Pairs, results[tuned].Pairs)
		}
	}
	return nil
}

func (r *runner) compare(workload string) (comparison, error) {
	c, count, isHuge := comparison{name: workload}, r.rounds, strings.HasPrefix(workload, "huge")
	if isHuge { // one round takes minutes
		count = 1
	}
	for range count {
		results := round{}
		if err := r.measureInto(results, workload, tuned, ours, lossy, threads, pureGo); err != nil {
			return c, err
		}
		c.rounds = append(c.rounds, results)
	}
	slices.SortFunc(c.rounds, func(a, b round) int {
		return cmp.Compare(a[tuned].Millis/a[ours].Millis, b[tuned].Millis/b[ours].Millis)
	})
	c.median = c.rounds[(count-1)/2]
	if isHuge {
		return c, nil
	}
	return c, r.measureInto(c.median, workload, wasm, colyseus, replicon)
}
