package capture

import (
	"math/bits"

	"github.com/sightline/sightline/internal/delta"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/layout"
	"github.com/sightline/sightline/internal/snapshot"
)

// batch gathers the changed rows of one column of one table, until there are enough for the snapshot to take at once.
type batch struct {
	count  uint32
	rows   [2 * delta.BatchSize]uint32
	slots  [delta.BatchSize]snapshot.Slot
	values delta.Values
}

// add takes a change's rows from one chunk up to another.
func (b *batch) add(c *change, from, to int, intake *snapshot.Intake) {
	count, chosen := b.count, dense.Uncheck(b.rows[:])
	for chunk := from; chunk < to; chunk++ {
		rows, first := c.rows[chunk], uint32(chunk*layout.Chunk)
		// Whether a chunk has one change or none is often random, so the first takes no branch.
		*chosen.At(count) = first + uint32(bits.TrailingZeros64(rows))
		count += uint32((rows | -rows) >> 63)
		for rows &= rows - 1; rows != 0; rows, count = rows&(rows-1), count+1 {
			*chosen.At(count) = first + uint32(bits.TrailingZeros64(rows))
		}
		if count >= delta.BatchSize {
			b.give(c, delta.BatchSize, intake)
			count = uint32(copy(b.rows[:], b.rows[delta.BatchSize:count]))
		}
	}
	b.count = count
}

func (b *batch) flush(c *change, intake *snapshot.Intake) {
	if b.count > 0 {
		b.give(c, b.count, intake)
		b.count = 0
	}
}

func (b *batch) give(c *change, count uint32, intake *snapshot.Intake) {
	data, column := &c.table.Data, &c.table.Columns[c.column]
	rows, slots, all := b.rows[:count], b.slots[:count], dense.Uncheck(data.slots)
	for i, row := range rows {
		slots[i] = *all.At(row)
	}
	b.values.Column, b.values.Size, b.values.Indexes = column.Copy(), column.Size, rows
	intake.SetComponents(data.readers[c.column].column, data.ordinals[c.column], slots, &b.values)
}
