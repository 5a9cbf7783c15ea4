package snapshot

import (
	"iter"
	"unsafe"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/cache"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/schema"
)

// Column holds one replicated type for all entities: Cells if it has a plan, and else Values.
type Column struct {
	*schema.Column
	cells    dense.Rows
	loaded   []uint64 // scratch for one value's words
	cellless bool     // it is the position, and nothing but its axes: its rows are empty
	// Values are never altered: a change makes a new one, so that receivers can keep the old as a baseline.
	Values dense.Table[*schema.Encoded]
}

func newColumn(s *schema.Schema, c *schema.Column) Column {
	column := Column{Column: c, cellless: c == s.Position && s.PlainAxes != nil}
	if c.Plan != nil && !column.cellless {
		column.cells.Width, column.loaded = cellWidth(c.Plan), make([]uint64, len(c.Plan.Fields))
	}
	return column
}

// Cell returns the cell of a slot that has this column. That of a position of plain axes is empty.
func (c *Column) Cell(slot Slot) Cell { return c.cells.Row(slot) }

// FetchCell asks for the memory that Words will read, if the slot has the column.
func (s *Snapshot) FetchCell(c *Column, slot Slot) {
	if c.cellless {
		cache.Fetch(&s.Places[slot])
	} else if c.cells.Has(slot) {
		cache.Fetch(unsafe.SliceData(c.cells.Row(slot)))
	}
}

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

// FetchForChange asks for the memory that SetComponent will touch.
func (s *Snapshot) FetchForChange(c *Column, slot Slot) {
	s.FetchCell(c, slot)
	cache.Fetch(&s.stamps[slot])
}

// FetchForUpdate asks for the memory that writing a slot's changes will read first.
func (s *Snapshot) FetchForUpdate(slot Slot) {
	const firstColumns = 8
	cache.Fetch(&s.Nodes[slot])
	cache.Fetch(&s.stamps[slot])
	for i := range min(len(s.Schema.Public), firstColumns) {
		s.FetchCell(&s.Columns[i], slot)
	}
}

// SetComponent reads a plain component, and records whatever differs at the precision with which it is sent.
func (s *Snapshot) SetComponent(c *Column, slot Slot, value unsafe.Pointer) {
	added := s.give(c, slot)
	cell := c.Cell(slot)
	if err := c.Plan.Load(value, c.loaded); err != nil {
		s.Fault(slot, err)
	}
	words, changedAt := cell.fields(c.Plan)
	var stride uint64
	for i, word := range c.loaded {
		if word != words[i] && i >= c.Plan.Together {
			changedAt[i-c.Plan.Together] = s.Tick
		}
		stride, words[i] = max(stride, apart(word, words[i])), word
	}
	if stride != 0 || added {
		cell.trail().record(s.Tick, stride)
		s.noteChange(c, slot)
	}
	if len(c.Plan.Refs) > 0 {
		s.setRefs(c, slot, value)
	}
}

// give reports whether a plain column is new to a slot.
func (s *Snapshot) give(c *Column, slot Slot) (added bool) {
	if added = !c.cells.Has(slot); added {
		c.cells.Add(slot)
		s.toggle(c, slot)
	}
	return added
}

func (s *Snapshot) setRefs(c *Column, slot Slot, value unsafe.Pointer) {
	kept := c.Cell(slot).Refs(c.Plan)
	for i, offset := range c.Plan.Refs {
		if target := *(*ecs.Entity)(unsafe.Add(value, offset)); target != kept[i] {
			kept[i] = target
			s.Referenced.Add(target.ID())
			s.Notable.Add(slot)
		}
	}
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
		s.reshape(slot)
	}
	if c.Plan != nil && len(c.Plan.Refs) > 0 {
		s.Notable.Add(slot)
	}
}

// reshape has a slot's public columns sent whole.
func (s *Snapshot) reshape(slot Slot) {
	s.Nodes[slot].ReshapedAt = s.Tick
	s.noteRest(0, slot)
}

func (s *Snapshot) noteChange(c *Column, slot Slot) {
	switch {
	case c.Index == 0:
		s.notePlaced(slot)
	case c.Bit == 0:
		s.noteRest(c.Index, slot)
	case c.Audience == schema.Everyone:
		s.Notable.Add(slot)
	default:
		s.Private = append(s.Private, ColumnChange{slot, c.Column})
	}
}
