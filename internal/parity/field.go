// Package parity restores the lost rows of a numbered stream from weighted sums of recent rows: a sliding-window erasure
// code over GF(256). Frames and inputs both use it.
package parity

// MaxCovered is the most rows in one sum.
const MaxCovered = 128

// Weight is that of a row in a sum. The weights form a Cauchy matrix, so any n sums of the same rows restore any n of them.
func Weight(sum uint, row uint64) byte {
	return inverse(byte(MaxCovered+sum%MaxCovered) ^ byte(row%MaxCovered))
}

// powers are those of 2, twice over, and logarithms undoes them.
var powers, logarithms = func() (powers [2 * 255]byte, logarithms [256]int) {
	const polynomial = 0x11d
	for exponent, power := 0, 1; exponent < 255; exponent++ {
		powers[exponent], powers[exponent+255], logarithms[power] = byte(power), byte(power), exponent
		power <<= 1
		if power > 0xff {
			power ^= polynomial
		}
	}
	return powers, logarithms
}()

func multiply(a, b byte) byte {
	if a == 0 || b == 0 {
		return 0
	}
	return powers[logarithms[a]+logarithms[b]]
}

func inverse(a byte) byte { return powers[255-logarithms[a]] }

// products has a factor's product with each low half of a byte, and then with each high half.
type products [2][16]byte

var productsOf = func() (tables [256]products) {
	for factor := range tables {
		for half := range byte(16) {
			tables[factor][0][half], tables[factor][1][half] = multiply(byte(factor), half), multiply(byte(factor), half<<4)
		}
	}
	return tables
}()

// AddScaled adds factor times from to a sum, which it first lengthens with zeros if it is shorter.
func AddScaled(sum, from []byte, factor byte) []byte {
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
func scale(bytes []byte, factor byte) { AddScaled(bytes, bytes, factor^1) }
