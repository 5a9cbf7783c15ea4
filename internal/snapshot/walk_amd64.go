//go:build !purego

package snapshot

import "golang.org/x/sys/cpu"

// walkOn does what moveCell would for the first slots, and counts them.
func walkOn(w *walk, moved []Slot) (done int) {
	if !cpu.X86.HasAVX2 {
		return 0
	}
	return walkOnAVX2(w, moved)
}

// walkOnAVX2 goes on while a cell changed in the last tick too, keeps its height, and has a stride from 1 to 254.
//
//go:noescape
func walkOnAVX2(w *walk, moved []Slot) (done int)
