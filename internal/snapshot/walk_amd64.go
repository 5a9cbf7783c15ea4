//go:build !purego

package snapshot

import (
	"golang.org/x/sys/cpu"

	"github.com/sightline/sightline/internal/schema"
)

func (w *walk) run(rows uint64) (count uint32, left uint64) {
	if cpu.X86.HasAVX2 {
		a := w.axes
		return walkAVX2(w, rows, &a.Offsets, a.Step(), a.Farthest, a.Narrow, a.HasHeight)
	}
	return w.runGo(rows)
}

//go:noescape
func walkAVX2(w *walk, rows uint64, offsets *[3]uintptr, step schema.Step, farthest float64, narrow, hasHeight bool) (count uint32, left uint64)
