package main

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

const unmeasured = "–"

// number keeps three digits, and gives a dash for what was not measured.
func number(value float64) string {
	if value == 0 || math.IsNaN(value) || math.IsInf(value, 0) {
		return unmeasured
	}
	return strconv.FormatFloat(value, 'f', max(0, 2-int(math.Floor(math.Log10(value)))), 64)
}

func row(cells ...string) string { return "| " + strings.Join(cells, " | ") + " |\n" }

func rule(columns int) string { return "|---|" + strings.Repeat("--:|", columns-1) + "\n" }

// columns is a table with a column for each workload.
type columns struct {
	strings.Builder
	all []comparison
}

// add leaves out a row in which nothing was measured.
func (t *columns) add(title string, cell func(comparison) string) {
	var cells []string
	for _, c := range t.all {
		cells = append(cells, cell(c))
	}
	if slices.ContainsFunc(cells, func(cell string) bool { return cell != unmeasured }) {
		t.WriteString(row(append([]string{title}, cells...)...))
	}
}

// figure takes the value of the median round.
func (t *columns) figure(title string, value func(round) float64) {
	t.add(title, func(c comparison) string { return number(value(c.median)) })
}

// median takes the median of all rounds' values.
func (t *columns) median(title string, value func(round) float64) {
	t.add(title, func(c comparison) string {
		var values []float64
		for _, r := range c.rounds {
			values = append(values, value(r))
		}
		slices.Sort(values)
		return number(values[(len(values)-1)/2])
	})
}

func peersTable(all []comparison) string {
	t, peers := &columns{all: all}, contenders[1:]
	t.add("", func(c comparison) string { return c.name })
	t.WriteString(rule(1 + len(all)))
	t.add("pairs", func(c comparison) string { return strconv.Itoa(c.median[ours].Pairs) })
	for _, c := range contenders {
		t.figure(c.title+", ms per tick", func(r round) float64 { return r[c.name].Millis })
	}
	for _, peer := range peers {
		t.figure("**times as fast as "+peer.title+"**", func(r round) float64 { return r[peer.name].Millis / r[ours].Millis })
	}
	for _, c := range contenders {
		t.figure(c.title+", bytes per player per tick", func(r round) float64 { return r[c.name].Bytes })
	}
	for _, peer := range peers {
		t.figure("**share of the bytes of "+peer.title+"**", func(r round) float64 { return r[ours].Bytes / r[peer.name].Bytes })
	}
	t.median("lossy links: times as fast as hand-tuned Go", func(r round) float64 { return r[tuned].Millis / r[lossy].Millis })
	t.figure("lossy links: share of its bytes", func(r round) float64 { return r[lossy].Bytes / r[tuned].Bytes })
	t.median("two threads: times as fast as one", func(r round) float64 { return r[ours].Millis / r[threads].Millis })
	t.median("without assembly: times the tick", func(r round) float64 { return r[pureGo].Millis / r[ours].Millis })
	t.figure("WebAssembly on Node: times the tick", func(r round) float64 { return r[wasm].Millis / r[ours].Millis })
	t.median("slowest tick: times the mean", func(r round) float64 { return r[ours].Worst / r[ours].Millis })
	t.add("frames that put updates off", func(c comparison) string { return fmt.Sprintf("%.0f", c.median[ours].Full) })
	t.add("allocations per tick", func(c comparison) string { return fmt.Sprint(c.median[ours].Allocs) })
	t.figure("heap in MB, with the game's world", func(r round) float64 { return r[ours].Heap })
	return t.String()
}

// layoutsTable takes results named Layouts/workload/layout, in which each workload has the standard layout first.
func layoutsTable(results []figures) string {
	header, standard := []string{"layout"}, figures{}
	var names []string
	cells := map[string][]string{}
	for _, result := range results {
		workload, layout, _ := strings.Cut(strings.TrimPrefix(result.Name, "Layouts/"), "/")
		if layout == "standard" {
			header, standard = append(header, workload+": times the tick", "bytes"), result
		}
		if cells[layout] == nil {
			names, cells[layout] = append(names, layout), []string{layout}
		}
		cells[layout] = append(cells[layout], number(result.Millis/standard.Millis), number(result.Bytes))
	}
	table := row(header...) + rule(len(header))
	for _, name := range names {
		table += row(cells[name]...)
	}
	return table
}

// scaleTable takes results that come in twos, named benchmark/size.
func scaleTable(results []figures) string {
	table := row("benchmark", "small", "ms per tick", "ns per unit", "large", "ms per tick", "ns per unit") + rule(7)
	for pair := range slices.Chunk(results, 2) {
		name, _, _ := strings.Cut(pair[0].Name, "/")
		cells := []string{name}
		for _, result := range pair {
			cells = append(cells, strings.TrimPrefix(result.Name, name+"/"), number(result.Millis), number(result.PerUnit))
		}
		table += row(cells...)
	}
	return table
}
