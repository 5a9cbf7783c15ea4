package snapshot

import (
	"errors"
	"fmt"
	"unsafe"

	"github.com/sightline/sightline/spatial"
)

// A position that is nothing but its axes has no cell. Its words follow from its Place, and its strides are in the
// history, where all movers' lie side by side.

// ErrPositionNotFinite is wrapped by the report of a NaN or infinite position.
var ErrPositionNotFinite = errors.New("its position is not finite, so it neither sees nor is seen")

// SetPosition is SetComponent for the position.
func (s *Snapshot) SetPosition(slot Slot, value unsafe.Pointer) {
	var at spatial.Point
	if at.X, at.Y, at.Height = s.Schema.Place(value); s.Schema.PlainAxes != nil {
		s.setAxes(slot, at, value)
	} else {
		s.SetComponent(&s.Columns[0], slot, value)
	}
	place, valid := &s.Places[slot], at.Finite()
	if valid != place.Valid {
		s.Replaced.Add(slot)
	} else if valid && at != place.Point {
		s.Moved, s.MovedTo = append(s.Moved, slot), append(s.MovedTo, at)
	}
	if place.Point, place.Valid = at, valid; !valid {
		s.Fault(slot, fmt.Errorf("%w: %v", ErrPositionNotFinite, at))
	}
}

func (s *Snapshot) setAxes(slot Slot, to spatial.Point, value unsafe.Pointer) {
	c := &s.Columns[0]
	for i := 0; i < s.Schema.Axes && !s.Schema.PlainAxes.InRange(to.X, to.Y, to.Height); i++ {
		if _, inRange := c.Plan.Fields[i].Load(value); !inRange {
			s.Fault(slot, c.Plan.Fields[i].RangeError(value))
		}
	}
	if s.give(c, slot) {
		return // it goes out as a whole state
	}
	if was, now := s.wordsOf(&s.Places[slot].Point), s.wordsOf(&to); now != was {
		rise, travel := apart(now.Height, was.Height), &s.Recent(s.Tick).Travels[slot]
		stride := max(apart(now.X, was.X), apart(now.Y, was.Y), rise)
		*travel = newTravel(min(min(stride, LongTravel)+travel.Steps(), LongTravel), rise) | *travel&rose
		s.Lows[slot] = newLows(now.X, now.Y, now.Height)
		s.notePlaced(slot)
	}
}

// AxisWords are those of a position of plain axes.
type AxisWords struct{ X, Y, Height uint64 }

// AxisWords needs a schema with PlainAxes, and a slot with a position.
func (s *Snapshot) AxisWords(slot Slot) AxisWords { return s.wordsOf(&s.Places[slot].Point) }

func (s *Snapshot) wordsOf(at *spatial.Point) (words AxisWords) {
	if axes := s.Schema.PlainAxes; axes.InRange(at.X, at.Y, at.Height) {
		return AxisWords{axes.Step().Count(at.X), axes.Step().Count(at.Y), axes.Step().Count(at.Height)}
	}
	field := &s.Columns[0].Plan.Fields[0]
	words.X, _ = field.Count(at.X)
	words.Y, _ = field.Count(at.Y)
	words.Height, _ = field.Count(at.Height)
	return words
}

func apart(a, b uint64) uint64 { return min(a-b, b-a) }

// Teleport says that a slot got to its place in this tick without passing between. It goes out as a whole state.
func (s *Snapshot) Teleport(slot Slot) {
	*s.Teleports.Put(slot) = s.Tick
	s.reshape(slot)
}

// SentPlace returns a slot's place on the ground as clients know it.
func (s *Snapshot) SentPlace(slot Slot) (place Place) {
	if c := &s.Columns[0]; c.HasCell(slot) {
		words := s.Words(c, slot, new(Room))
		place.X, place.Y = c.Plan.Fields[0].Number(words[0]), c.Plan.Fields[1].Number(words[1])
		place.Valid = place.Finite()
	}
	return place
}
