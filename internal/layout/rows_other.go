//go:build !amd64 || purego

package layout

func differingWordRows(_, _ []byte, _ int) (differ uint64, done bool) { return 0, false }
