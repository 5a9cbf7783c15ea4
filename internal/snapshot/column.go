package snapshot

import (
	"unsafe"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/cache"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/delta"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/schema"
)

// Column holds one replicated type for all entities: rows if it has a plan, and else Values.
type Column struct {
	*schema.Column
	Layout *delta.Layout
	// Rank is a public column's place in Snapshot.Public.
	Rank int
	rows dense.Rows
	// Values are never altered: a change makes a new one, so that receivers can keep the old as a baseline.
	Values dense.Table[*codec.Encoded]
	// BeforeChange, if set, is called before each change that a row's steps cannot undo.
	BeforeChange func(Slot)
}

func (c *Column) beforeChange(slot Slot) {
	if c.BeforeChange != nil {
		c.BeforeChange(slot)
	}
}

// Rows returns the rows of all slots.
func (c *Column) Rows() *dense.Rows { return &c.rows }

func (s *Snapshot) addColumns() {
	s.Columns = make([]Column, len(s.Schema.Columns))
	for i, column := range s.Schema.Columns {
		c := &s.Columns[i]
		c.Column = column
		if column.Plan != nil {
			c.Layout = delta.NewLayout(column.Plan)
			c.rows.Width = c.Layout.RowWidth() + len(column.Plan.Refs)
		}
	}
	for rank, column := range delta.Rank(s.Schema) {
		c := &s.Columns[column.Index]
		c.Rank, s.Public = rank, append(s.Public, c)
		s.HasManual = s.HasManual || c.Manual
		s.Records.Admit(c.Layout)
	}
}

// IsPublic reports whether every holder of an entity gets the same bits of the column.
func (c *Column) IsPublic() bool { return c.Bit == 0 }

// PersonalColumn returns the column that a bit of Node.Personal stands for.
func (s *Snapshot) PersonalColumn(bit int) *Column { return &s.Columns[len(s.Public)+bit] }

// Has reports whether a slot has this column.
func (c *Column) Has(slot Slot) bool { return c.rows.Has(slot) || c.Values.Find(slot) != nil }

// Row needs a column with a plan, and a slot that has it. So do Words and Refs.
func (c *Column) Row(slot Slot) delta.Row { return c.rows.Row(slot) }

// Words returns a word for each field.
func (c *Column) Words(slot Slot) []uint64 { return c.Layout.Words(c.Row(slot)) }

// Refs returns the references.
func (c *Column) Refs(slot Slot) []ecs.Entity {
	words := c.Row(slot)[c.Layout.RowWidth():]
	return unsafe.Slice((*ecs.Entity)(unsafe.Pointer(unsafe.SliceData(words))), len(words))
}

func (c *Column) remove(slot Slot) {
	c.rows.Remove(slot)
	c.Values.Delete(slot)
}

// FetchState asks for the memory of a slot's public components.
func (s *Snapshot) FetchState(slot Slot) {
	for rank := range s.Nodes[slot].Shape.All() {
		c := s.Public[rank]
		cache.FetchSlice(c.Words(slot))
	}
}

// ChangedAfter reports whether any public component of a living slot did.
func (s *Snapshot) ChangedAfter(slot Slot, tick uint64) bool {
	node := &s.Nodes[slot]
	for rank := range node.Shape.All() {
		if s.Public[rank].Row(slot).ChangedAt() > tick {
			return true
		}
	}
	return node.ReshapedAt > tick
}

// SetValue keeps a copy of an encoded value, and reports whether it differs from the last.
func (s *Snapshot) SetValue(c *Column, slot Slot, value *codec.Encoded) bool {
	c.beforeChange(slot)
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
	s.notePersonal(c, slot)
	return true
}

// Give adds a plain column to a slot that lacks it. Its value must follow in the same commit.
func (s *Snapshot) Give(c *Column, slot Slot) {
	if !c.rows.Has(slot) {
		c.beforeChange(slot)
		c.rows.Add(slot)
		s.toggle(c, slot)
		if !c.IsPublic() && !s.Nodes[slot].Newborn {
			*s.Added.Put(slot) |= c.Bit
		}
	}
}

// Remove takes a column off a slot, if it is there.
func (s *Snapshot) Remove(c *Column, slot Slot) {
	if !c.Has(slot) {
		return
	}
	c.beforeChange(slot)
	c.remove(slot)
	s.toggle(c, slot)
	if c.Column == s.Schema.Position {
		s.Places[slot].Valid = false
		s.Replaced.Add(slot)
	}
}

func (s *Snapshot) toggle(c *Column, slot Slot) {
	if node := &s.Nodes[slot]; c.IsPublic() {
		node.Shape.Toggle(c.Rank)
		s.reshape(slot)
	} else {
		node.Personal ^= c.Bit
		s.notePersonal(c, slot)
	}
	if c.Plan != nil && len(c.Plan.Refs) > 0 {
		s.Notable.Add(slot)
	}
}

// reshape has a slot's public columns sent whole.
func (s *Snapshot) reshape(slot Slot) {
	s.Nodes[slot].ReshapedAt = s.Tick
	s.Records.Reshape(slot, !s.Nodes[slot].Newborn)
}

func (s *Snapshot) notePersonal(c *Column, slot Slot) {
	if c.Audience == schema.Everyone {
		s.Notable.Add(slot)
	} else {
		s.Private = append(s.Private, ColumnChange{slot, c.Column})
	}
}
