package delta

import (
	"encoding/binary"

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
	words, steps := l.Words(row), l.Steps(row)
	if !steady {
		clear(steps)
	}
	for i := range l.groups {
		g := &l.groups[i]
		if code := decodedCodes[r.Peek()&(1<<peekBits-1)]; code.length != 0 && g.count == groupLanes {
			r.Skip(uint(code.length))
			word, step := (*[groupLanes]uint64)(words[g.first:]), (*[groupLanes]uint64)(steps[g.first:])
			g.advance(0, &word[0], &step[0], int64(code.misses[0]))
			g.advance(1, &word[1], &step[1], int64(code.misses[1]))
			g.advance(2, &word[2], &step[2], int64(code.misses[2]))
			continue
		}
		var z residuals
		z.read(r, g.count)
		for lane, residual := range z[:g.count] {
			g.advance(lane, &words[g.first+lane], &steps[g.first+lane], wire.Unzigzag(residual))
		}
	}
}

func (g *group) advance(lane int, word, step *uint64, miss int64) {
	next := *step + uint64(miss)
	*step, *word = next, (*word+next-g.base[lane])&g.mask[lane]+g.base[lane]
}
