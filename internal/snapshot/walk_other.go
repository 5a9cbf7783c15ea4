//go:build !amd64 || purego

package snapshot

func (w *walk) run(rows uint64) (count uint32, left uint64) { return w.runGo(rows) }
