package snapshot

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"unsafe"

	"github.com/sightline/sightline/internal/delta"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/spatial"
)

// ErrPositionNotFinite is wrapped by the report of a NaN or infinite position.
var ErrPositionNotFinite = errors.New("its position is not finite, so it neither sees nor is seen")

// setPlaces takes the unrounded axes of some positions, which is what sight goes by.
func (in *Intake) setPlaces(slots []Slot, values *delta.Values) {
	axes := in.snap.Schema.Position.Plan.Fields[:in.snap.Schema.Axes]
	left := uint64(1)<<len(slots) - 1
	switch kind := axes[0].Kind; {
	case kind != axes[1].Kind || kind != axes[len(axes)-1].Kind:
	case kind == reflect.Float32:
		left = move[float32](in, slots, values)
	default:
		left = move[float64](in, slots, values)
	}
	for n := range dense.Ones(left) {
		in.leftovers = append(in.leftovers, leftover{task: setPlace, slot: slots[n], value: values.At(n)})
	}
}

// move is setPlace for those that had a finite place and still have. It returns a bit for each of the others.
func move[Axis float32 | float64](in *Intake, slots []Slot, values *delta.Values) (left uint64) {
	s := in.snap
	axes := s.Schema.Position.Plan.Fields[:s.Schema.Axes]
	x, y, height, hasHeight := axes[0].Offset, axes[1].Offset, axes[len(axes)-1].Offset, len(axes) > 2
	count, places := uint32(len(in.moved)), dense.Uncheck(s.Places)
	in.moved, in.movedTo = dense.Spare(in.moved, len(slots)), dense.Spare(in.movedTo, len(slots))
	moved, movedTo := dense.Uncheck(in.moved), dense.Uncheck(in.movedTo)
	for n, slot := range slots {
		value, place := values.At(n), places.At(slot)
		at := spatial.Point{X: float64(*(*Axis)(unsafe.Add(value, x))), Y: float64(*(*Axis)(unsafe.Add(value, y)))}
		if hasHeight {
			at.Height = float64(*(*Axis)(unsafe.Add(value, height)))
		}
		if sum := at.X + at.Y + at.Height; sum-sum > -1 && place.Valid { // false unless the sum is finite
			// Which ones have moved is random, so that is counted without a branch.
			differ := math.Float64bits(at.X-place.X) | math.Float64bits(at.Y-place.Y) | math.Float64bits(at.Height-place.Height)
			place.X, place.Y, place.Height = at.X, at.Y, at.Height
			*moved.At(count), *movedTo.At(count) = slot, at
			count += uint32((differ | -differ) >> 63)
		} else {
			left |= 1 << (n % 64)
		}
	}
	in.moved, in.movedTo = in.moved[:count], in.movedTo[:count]
	return left
}

func (s *Snapshot) setPlace(slot Slot, position unsafe.Pointer) {
	var at spatial.Point
	at.X, at.Y, at.Height = s.Schema.Place(position)
	place, valid := &s.Places[slot], at.Finite()
	if valid != place.Valid {
		s.Replaced.Add(slot)
	} else if valid && at != place.Point {
		s.Moved, s.MovedTo = append(s.Moved, slot), append(s.MovedTo, at)
	}
	place.Point, place.Valid = at, valid
	if !valid {
		s.Fault(slot, fmt.Errorf("%w: %v", ErrPositionNotFinite, at))
	}
}

// Teleport says that a slot got to its place in this tick without passing between. It goes out as a whole state.
func (s *Snapshot) Teleport(slot Slot) {
	*s.Teleports.Put(slot), s.Teleported = s.Tick, append(s.Teleported, slot)
	s.reshape(slot)
}

// SentPlace returns a slot's place on the ground as clients know it.
func (s *Snapshot) SentPlace(slot Slot) (place Place) {
	if c := &s.Columns[0]; c.rows.Has(slot) {
		words := c.Words(slot)
		place.X, place.Y = c.Plan.Fields[0].Number(words[0]), c.Plan.Fields[1].Number(words[1])
		place.Valid = place.Finite()
	}
	return place
}
