package snapshot

import (
	"errors"
	"fmt"
	"math/bits"
	"unsafe"

	"github.com/sightline/sightline/internal/cache"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/spatial"
)

// ErrPositionNotFinite is wrapped by the report of a NaN or infinite position.
var ErrPositionNotFinite = errors.New("its position is not finite, so it neither sees nor is seen")

// SetPosition is SetComponent for the position.
func (s *Snapshot) SetPosition(slot Slot, value unsafe.Pointer) {
	c := &s.Columns[0]
	if s.SetComponent(c, slot, value); s.Schema.PlainAxes != nil {
		s.Glances[slot] = s.AxesCells().At(slot).glance()
	}
	var at spatial.Point
	at.X, at.Y, at.Height = s.Schema.Place(value)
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
	before, most := len(s.Moved), bits.OnesCount64(rows)
	moved, to := dense.Spare(s.Moved, most), dense.Spare(s.MovedTo, most)
	count, left := movePlaces(dense.Uncheck(s.Places), dense.Uncheck(moved[before:]), dense.Uncheck(to[before:]), dense.Uncheck(slots), axes, first, size, rows)
	s.Moved, s.MovedTo = moved[:before+int(count)], to[:before+int(count)]
	s.moveCells(s.Moved[before:])
	return left
}

// movePlaces and moveCells are two loops so that each keeps its state in registers.
func movePlaces(places dense.Unchecked[Place], moved dense.Unchecked[Slot], to dense.Unchecked[spatial.Point], slots dense.Unchecked[Slot],
	axes *schema.Axes, first unsafe.Pointer, size int, rows uint64,
) (count uint32, left uint64) {
	for ; rows != 0; rows &= rows - 1 {
		row := bits.TrailingZeros64(rows)
		slot := *slots.At(uint32(row))
		x, y, height := axes.Read(unsafe.Add(first, row*size))
		if place := places.At(slot); !place.Valid || !axes.InRange(x, y, height) {
			left |= rows & -rows
		} else if x != place.X || y != place.Y || height != place.Height { // else arche merely moved its row
			place.Point = spatial.Point{X: x, Y: y, Height: height}
			*moved.At(count), *to.At(count) = slot, spatial.Point{X: x, Y: y, Height: height}
			count++
		}
	}
	return count, left
}

// walk is what moving a cell touches.
type walk struct {
	step    schema.Step
	tick    uint64
	places  dense.Unchecked[Place]
	cells   dense.Unchecked[AxesCell]
	glances dense.Unchecked[Glance]
	stamps  dense.Unchecked[uint32]
	placed  dense.Unchecked[uint64]
}

func (s *Snapshot) moveCells(moved []Slot) {
	w := walk{
		s.Schema.PlainAxes.Step(), s.Tick, dense.Uncheck(s.Places), s.AxesCells(), dense.Uncheck(s.Glances),
		dense.Uncheck(s.PublicChangedAt), dense.Uncheck(s.Recent(s.Tick).Placed),
	}
	for at := 0; at < len(moved); at++ {
		if at += walkOn(&w, moved[at:]); at < len(moved) {
			w.moveCell(moved[at])
		}
	}
}

func (w *walk) moveCell(slot Slot) {
	place, cell := w.places.At(slot), w.cells.At(slot)
	x, y := w.step.Count(place.X), w.step.Count(place.Y)
	stride := max(apart(x, cell.X), apart(y, cell.Y))
	cell.X, cell.Y = x, y
	if height := w.step.Count(place.Height); height != cell.Height {
		stride, cell.Height, cell.HeightChangedAt = max(stride, apart(height, cell.Height)), height, w.tick
	}
	if stride != 0 {
		cell.record(w.tick, stride)
		*w.glances.At(slot), *w.stamps.At(slot) = cell.glance(), uint32(w.tick)
		*w.placed.At(slot / 64) |= 1 << (slot % 64)
	}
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
