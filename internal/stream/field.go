package stream

// Parity is a linear combination of symbols over GF(256). The coefficients come from a Cauchy matrix, so any n rows
// over the same parts restore any n of them.

// maxCovered is the most parts under one parity: the matrix has as many columns, and as many rows.
const maxCovered = 128

func coefficient(row byte, sequence uint64) byte {
	return inverse(row | maxCovered ^ byte(sequence%maxCovered))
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
