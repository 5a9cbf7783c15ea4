// Package workload is the simulation that Sightline and its peers are measured on. docs/benchmarks.md defines it.
// It uses the library as a game would: state in arche components, written by ordinary queries, with nothing marked.
package workload

// Workload sizes the simulation. Side and Sight are in metres.
type Workload struct {
	Name                          string
	Players, Entities, MoverEvery int
	Side, Sight                   int
}

// The standard workloads.
var (
	Arena  = Workload{"arena", 10, 500, 1, 256, 48}
	Royale = Workload{"royale", 100, 50_000, 20, 2048, 128}
	MMO    = Workload{"mmo", 1000, 100_000, 5, 2048, 64}
	Crowd  = Workload{"crowd", 1000, 2000, 1, 128, 64}
	Huge   = Workload{"huge", 10_000, 1_000_000, 5, 6476, 64}

	All = []Workload{Arena, Royale, MMO, Crowd, Huge}
)

const (
	// WarmTicks run before any is timed.
	WarmTicks = 64
	// TimedTicks is how many make a measurement.
	TimedTicks = 128
	// Unit is the step of every position, in metres. It is a power of two, so float64 holds them all exactly.
	Unit = 1.0 / 32
)

func mix(x uint32) uint32 {
	x = (x ^ x>>16) * 0x7feb352d
	x = (x ^ x>>15) * 0x846ca68b
	return x ^ x>>16
}

// Seed is the source of all of a run's random numbers.
type Seed uint32

// Below returns draw k of number i at tick t, which is less than limit.
func (s Seed) Below(limit, i, t, k int) int {
	return int(mix(mix(uint32(s)*0x9e3779b1+uint32(i*8+k))+uint32(t)) % uint32(limit))
}
