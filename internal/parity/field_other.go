//go:build !amd64 || purego

package parity

func addScaledBlocks(_, _ []byte, _ *products) (done int) { return 0 }
