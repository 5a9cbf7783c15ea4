//go:build !amd64 || purego

package snapshot

func walkOn(w *walk, moved []Slot) (done int) {
	for _, slot := range moved {
		w.moveCell(slot)
	}
	return len(moved)
}
