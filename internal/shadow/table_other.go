//go:build !amd64 || purego

package shadow

// Without vector instructions a table is slower than the fan, so ClearEach calls Clear.
const hasWallKernel = false

func placeLines(*lineBatch, []Point) bool { return false }

func scoreLines(*lineBatch, int, []wallPack) {}

func packsInCorridor([]wallPack, *corridor, *[maxTableWalls / 8]byte) {}
