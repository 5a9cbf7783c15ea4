//go:build !purego

package spatial

import "golang.org/x/sys/cpu"

var hasWallKernel = cpu.X86.HasAVX2 && cpu.X86.HasFMA

// scoreLines gives each line the lowest score among the walls of its row. For a line d from the eye e, and a wall that
// reaches h to each side of its middle m, the score is
//
//	max(|d × (m-e)|, |2(m-e) × h - d × h|) - |d × h|
//
// The first term is below the last if the line parts the wall's ends, and the second if the wall parts the line's.
//
//go:noescape
func scoreLines(lines []tableLine, packs *wallPack, rowLength int, eyeX, eyeY float32)
