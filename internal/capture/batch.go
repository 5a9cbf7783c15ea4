package capture

import (
	"math/bits"

	"github.com/sightline/sightline/internal/delta"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/snapshot"
)

// batch gathers the changed rows of one column of one table, until there are enough for the snapshot to take at once.
type batch struct {
	table  *table
	column int
	count  int
	rows   [delta.BatchSize]uint32
	slots  [delta.BatchSize]snapshot.Slot
	values delta.Values
}

// addToBatch takes rows as a mask whose bit 0 is row first.
func (c *Capture) addToBatch(t *table, column, first int, rows uint64) {
	b, slots := &c.batch, t.Data.slots[first:]
	if b.table != t || b.column != column || b.count+bits.OnesCount64(rows) > delta.BatchSize {
		c.readBatch()
		b.table, b.column = t, column
	}
	for row := range dense.Ones(t.Arrivals(first)) {
		if slots[row] == 0 {
			rows &^= 1 << row
		} else {
			c.snap.Give(t.Data.readers[column].column, slots[row])
		}
	}
	count := uint(b.count)
	for row := range dense.Ones(rows) {
		b.rows[count%delta.BatchSize], b.slots[count%delta.BatchSize] = uint32(first+row), slots[row]
		count++
	}
	b.count = int(count)
}

func (c *Capture) readBatch() {
	b := &c.batch
	if b.count == 0 {
		return
	}
	data, column := &b.table.Data, &b.table.Columns[b.column]
	b.values = delta.Values{Column: column.Copy(), Size: column.Size, Indexes: b.rows[:b.count]}
	c.snap.SetComponents(data.readers[b.column].column, data.ordinals[b.column], b.slots[:b.count], &b.values)
	b.count = 0
}
