package snapshot

import (
	"math"
	"reflect"
	"unsafe"

	"github.com/sightline/sightline/internal/delta"
	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/spatial"
)

// axes say where a place lies in the game's transform.
type axes struct {
	// masks have ones for each axis that there is. One that is missing has the offset of another.
	masks   [4]uint64
	offsets [3]uintptr
	// size is the bytes of each axis, or 0 if they differ.
	size uintptr
}

func axesOf(s *schema.Schema) (a axes) {
	fields := s.Position.Plan.Fields[:s.Axes]
	for i, field := range fields {
		if field.Kind != fields[0].Kind {
			return axes{}
		}
		a.masks[i], a.offsets[i], a.offsets[2], a.size = math.MaxUint64, field.Offset, field.Offset, 8
		if field.Kind == reflect.Float32 {
			a.size = 4
		}
	}
	return a
}

// move is setPlace for the slots that had a finite place and still have. It lists those that moved, and counts them.
// It returns a bit for each of the others. movedTo needs room for one more than all.
func (a *axes) move(values *delta.Values, slots []Slot, places []Place, moved []Slot, movedTo []spatial.Point) (count int, left uint64) {
	switch {
	case a.size == 0:
		return 0, 1<<len(slots) - 1
	case hasKernel:
		return moveAVX2(a, values, &slots[0], &places[0], &moved[0], &movedTo[0])
	case a.size == 4:
		return moveGo[float32](a, values, slots, places, moved, movedTo)
	}
	return moveGo[float64](a, values, slots, places, moved, movedTo)
}

func moveGo[Axis float32 | float64](a *axes, values *delta.Values, slots []Slot, places []Place, moved []Slot, movedTo []spatial.Point) (count int, left uint64) {
	for n, slot := range slots {
		value, place := values.At(n), &places[slot]
		at := spatial.Point{X: float64(*(*Axis)(unsafe.Add(value, a.offsets[0]))), Y: float64(*(*Axis)(unsafe.Add(value, a.offsets[1])))}
		if a.masks[2] != 0 {
			at.Height = float64(*(*Axis)(unsafe.Add(value, a.offsets[2])))
		}
		if !at.Finite() || !place.Valid {
			left |= 1 << (n % 64)
			continue
		}
		// Which ones have moved is random, so that is counted without a branch.
		differ := differingBits(at.X, place.X) | differingBits(at.Y, place.Y) | differingBits(at.Height, place.Height)
		place.Point, moved[count], movedTo[count] = at, slot, at
		count += int((differ | -differ) >> 63)
	}
	return count, left
}

func differingBits(a, b float64) uint64 { return math.Float64bits(a) ^ math.Float64bits(b) }
