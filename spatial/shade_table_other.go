//go:build !amd64 || purego

package spatial

// Without vector instructions a table is slower than the fan, so ClearEach calls Clear.
const hasWallKernel = false

func scoreLines([]tableLine, *wallPack, int, float32, float32) {}
