package snapshot

import (
	"math/bits"
	"unsafe"

	"github.com/sightline/sightline/internal/cache"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/spatial"
)

// MoveRows is SetPosition for the rows of a column that are short moves, the most common change of all. Bit n of rows
// stands for slots[n], whose value lies n sizes after first. It returns the rows that it left for SetPosition.
func (s *Snapshot) MoveRows(slots []Slot, first unsafe.Pointer, size int, rows uint64) (left uint64) {
	axes := s.Schema.PlainAxes
	if axes == nil {
		return rows
	}
	most := bits.OnesCount64(rows)
	if s.Large() {
		s.fetchRows(slots, rows, most)
	}
	now, before := s.Recent(s.Tick), len(s.Moved)
	moved, to := dense.Spare(s.Moved, most), dense.Spare(s.MovedTo, most)
	w := walk{
		axes, first, uintptr(size), dense.Uncheck(slots), dense.Uncheck(s.Places), dense.Uncheck(s.Lows),
		dense.Uncheck(now.Travels), dense.Uncheck(now.Placed), dense.Uncheck(moved[before:]), dense.Uncheck(to[before:]),
	}
	count, left := w.run(rows)
	s.Moved, s.MovedTo = moved[:before+int(count)], to[:before+int(count)]
	return left
}

// fetchRows takes the movers to go on into the next rows, if there are many.
func (s *Snapshot) fetchRows(slots []Slot, rows uint64, count int) {
	const perMask = 64
	if count > perMask/2 && len(slots) > perMask {
		next := slots[perMask:min(len(slots), 2*perMask)]
		cache.FetchEach(s.Places, next)
		cache.FetchEach(s.Lows, next)
		cache.FetchEach(s.Recent(s.Tick).Travels, next)
		return
	}
	for row := range dense.Ones(rows) {
		cache.Fetch(&s.Places[slots[row]])
	}
}

// walk is all that a short move touches.
type walk struct {
	axes    *schema.Axes
	first   unsafe.Pointer
	size    uintptr
	slots   dense.Unchecked[Slot]
	places  dense.Unchecked[Place]
	lows    dense.Unchecked[Lows]
	travels dense.Unchecked[Travel]
	placed  dense.Unchecked[uint64]
	moved   dense.Unchecked[Slot]
	to      dense.Unchecked[spatial.Point]
}

func (w *walk) runGo(rows uint64) (count uint32, left uint64) {
	for step := w.axes.Step(); rows != 0; rows &= rows - 1 {
		row := uint32(bits.TrailingZeros64(rows))
		slot := *w.slots.At(row)
		x, y, height := w.axes.Read(unsafe.Add(w.first, uintptr(row)*w.size))
		place, wordX, wordY, wordHeight := w.places.At(slot), step.Count(x), step.Count(y), step.Count(height)
		rise := apart(wordHeight, step.Count(place.Height))
		stride := max(apart(wordX, step.Count(place.X)), apart(wordY, step.Count(place.Y)), rise)
		switch {
		case !place.Valid || !w.axes.InRange(x, y, height) || stride >= LongTravel || *w.travels.At(slot) != 0:
			left |= rows & -rows
			continue
		case stride != 0:
			*w.travels.At(slot), *w.lows.At(slot) = newTravel(stride, rise), newLows(wordX, wordY, wordHeight)
			*w.placed.At(slot / 64) |= 1 << (slot % 64)
		case x == place.X && y == place.Y && height == place.Height: // arche merely moved its row
			continue
		}
		place.Point = spatial.Point{X: x, Y: y, Height: height}
		*w.moved.At(count), *w.to.At(count) = slot, spatial.Point{X: x, Y: y, Height: height}
		count++
	}
	return count, left
}
