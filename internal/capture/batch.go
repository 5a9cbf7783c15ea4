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
	column uint32
	count  int
	rows   [delta.BatchSize]uint32
	slots  [delta.BatchSize]snapshot.Slot
	values delta.Values
}

// add takes a change, and first gives what it has to an intake if the change does not belong or does not fit.
func (b *batch) add(c *change, to *snapshot.Intake) {
	if b.table != c.table || b.column != c.column || b.count+bits.OnesCount64(c.rows) > delta.BatchSize {
		b.flush(to)
		b.table, b.column = c.table, c.column
	}
	b.addRows(c.first, c.rows, c.table.Data.slots)
}

func (b *batch) addRows(first uint32, rows uint64, slots []snapshot.Slot) {
	count, chosen, chosenSlots := uint32(b.count), dense.Uncheck(b.rows[:]), dense.Uncheck(b.slots[:])
	for all := dense.Uncheck(slots); rows != 0; rows, count = rows&(rows-1), count+1 {
		row := first + uint32(bits.TrailingZeros64(rows))
		*chosen.At(count), *chosenSlots.At(count) = row, *all.At(row)
	}
	b.count = int(count)
}

func (b *batch) flush(to *snapshot.Intake) {
	if b.count == 0 {
		return
	}
	data, column := &b.table.Data, &b.table.Columns[b.column]
	b.values = delta.Values{Column: column.Copy(), Size: column.Size, Indexes: b.rows[:b.count]}
	to.SetComponents(data.readers[b.column].column, data.ordinals[b.column], b.slots[:b.count], &b.values)
	b.count = 0
}
