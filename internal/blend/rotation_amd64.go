//go:build !purego

package blend

import "golang.org/x/sys/cpu"

// mixNarrow is mixRotations for float32s.
func (q *quaternion) mixNarrow(pairs []Pair) {
	if first := q.offsets[0]; cpu.X86.HasAVX2 && q.offsets == [4]uintptr{first, first + 4, first + 8, first + 12} {
		mixNarrowAVX2(pairs, first)
	} else {
		mixRotations[float32](pairs, &q.offsets)
	}
}

//go:noescape
func mixNarrowAVX2(pairs []Pair, offset uintptr)
