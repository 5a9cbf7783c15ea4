// Package scale holds benchmarks of unusual worlds, each at two sizes. The time for one unit of work, ns/unit, should
// not grow with the size.
package scale
