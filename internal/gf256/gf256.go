// Package gf256 is the arithmetic of the field with 256 elements, on which parity rests. Adding is exclusive or.
package gf256

// powers of the generator 2 repeat, so that the sum of two logarithms needs no remainder.
var powers, logarithms = func() (powers [510]byte, logarithms [256]uint16) {
	const polynomial = 0x11d
	for i, power := 0, 1; i < 255; i++ {
		powers[i], powers[i+255], logarithms[power] = byte(power), byte(power), uint16(i)
		power <<= 1
		if power > 0xff {
			power ^= polynomial
		}
	}
	return powers, logarithms
}()

// Multiply returns the product of two elements.
func Multiply(a, b byte) byte {
	if a == 0 || b == 0 {
		return 0
	}
	return powers[logarithms[a]+logarithms[b]]
}

// Inverse returns what a, which is not 0, must be multiplied by to give 1.
func Inverse(a byte) byte { return powers[255-logarithms[a]] }
