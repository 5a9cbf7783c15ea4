package snapshot

import (
	"errors"
	"fmt"
	"math/bits"
	"unsafe"

	"github.com/sightline/sightline/internal/cache"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/spatial"
)

// ErrPositionNotFinite is wrapped by the report of a NaN or infinite position.
var ErrPositionNotFinite = errors.New("its position is not finite, so it neither sees nor is seen")

// SetPosition is SetComponent for the position.
func (s *Snapshot) SetPosition(slot Slot, value unsafe.Pointer) {
	c := &s.Columns[0]
	s.SetComponent(c, slot, value)
	var at spatial.Point
	at.X, at.Y, at.Height = s.Schema.Place(value)
	place, valid := &s.Places[slot], at.Finite()
	if valid != place.Valid {
		s.Replaced.Add(slot)
	} else if valid && at != place.Point {
		s.Moved = append(s.Moved, slot)
	}
	if place.Point, place.Valid = at, valid; !valid {
		s.Fault(slot, fmt.Errorf("%w: %v", ErrPositionNotFinite, at))
	}
}

// MoveRows is SetPosition for the rows of a column that are plain moves, the most common change of all. Bit n of rows
// stands for slots[n], whose value lies n sizes after first. It returns the rows that it left for SetPosition.
func (s *Snapshot) MoveRows(slots []Slot, first unsafe.Pointer, size int, rows uint64) (left uint64) {
	axes := s.Schema.PlainAxes
	if axes == nil {
		return rows
	}
	if len(s.Nodes) > FitsInCache {
		s.fetchRows(slots, rows)
	}
	count, moved := len(s.Moved), dense.Spare(s.Moved, bits.OnesCount64(rows))
	cells, tick, stirred := s.AxesCells(), s.Tick, s.Recent(s.Tick)
	for ; rows != 0; rows &= rows - 1 {
		row := bits.TrailingZeros64(rows)
		slot, value := slots[row], unsafe.Add(first, row*size)
		x, y, height := axes.Read(value)
		stepX, stepY, stepHeight, inRange := axes.Steps(x, y, height)
		place := &s.Places[slot]
		if !inRange || !place.Valid {
			left |= rows & -rows
			continue
		}
		if x == place.X && y == place.Y && height == place.Height { // arche merely moved its row
			continue
		}
		place.X, place.Y, place.Height, moved[count] = x, y, height, slot
		count++
		cell := cells.Of(slot)
		stride := max(apart(stepX, cell.X), apart(stepY, cell.Y))
		if stepHeight != cell.Height {
			stride, cell.Height, cell.HeightChangedAt = max(stride, apart(stepHeight, cell.Height)), stepHeight, tick
		}
		if cell.X, cell.Y = stepX, stepY; stride != 0 {
			cell.record(tick, stride)
			s.PublicChangedAt[slot] = uint32(tick)
			stirred.Placed[slot/64] |= 1 << (slot % 64)
		}
	}
	s.Moved = moved[:count]
	return left
}

// FitsInCache is the count of slots up to which asking for memory ahead costs more than it saves.
const FitsInCache = 1 << 13

func (s *Snapshot) fetchRows(slots []Slot, rows uint64) {
	for row := range dense.Ones(rows) {
		cache.Fetch(&s.Places[slots[row]])
		s.Columns[0].FetchCell(slots[row])
	}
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
		words, _ := c.Cell(slot).Fields(c.Plan)
		place.X, place.Y = c.Plan.Fields[0].Number(words[0]), c.Plan.Fields[1].Number(words[1])
		place.Valid = place.Finite()
	}
	return place
}
