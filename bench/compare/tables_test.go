package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestLayoutsAreTimedAgainstTheirOwnWorkloadsStandard(t *testing.T) {
	var results []figures
	for _, line := range []string{
		"BenchmarkLayouts/arena3d/standard 128 1000 ns/op 100 B/player/tick",
		"BenchmarkLayouts/arena3d/wide 128 1500 ns/op 110 B/player/tick",
		"BenchmarkLayouts/mmo3d/standard 128 8000 ns/op 200 B/player/tick",
		"BenchmarkLayouts/mmo3d/wide 128 4000 ns/op 220 B/player/tick",
	} {
		results = append(results, parseBenchmark(strings.Fields(line)))
	}
	assert.Equal(t, `| layout | arena3d: times the tick | bytes | mmo3d: times the tick | bytes |
|---|--:|--:|--:|--:|
| standard | 1.00 | 100 | 1.00 | 200 |
| wide | 1.50 | 110 | 0.500 | 220 |
`, layoutsTable(results))
}
