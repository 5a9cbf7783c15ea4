//go:build !purego

package shadow

import "golang.org/x/sys/cpu"

var hasWallKernel = cpu.X86.HasAVX2 && cpu.X86.HasFMA

// placeLines fills in each line, its target and its first score, four at a time.
// It reports whether all targets are within the batch's limit and heights.
//
//go:noescape
func placeLines(batch *lineBatch, targets []Point) (plain bool)

// scoreLines lowers the first lines' scores by some packs, and sets open. For a line d from the eye e, and a wall that
// reaches h to each side of its middle m, the score is
//
//	max(|d × (m-e)|, |2(m-e) × h - d × h|) - |d × h|
//
// The first term is below the last if the line parts the wall's ends, and the second if the wall parts the line's.
// So a line is clear if its score is above 0.
//
//go:noescape
func scoreLines(batch *lineBatch, lines int, packs []wallPack)

// packsInCorridor sets a bit for each wall that overlaps a corridor along both of the corridor's axes.
//
//go:noescape
func packsInCorridor(packs []wallPack, c *corridor, inside *[maxTableWalls / 8]byte)
