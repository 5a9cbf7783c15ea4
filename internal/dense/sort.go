package dense

import "slices"

// SortByHighHalf sorts keys by their upper 32 bits, in linear time. It returns them, and the slice that is then spare.
func SortByHighHalf(keys, spare []uint64) (sorted, nowSpare []uint64) {
	const digitBits, worthRadix = 11, 1024
	if len(keys) < worthRadix {
		slices.Sort(keys)
		return keys, spare
	}
	spare = slices.Grow(spare[:0], len(keys))[:len(keys)]
	for shift := 32; shift < 64; shift += digitBits {
		var starts [1 << digitBits]uint32
		for _, key := range keys {
			starts[key>>shift%(1<<digitBits)]++
		}
		var start uint32
		for digit, count := range &starts {
			starts[digit], start = start, start+count
		}
		for _, key := range keys {
			next := &starts[key>>shift%(1<<digitBits)]
			spare[*next] = key
			*next++
		}
		keys, spare = spare, keys
	}
	return keys, spare
}
