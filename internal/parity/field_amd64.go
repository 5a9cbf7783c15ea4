//go:build !purego

package parity

import "golang.org/x/sys/cpu"

// addScaledBlocks is addScaledGo for as many whole registers as there are. It counts their bytes.
func addScaledBlocks(sum, from []byte, table *products) (done int) {
	const register = 16
	if !cpu.X86.HasAVX2 || len(from) < register {
		return 0
	}
	done = len(from) &^ (register - 1)
	addScaledAVX2(&sum[0], from[:done], table)
	return done
}

//go:noescape
func addScaledAVX2(sum *byte, from []byte, table *products)
