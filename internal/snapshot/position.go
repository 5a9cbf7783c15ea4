package snapshot

import (
	"errors"
	"fmt"
	"unsafe"

	"github.com/sightline/sightline/internal/delta"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/spatial"
)

// ErrPositionNotFinite is wrapped by the report of a NaN or infinite position.
var ErrPositionNotFinite = errors.New("its position is not finite, so it neither sees nor is seen")

// setPlaces takes the unrounded axes of some positions, which is what sight goes by.
func (in *Intake) setPlaces(slots []Slot, values *delta.Values) {
	s, count := in.snap, len(in.moved)
	in.moved, in.movedTo = dense.Spare(in.moved, len(slots)), dense.Spare(in.movedTo, len(slots)+1)
	moved, left := s.axes.move(values, slots, s.Places, in.moved[count:], in.movedTo[count:])
	in.moved, in.movedTo = in.moved[:count+moved], in.movedTo[:count+moved]
	for n := range dense.Ones(left) {
		in.leftovers = append(in.leftovers, leftover{task: setPlace, slot: slots[n], value: values.At(n)})
	}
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
