package main

import (
	"fmt"
	"log"
	"os"
	"runtime"
	"strings"
)

const pagePath = "docs/benchmarks.md"

func (r *runner) report3D() error {
	all, err := r.reportForm("peers", true)
	if err != nil || !r.write || len(all) == 0 {
		return err
	}
	return os.WriteFile(chartPath, chart(all), 0o644)
}

func (r *runner) reportFlat() error {
	_, err := r.reportForm("flat", false)
	return err
}

func (r *runner) reportForm(section string, is3D bool) (all []comparison, err error) {
	for _, name := range r.workloads {
		if strings.HasSuffix(name, "3d") != is3D {
			continue
		}
		log.Println("measuring", name)
		c, err := r.compare(name)
		if err != nil {
			return nil, err
		}
		all = append(all, c)
	}
	if len(all) == 0 {
		return nil, nil
	}
	conditions := fmt.Sprintf("Seed %s, rounds %d, on %s (%d cores, %s/%s), %s.\n\n",
		r.seed, r.rounds, r.cpu, runtime.NumCPU(), runtime.GOOS, runtime.GOARCH, runtime.Version())
	return all, r.publish(section, conditions+peersTable(all))
}

func (r *runner) reportLayouts() error {
	return r.reportBenchmarks(layouts, tickProgram, "^BenchmarkLayouts$", "128x", layoutsTable)
}

func (r *runner) reportScale() error {
	return r.reportBenchmarks(scale, scaleProgram, ".", "64x", scaleTable)
}

func (r *runner) reportBenchmarks(section, program, pattern, ticks string, table func([]figures) string) error {
	if !r.wants(section) {
		return nil
	}
	log.Println("measuring", section)
	results, err := r.benchmarks(program, pattern, ticks, 1)
	if err != nil {
		return err
	}
	return r.publish(section, table(results))
}

// publish prints a section. With -write, it also replaces what lies between that section's two comments in the page.
func (r *runner) publish(section, text string) error {
	fmt.Println(text)
	if !r.write {
		return nil
	}
	page, err := os.ReadFile(pagePath)
	if err != nil {
		return err
	}
	start, end := "<!-- "+section+" -->\n", "<!-- end of "+section+" -->"
	before, rest, _ := strings.Cut(string(page), start)
	_, after, found := strings.Cut(rest, end)
	if !found {
		return fmt.Errorf("%s lacks %q and then %q", pagePath, start, end)
	}
	return os.WriteFile(pagePath, []byte(before+start+text+end+after), 0o644)
}
