// Package workload is the simulation that Sightline and its peers are measured on. docs/benchmarks.md defines it.
// It uses the library as a game would: state in arche components, written by ordinary queries, with nothing marked.
package workload

import "github.com/sightline/sightline"

// Workload sizes the simulation. Side and Sight are in metres.
type Workload struct {
	Name                          string
	Players, Entities, MoverEvery int
	Side, Sight                   int
	// Layout is how the 3d form keeps its state. It is nil in the flat form.
	Layout Layout
}

// The standard workloads, in the flat form and in the 3d form.
var (
	Arena  = Workload{"arena", 10, 500, 1, 256, 48, nil}
	Royale = Workload{"royale", 100, 50_000, 20, 2048, 128, nil}
	MMO    = Workload{"mmo", 1000, 100_000, 5, 2048, 64, nil}
	Crowd  = Workload{"crowd", 1000, 2000, 1, 128, 64, nil}
	Huge   = Workload{"huge", 10_000, 1_000_000, 5, 6476, 64, nil}

	Arena3D  = Arena.In3D()
	Royale3D = Royale.In3D()
	MMO3D    = MMO.In3D()
	Crowd3D  = Crowd.In3D()
	Huge3D   = Huge.In3D()

	All = []Workload{Arena, Royale, MMO, Crowd, Huge, Arena3D, Royale3D, MMO3D, Crowd3D, Huge3D}
)

// In3D returns the 3d form of a flat workload, with the standard components.
func (w Workload) In3D() Workload {
	w.Name, w.Layout = w.Name+"3d", standardLayout
	return w
}

// NewSchema registers the components of the workload's form. A caller may register more.
func (w Workload) NewSchema() *sightline.Schema {
	if w.Layout == nil {
		return NewSchema()
	}
	return w.Layout.newSchema()
}

const (
	// WarmTicks run before any is timed.
	WarmTicks = 64
	// TimedTicks is how many make a measurement.
	TimedTicks = 128
	// Unit is the step of every position of the flat form, in metres. It is a power of two, so float64 holds them all exactly.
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
