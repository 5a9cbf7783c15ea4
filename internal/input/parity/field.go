package parity

import "github.com/sightline/sightline/internal/gf256"

// AddScaled adds factor times row to sum, which is at least as long.
func AddScaled(sum, row []byte, factor byte) {
	for i, b := range row {
		sum[i] ^= gf256.Multiply(factor, b)
	}
}

func scale(row []byte, factor byte) {
	for i, b := range row {
		row[i] = gf256.Multiply(factor, b)
	}
}
