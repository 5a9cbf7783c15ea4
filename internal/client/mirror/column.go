package mirror

import (
	"github.com/sightline/sightline/internal/compat"
	"github.com/sightline/sightline/internal/delta"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/schema"
)

// A column is the server's values of one type, by LocalID.
type column struct {
	*schema.Column
	// plain has the rows of a type with a plan. Each goes on with its references' ids, and the tick at which those were
	// written. Its list of changes serves every type.
	plain   delta.Column
	values  dense.Table[*heldValue]
	cleared []LocalID
	// foreign is nil for a column of the client's own schema.
	foreign *compat.Column
}

func newColumn(of *schema.Column, foreign *compat.Column) column {
	c := column{Column: of, foreign: foreign}
	if of.Plan != nil {
		c.plain.Layout = delta.NewLayout(of.Plan)
		c.plain.Rows.Width = c.plain.Layout.RowWidth() + len(of.Plan.Refs) + min(len(of.Plan.Refs), 1)
	}
	return c
}

func (c *column) row(id LocalID) delta.Row { return c.plain.Rows.Row(id) }

func (c *column) words(id LocalID) []uint64 { return c.plain.Layout.Words(c.row(id)) }

func (c *column) refs(id LocalID) []uint64 { return c.row(id)[c.plain.Layout.RowWidth():] }

func (c *column) has(id LocalID) bool {
	if c.Plan != nil {
		return c.plain.Rows.Has(id)
	}
	held := c.values.Get(id)
	return held != nil && len(held.versions) > 0
}

// addRow reports whether the id had none.
func (c *column) addRow(id LocalID) (added bool) {
	added = !c.plain.Rows.Has(id)
	if added {
		c.plain.Rows.Add(id)
	}
	return added
}

// value returns the versions of a type with no plan, which may be none.
func (c *column) value(id LocalID) *heldValue {
	held := c.values.Put(id)
	if *held == nil {
		*held = &heldValue{}
	}
	return *held
}

func (c *column) noteChange(id LocalID) { c.plain.Changed = append(c.plain.Changed, id) }

// drop is forget for an entity that stays.
func (c *column) drop(id LocalID) {
	if c.has(id) {
		c.cleared = append(c.cleared, id)
	}
	c.forget(id)
}

func (c *column) forget(id LocalID) {
	c.plain.Rows.Remove(id)
	c.values.Delete(id)
}

func (c *column) forgetChanges() { c.plain.Changed, c.cleared = c.plain.Changed[:0], c.cleared[:0] }
