// Command compare measures Sightline beside its peers, and prints the figures and ratios as Markdown. Run it from the
// root of the repository, with nothing else running:
//
//	go run ./bench/compare [-workloads arena,mmo] [-seed 1] [-rounds 5] [-write]
//
// Colyseus and WebAssembly are measured once `npm install` has been run in bench/peers/colyseus.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"strings"
)

func main() {
	log.SetFlags(0)
	names := flag.String("workloads", "arena,royale,mmo,crowd,huge", "the workloads to run")
	seed := flag.Uint("seed", 1, "the seed of the simulation")
	rounds := flag.Int("rounds", 5, "how often to run each beside the grid; the round with the median ratio is reported")
	write := flag.Bool("write", false, "also run bench/scale, and put the figures and the chart in docs/")
	flag.Parse()
	if err := run(strings.Split(*names, ","), *seed, *rounds, *write); err != nil {
		log.Fatal("compare: ", err)
	}
}

func run(names []string, seed uint, rounds int, write bool) (err error) {
	if rounds < 1 {
		return errors.New("-rounds must be 1 or more")
	}
	r := &runner{seed: fmt.Sprint(seed)}
	if r.folder, err = os.MkdirTemp("", "sightline-compare"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(r.folder)) }()
	if err := r.build(); err != nil {
		return err
	}
	var all []comparison
	for _, name := range names {
		log.Println("measuring", name)
		c, err := r.compare(name, rounds)
		if err != nil {
			return err
		}
		all = append(all, c)
	}
	figures := fmt.Sprintf("Seed %d, on %s.\n\n%s", seed, r.machine(), peersTable(all))
	if fmt.Print(figures); !write {
		return nil
	}
	log.Println("measuring bench/scale")
	scale, err := r.benchmarks(scaleProgram, ".", "64x", 1)
	if err != nil {
		return err
	}
	return errors.Join(replaceSection("peers", figures), replaceSection("scale", scaleTable(scale)), os.WriteFile(chartPath, chart(all), 0o644))
}
