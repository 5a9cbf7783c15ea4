//go:build !purego

package blend

import (
	"golang.org/x/sys/cpu"

	"github.com/sightline/sightline/internal/codec"
)

// mixNarrow is mixRotations for float32s.
func mixNarrow(pairs []Pair, parts *[4]codec.Slot[float32]) {
	first := parts[0].Offset()
	if cpu.X86.HasAVX2 && parts[1].Offset() == first+4 && parts[2].Offset() == first+8 && parts[3].Offset() == first+12 {
		mixNarrowAVX2(pairs, first)
	} else {
		mixRotations(pairs, parts)
	}
}

//go:noescape
func mixNarrowAVX2(pairs []Pair, offset uintptr)
