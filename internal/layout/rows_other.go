//go:build !amd64 || purego

package layout

import "unsafe"

func differingWordRows(_, _ []byte, _ int) (differ uint64, done bool) { return 0, false }

func (*Shadow) updateNarrow(unsafe.Pointer, int, int, []uint64) (done int) { return 0 }
