package main

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
)

const pagePath = "docs/benchmarks.md"

// number keeps three digits, and gives a dash for what was not measured.
func number(value float64) string {
	if value == 0 || math.IsNaN(value) || math.IsInf(value, 0) {
		return "–"
	}
	return strconv.FormatFloat(value, 'f', max(0, 2-int(math.Floor(math.Log10(value)))), 64)
}

func row(cells ...string) string { return "| " + strings.Join(cells, " | ") + " |\n" }

func rule(columns int) string { return "|---|" + strings.Repeat("--:|", columns-1) + "\n" }

func peersTable(all []comparison) string {
	var table strings.Builder
	add := func(title string, cell func(comparison) string) {
		cells := []string{title}
		for _, c := range all {
			cells = append(cells, cell(c))
		}
		table.WriteString(row(cells...))
	}
	figure := func(title string, value func(comparison) float64) {
		add(title, func(c comparison) string { return number(value(c)) })
	}
	median := func(title string, value func(comparison) float64) {
		figure(title, func(c comparison) float64 {
			var values []float64
			for _, round := range c.rounds {
				values = append(values, value(round))
			}
			slices.Sort(values)
			return values[len(values)/2]
		})
	}
	add("", func(c comparison) string { return c.name })
	table.WriteString(rule(1 + len(all)))
	add("pairs", func(c comparison) string { return strconv.Itoa(c.ours.Pairs) })
	figure("Sightline, ms per tick", func(c comparison) float64 { return c.ours.Millis })
	figure("grid, ms per tick", func(c comparison) float64 { return c.grid.Millis })
	figure("Colyseus, ms per tick", func(c comparison) float64 { return c.colyseus.Millis })
	figure("**times as fast as the grid**", func(c comparison) float64 { return c.grid.Millis / c.ours.Millis })
	figure("**times as fast as Colyseus**", func(c comparison) float64 { return c.colyseus.Millis / c.ours.Millis })
	figure("Sightline, bytes per player per tick", func(c comparison) float64 { return c.ours.Bytes })
	figure("grid, bytes", func(c comparison) float64 { return c.grid.Bytes })
	figure("Colyseus, bytes", func(c comparison) float64 { return c.colyseus.Bytes })
	figure("**share of the grid's bytes**", func(c comparison) float64 { return c.ours.Bytes / c.grid.Bytes })
	figure("**share of Colyseus's bytes**", func(c comparison) float64 { return c.ours.Bytes / c.colyseus.Bytes })
	median("lossy links: times the tick", func(c comparison) float64 { return c.lossy.Millis / c.ours.Millis })
	figure("lossy links: times the bytes", func(c comparison) float64 { return c.lossy.Bytes / c.ours.Bytes })
	median("two threads: times as fast", func(c comparison) float64 { return c.ours.Millis / c.twoThreads.Millis })
	median("without assembly: times the tick", func(c comparison) float64 { return c.pureGo.Millis / c.ours.Millis })
	figure("WebAssembly on Node: times the tick", func(c comparison) float64 { return c.wasm.Millis / c.ours.Millis })
	median("slowest tick: times the mean", func(c comparison) float64 { return c.ours.Worst / c.ours.Millis })
	add("allocations per tick", func(c comparison) string { return fmt.Sprint(c.ours.Allocs) })
	figure("heap in MB, with the game's world", func(c comparison) float64 { return c.ours.Heap })
	return table.String()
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

// replaceSection rewrites what lies between two comments in the page.
func replaceSection(name, text string) error {
	page, err := os.ReadFile(pagePath)
	if err != nil {
		return err
	}
	start, end := "<!-- "+name+" -->\n", "<!-- end of "+name+" -->"
	before, rest, _ := strings.Cut(string(page), start)
	_, after, found := strings.Cut(rest, end)
	if !found {
		return fmt.Errorf("%s lacks %q and then %q", pagePath, start, end)
	}
	return os.WriteFile(pagePath, []byte(before+start+text+end+after), 0o644)
}
