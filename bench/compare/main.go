// Command compare measures Sightline on far links beside its peers, and prints the figures and ratios as Markdown. Run it
// from the root of the repository, with nothing else running:
//
//	go run ./bench/compare [-workloads arena3d,mmo3d] [-peers colyseus] [-also lossy] [-rounds 3] [-seed 1] [-write]
//
// Colyseus and WebAssembly need Node, and bevy_replicon needs Cargo.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"

	"github.com/sightline/sightline/bench/workload"
)

// choice is a flag that picks from a list of names.
type choice struct{ offered, picked []string }

func choose(name, usage string, offered []string) *choice {
	c := &choice{offered, offered}
	flag.Var(c, name, usage)
	return c
}

func (c *choice) String() string { return strings.Join(c.picked, ",") }

func (c *choice) Set(list string) error {
	c.picked = strings.FieldsFunc(list, func(r rune) bool { return r == ',' })
	for _, name := range c.picked {
		if !slices.Contains(c.offered, name) {
			return fmt.Errorf("%q is none of %s", name, strings.Join(c.offered, ", "))
		}
	}
	return nil
}

// plan is what one run of the command measures. wanted has the peers and the extras.
type plan struct {
	workloads, wanted []string
	rounds            int
	write             bool
}

func main() {
	log.SetFlags(0)
	var names []string
	for _, w := range workload.All {
		names = append(names, w.Name)
	}
	workloads := choose("workloads", "the workloads to run", names)
	peers := choose("peers", "the peers to run beside the hand-tuned one", []string{colyseus, replicon})
	extras := choose("also", "what else to measure", []string{lossy, threads, pureGo, wasm, layouts, scale})
	seed := flag.Uint("seed", 1, "the seed of the simulation")
	rounds := flag.Int("rounds", 5, "how often to run each beside the hand-tuned peer; the round with the median ratio is reported")
	write := flag.Bool("write", false, "put the tables that were measured, and the chart, in docs/")
	flag.Parse()
	if err := run(plan{workloads.picked, slices.Concat(peers.picked, extras.picked), *rounds, *write}, *seed); err != nil {
		log.Fatal("compare: ", err)
	}
}

func (p plan) wants(name string) bool { return slices.Contains(p.wanted, name) }

func run(p plan, seed uint) (err error) {
	if p.rounds < 1 {
		return errors.New("-rounds must be 1 or more")
	}
	r := &runner{plan: p, seed: fmt.Sprint(seed)}
	r.folder, err = os.MkdirTemp("", "sightline-compare")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(r.folder)) }()
	for _, step := range []func() error{r.build, r.report3D, r.reportFlat, r.reportLayouts, r.reportScale} {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}
