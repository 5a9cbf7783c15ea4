// Package bench holds the benchmarks of a whole tick. docs/benchmarks.md has the method and the figures.
package bench
