package delta

import (
	"math/bits"

	"github.com/sightline/sightline/internal/wire"
)

// This file has the code of one group's residuals, each in zigzag form:
//
//	0                                  all are zero
//	1, an Exp-Golomb code for each     all are below smallLimit
//	1, 0000, the index of a width, a bit for each that is not zero, and those in that width

const (
	smallLimit     = 15
	escapeZeros    = 4
	widthIndexBits = 4
	// escapeBits is the length of what starts the third form, with the index of its width.
	escapeBits = 1 + escapeZeros + widthIndexBits
)

var widths = [1 << widthIndexBits]uint8{5, 6, 7, 8, 9, 10, 12, 14, 16, 19, 22, 26, 32, 40, 52, 64}

// widthIndexes has, for each length in bits, the narrowest width that holds it.
var widthIndexes = func() (indexes [65]uint8) {
	for length := range indexes {
		for int(widths[indexes[length]]) < length {
			indexes[length]++
		}
	}
	return indexes
}()

// residuals are those of one group, in zigzag form. The unused lanes are zero.
type residuals [groupLanes]uint64

func (z *residuals) write(w *wire.Writer, count int) {
	all := z[0] | z[1] | z[2]
	if max(z[0], z[1], z[2]) < smallLimit {
		if !w.Flag(all != 0) {
			return
		}
		for _, residual := range z[:count] {
			zeros := uint(bits.Len64(residual+1)) - 1
			w.Put((residual+1-1<<zeros)<<(zeros+1)|1<<zeros, 2*zeros+1)
		}
		return
	}
	index := widthIndexes[bits.Len64(all)]
	a, b, c := isSome(z[0]), isSome(z[1]), isSome(z[2])
	w.Put(1|uint64(index)<<(1+escapeZeros)|(a|b<<1|c<<2)<<escapeBits, escapeBits+uint(count))
	width := uint64(widths[index%16])
	if groupLanes*width <= wire.MaxPut {
		w.Put(z[0]|z[1]<<(a*width%64)|z[2]<<((a+b)*width%64), uint((a+b+c)*width))
		return
	}
	for _, residual := range z {
		w.Bits(residual, uint(isSome(residual)*width))
	}
}

// isSome is 1 for a word that is not zero, without a branch.
func isSome(word uint64) uint64 { return (word | -word) >> 63 }

func (z *residuals) read(r *wire.Reader, count int) {
	*z = residuals{}
	head := r.Peek()
	switch {
	case head&1 == 0:
		r.Skip(1)
	case head>>1&(1<<escapeZeros-1) != 0:
		length := uint(1)
		for lane := range count {
			zeros := uint(bits.TrailingZeros64(head>>length | 1<<(escapeZeros-1)))
			z[lane] = head>>(length+zeros+1)&(1<<zeros-1) + 1<<zeros - 1
			length += 2*zeros + 1
		}
		r.Skip(length)
	default:
		width, present := uint(widths[head>>(1+escapeZeros)&(1<<widthIndexBits-1)]), head>>escapeBits
		r.Skip(escapeBits + uint(count))
		for lane := range count {
			z[lane] = r.Bits(width & -uint(present>>lane&1))
		}
	}
}

// A shortCode is the code of residuals that fit in shortBits each: its bits, above its length in codeLengthBits.
type shortCode uint32

const (
	shortBits      = 4
	codeLengthBits = 5
)

// shortCodes are by the count of lanes, and then by the residuals side by side.
var shortCodes = func() (tables [groupLanes + 1][]shortCode) {
	const mask = 1<<shortBits - 1
	var w wire.Writer
	for count := 1; count <= groupLanes; count++ {
		for packed := range uint64(1) << (shortBits * count) {
			z := residuals{packed & mask, packed >> shortBits & mask, packed >> (2 * shortBits)}
			z.write(&w, count)
			length := w.Len()
			tables[count] = append(tables[count], shortCode(w.TakeBack(0)<<codeLengthBits)|shortCode(length))
		}
	}
	return tables
}()

// residual is how far a word is from its prediction, the short way round.
func (g *group) residual(lane int, miss uint64) uint64 {
	return wire.Zigzag(int64((miss+g.half[lane])&g.mask[lane] - g.half[lane]))
}

// Write appends a component's residuals, given by how much each word missed its prediction.
func (l *Layout) Write(w *wire.Writer, misses []uint64) {
	for i := range l.groups {
		g := &l.groups[i]
		var z residuals
		for lane, miss := range misses[g.first:][:min(g.count, groupLanes)] {
			z[lane] = g.residual(lane, miss)
		}
		if z[0]|z[1]|z[2] >= 1<<shortBits {
			z.write(w, g.count)
			continue
		}
		code := shortCodes[g.count][z[0]|z[1]<<shortBits|z[2]<<(2*shortBits)]
		w.Put(uint64(code>>codeLengthBits), uint(code&(1<<codeLengthBits-1)))
	}
}

// Skip passes over what Write wrote.
func (l *Layout) Skip(r *wire.Reader) {
	for i := range l.groups {
		new(residuals).read(r, l.groups[i].count)
	}
}
