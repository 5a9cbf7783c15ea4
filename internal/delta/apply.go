package delta

import (
	"encoding/binary"
	"math"

	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/wire"
)

// peekBits is how much of a group's code is looked up at once. Most codes of three lanes are no longer.
const peekBits = 12

// A decoded is a code of three lanes, ready to add.
type decoded struct {
	misses [groupLanes]int8
	length uint8 // 0 if the code is longer than peekBits
}

var decodedCodes = func() (table [1 << peekBits]decoded) {
	var r wire.Reader
	for code := range table {
		var z residuals
		r.Reset(binary.LittleEndian.AppendUint16(nil, uint16(code)))
		z.read(&r, groupLanes)
		if length := 16 - r.Left(); length <= peekBits && max(z[0], z[1], z[2]) < smallLimit {
			table[code] = decoded{[...]int8{int8(wire.Unzigzag(z[0])), int8(wire.Unzigzag(z[1])), int8(wire.Unzigzag(z[2]))}, uint8(length)}
		}
	}
	return table
}()

// Apply reads what Write wrote, and changes a row by it. If steady, each word was predicted to repeat its last step,
// and otherwise to stay.
func (l *Layout) Apply(r *wire.Reader, row Row, steady bool) {
	var kept uint64
	if steady {
		kept = math.MaxUint64
	}
	steps, words := dense.Uncheck(l.Steps(row)), dense.Uncheck(l.Words(row))
	for i := range l.groups {
		g := &l.groups[i]
		first := uint32(g.first)
		// Most groups are a vector or a rotation that has moved much as predicted.
		if code := &decodedCodes[r.Peek()&(1<<peekBits-1)]; code.length != 0 && g.unwrapped {
			r.Skip(uint(code.length))
			a := *steps.At(first)&kept + uint64(code.misses[0])
			b := *steps.At(first + 1)&kept + uint64(code.misses[1])
			c := *steps.At(first + 2)&kept + uint64(code.misses[2])
			*steps.At(first), *steps.At(first + 1), *steps.At(first + 2) = a, b, c
			*words.At(first) += a
			*words.At(first + 1) += b
			*words.At(first + 2) += c
			continue
		}
		var z residuals
		z.read(r, g.count)
		for lane, residual := range z[:g.count] {
			step, word := steps.At(first+uint32(lane)), words.At(first+uint32(lane))
			*step = *step&kept + uint64(wire.Unzigzag(residual))
			*word = (*word+*step-g.base[lane])&g.mask[lane] + g.base[lane]
		}
	}
}
