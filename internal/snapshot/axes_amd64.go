//go:build !purego

package snapshot

import (
	"golang.org/x/sys/cpu"

	"github.com/sightline/sightline/internal/delta"
	"github.com/sightline/sightline/spatial"
)

var hasKernel = cpu.X86.HasAVX2

// These name for the assembly what other packages declare.
type (
	values delta.Values  //nolint:unused // as above
	point  spatial.Point //nolint:unused // as above
)

//go:noescape
func moveAVX2(a *axes, from *delta.Values, slots *Slot, places *Place, moved *Slot, movedTo *spatial.Point) (count int, left uint64)
