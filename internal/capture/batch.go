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
	b.add(uint32(first), rows, slots)
}

func (b *batch) add(first uint32, rows uint64, slots []snapshot.Slot) {
	const many = 24
	count := uint64(b.count)
	if bits.OnesCount64(rows) < many {
		for ; rows != 0; rows, count = rows&(rows-1), count+1 {
			row := bits.TrailingZeros64(rows)
			b.rows[count%delta.BatchSize], b.slots[count%delta.BatchSize] = first+uint32(row), slots[row]
		}
	} else { // every row is stored, and only the chosen are counted, so that nothing branches
		for _, slot := range slots[:bits.Len64(rows)] {
			b.rows[count%delta.BatchSize], b.slots[count%delta.BatchSize] = first, slot
			first, rows, count = first+1, rows>>1, count+rows&1
		}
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
