package parity

// The arithmetic is that of GF(256), in which adding is exclusive or.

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

func multiply(a, b byte) byte {
	if a == 0 || b == 0 {
		return 0
	}
	return powers[logarithms[a]+logarithms[b]]
}

func inverse(a byte) byte { return powers[255-logarithms[a]] }

// AddScaled adds factor times row to sum, which is at least as long.
func AddScaled(sum, row []byte, factor byte) {
	for i, b := range row {
		sum[i] ^= multiply(factor, b)
	}
}

func scale(row []byte, factor byte) {
	for i, b := range row {
		row[i] = multiply(factor, b)
	}
}
