package stream

import "github.com/sightline/sightline/internal/gf256"

// Parity is a linear combination of symbols over GF(256). The coefficients come from a Cauchy matrix, so any n rows
// over the same parts restore any n of them.

// maxCovered is the most parts under one parity: the matrix has as many columns, and as many rows.
const maxCovered = 128

func coefficient(row byte, sequence uint64) byte {
	return gf256.Inverse(row | maxCovered ^ byte(sequence%maxCovered))
}

// products has a factor's product with each low half of a byte, and then with each high half.
type products [2][16]byte

var productsOf = func() (tables [256]products) {
	for factor := range tables {
		for half := range byte(16) {
			tables[factor][0][half], tables[factor][1][half] = gf256.Multiply(byte(factor), half), gf256.Multiply(byte(factor), half<<4)
		}
	}
	return tables
}()

// addScaled adds factor times from to a sum, which it first lengthens with zeros if it is shorter.
func addScaled(sum, from []byte, factor byte) []byte {
	if len(from) > len(sum) {
		sum = append(sum, make([]byte, len(from)-len(sum))...)
	}
	table := &productsOf[factor]
	done := addScaledBlocks(sum, from, table)
	addScaledGo(sum[done:], from[done:], table)
	return sum
}

func addScaledGo(sum, from []byte, table *products) {
	sum = sum[:len(from)]
	for i, b := range from {
		sum[i] ^= table[0][b&15] ^ table[1][b>>4]
	}
}

// scale multiplies in place, by adding factor-1 times each byte to itself.
func scale(bytes []byte, factor byte) { addScaled(bytes, bytes, factor^1) }
