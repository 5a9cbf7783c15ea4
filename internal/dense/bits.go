package dense

import (
	"iter"
	"math/bits"
)

// Bits is a set that is read in ascending order, whatever order it was filled in.
type Bits []uint64

// Add puts key in the set.
func (b *Bits) Add(key uint32) { *Reach((*[]uint64)(b), key/64) |= 1 << (key % 64) }

// Remove takes key out of the set.
func (b Bits) Remove(key uint32) {
	if int(key/64) < len(b) {
		b[key/64] &^= 1 << (key % 64)
	}
}

// Has reports whether key is in the set.
func (b Bits) Has(key uint32) bool { return At(b, key/64)>>(key%64)&1 != 0 }

// All visits the keys in ascending order. The key being visited may be removed.
func (b Bits) All() iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		for i, word := range b {
			for ; word != 0; word &= word - 1 {
				if !yield(uint32(i*64 + bits.TrailingZeros64(word))) {
					return
				}
			}
		}
	}
}

// AppendTo appends the keys in ascending order. It is quicker than All where most words have two keys or fewer.
func (b Bits) AppendTo(keys []uint32) []uint32 {
	const unconditional = 2
	count := uint32(len(keys))
	keys = Spare(keys, b.Len()+unconditional)
	room := Uncheck(keys)
	for i, word := range b {
		first, end := uint32(64*i), count+uint32(bits.OnesCount64(word))
		*room.At(count) = first + uint32(bits.TrailingZeros64(word))
		word &= word - 1
		*room.At(count + 1) = first + uint32(bits.TrailingZeros64(word))
		for count += unconditional; count < end; count++ {
			word &= word - 1
			*room.At(count) = first + uint32(bits.TrailingZeros64(word))
		}
		count = end
	}
	return keys[:count]
}

// Len counts the keys.
func (b Bits) Len() (count int) {
	for _, word := range b {
		count += bits.OnesCount64(word)
	}
	return count
}

// Next returns the lowest key from one on.
func (b Bits) Next(from uint32) (key uint32, found bool) {
	skipped := uint64(1)<<(from%64) - 1
	for i := int(from / 64); i < len(b); i, skipped = i+1, 0 {
		if word := b[i] &^ skipped; word != 0 {
			return uint32(i*64 + bits.TrailingZeros64(word)), true
		}
	}
	return 0, false
}

// FirstAbsent returns the lowest key that is not in the set, given that all below from are.
func (b Bits) FirstAbsent(from uint32) uint32 {
	for i := int(from / 64); i < len(b); i++ {
		if free := ^b[i]; free != 0 {
			return uint32(i*64 + bits.TrailingZeros64(free))
		}
	}
	return uint32(len(b) * 64)
}

// Ones visits the positions of the set bits of a word, lowest first.
func Ones(word uint64) iter.Seq[int] {
	return func(yield func(int) bool) {
		for ; word != 0; word &= word - 1 {
			if !yield(bits.TrailingZeros64(word)) {
				return
			}
		}
	}
}
