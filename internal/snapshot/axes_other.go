//go:build !amd64 || purego

package snapshot

import (
	"github.com/sightline/sightline/internal/delta"
	"github.com/sightline/sightline/spatial"
)

const hasKernel = false

func moveAVX2(*axes, *delta.Values, *Slot, *Place, *Slot, *spatial.Point) (count int, left uint64) {
	panic("snapshot: this build has no kernel")
}
