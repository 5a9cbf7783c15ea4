package snapshot

import (
	"errors"
	"fmt"
	"iter"
	"unsafe"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/spatial"
)

// Column holds one replicated type for all entities: Cells if it has a plan, and else Values.
type Column struct {
	*schema.Column
	cells dense.Rows
	// Values are never altered: a change makes a new one, so that receivers can keep the old as a baseline.
	Values dense.Table[*schema.Encoded]
}

func newColumn(c *schema.Column) Column {
	column := Column{Column: c}
	if c.Plan != nil {
		column.cells.Width = cellHeader + 2*len(c.Plan.Fields) + len(c.Plan.Refs)
	}
	return column
}

// Cell returns the cell of a slot that has this column.
func (c *Column) Cell(slot Slot) Cell { return c.cells.Row(slot) }

// HasCell is Has for a column with a plan.
func (c *Column) HasCell(slot Slot) bool { return c.cells.Has(slot) }

// Has reports whether a slot has this column.
func (c *Column) Has(slot Slot) bool { return c.cells.Has(slot) || c.Values.Find(slot) != nil }

func (c *Column) remove(slot Slot) {
	c.cells.Remove(slot)
	c.Values.Delete(slot)
}

// PublicColumns visits the indexes of the public columns that an entity has, in order.
func (n *Node) PublicColumns() iter.Seq[int] {
	return func(yield func(int) bool) {
		for index := range dense.Bits(n.Public[:]).All() {
			if !yield(int(index)) {
				return
			}
		}
	}
}

// SetComponent reads a plain component, and records whatever differs at the precision with which it is sent.
func (s *Snapshot) SetComponent(c *Column, slot Slot, value unsafe.Pointer) {
	added := !c.cells.Has(slot)
	if added {
		c.cells.Add(slot)
		s.toggle(c, slot)
	}
	cell, fields := c.Cell(slot), c.Plan.Fields
	words, changedAt := cell.Fields(len(fields))
	var stride uint64
	for i := range fields {
		word, inRange := fields[i].Load(value)
		if !inRange {
			s.Fault(slot, fields[i].RangeError(value))
		}
		if moved := word - words[i]; moved != 0 {
			stride, words[i], changedAt[i] = max(stride, min(moved, -moved)), word, s.Tick
		}
	}
	if stride != 0 || added {
		cell.recordStride(s.Tick, stride)
		s.noteChange(c, slot)
	}
	if len(c.Plan.Refs) > 0 {
		s.setRefs(c, slot, value)
	}
}

func (s *Snapshot) setRefs(c *Column, slot Slot, value unsafe.Pointer) {
	kept := c.Cell(slot).Refs(len(c.Plan.Fields))
	for i, offset := range c.Plan.Refs {
		if target := *(*ecs.Entity)(unsafe.Add(value, offset)); target != kept[i] {
			kept[i] = target
			s.Referenced.Add(target.ID())
			s.Notable.Add(slot)
		}
	}
}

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

// Teleport says that a slot got to its place in this tick without passing between. It goes out as a whole state.
func (s *Snapshot) Teleport(slot Slot) {
	*s.Teleports.Put(slot), s.Nodes[slot].ReshapedAt, s.RestChangedAt[slot] = s.Tick, s.Tick, uint32(s.Tick)
	s.noteChange(&s.Columns[0], slot)
}

// SetValue keeps a copy of an encoded value, and reports whether it differs from the last.
func (s *Snapshot) SetValue(c *Column, slot Slot, value *schema.Encoded) bool {
	kept := c.Values.Put(slot)
	if *kept == nil {
		s.toggle(c, slot)
	} else if (*kept).Equal(value) {
		return false
	}
	*kept = new(value.Clone())
	for _, ref := range value.Refs {
		s.Referenced.Add(ref.Entity.ID())
	}
	s.noteChange(c, slot)
	return true
}

// Remove takes a column off a slot, if it is there.
func (s *Snapshot) Remove(c *Column, slot Slot) {
	if !c.Has(slot) {
		return
	}
	c.remove(slot)
	s.toggle(c, slot)
	s.noteChange(c, slot)
	if c.Column == s.Schema.Position {
		s.Places[slot].Valid = false
		s.Replaced.Add(slot)
	}
}

func (s *Snapshot) toggle(c *Column, slot Slot) {
	node := &s.Nodes[slot]
	if node.Personal ^= c.Bit; c.Bit == 0 {
		node.Public[c.Index/64] ^= 1 << (c.Index % 64)
		node.ReshapedAt, s.RestChangedAt[slot] = s.Tick, uint32(s.Tick)
	}
	if c.Plan != nil && len(c.Plan.Refs) > 0 {
		s.Notable.Add(slot)
	}
}

func (s *Snapshot) noteChange(c *Column, slot Slot) {
	switch {
	case c.Bit == 0:
		if c.Index != 0 {
			s.RestChangedAt[slot] = uint32(s.Tick)
		}
		if s.PublicChangedAt[slot] != uint32(s.Tick) {
			s.PublicChangedAt[slot] = uint32(s.Tick)
			s.history[s.Tick%HistoryTicks] = append(s.history[s.Tick%HistoryTicks], slot)
		}
	case c.Audience == schema.Everyone:
		s.Notable.Add(slot)
	default:
		s.Private = append(s.Private, ColumnChange{slot, c.Column})
	}
}

// SentPlace returns a slot's place on the ground as clients know it.
func (s *Snapshot) SentPlace(slot Slot) (place Place) {
	if c := &s.Columns[0]; c.HasCell(slot) {
		words, _ := c.Cell(slot).Fields(2)
		place.X, place.Y = c.Plan.Fields[0].Number(words[0]), c.Plan.Fields[1].Number(words[1])
		place.Valid = place.Finite()
	}
	return place
}
