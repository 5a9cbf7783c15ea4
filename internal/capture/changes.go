package capture

import (
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/parallel"
	"github.com/sightline/sightline/internal/snapshot"
)

// changes lists the changed rows of plain components that a scan finds, and then has threads share the reading of them.
type changes struct {
	list    []change // each table's are in the order of its columns
	rows    int
	intakes []*snapshot.Intake
	batches []*batch // beside intakes
	body    func(thread, from, to int)
}

// A change is some rows of one column.
type change struct {
	table  *table
	column int
	rows   dense.Bits
}

func (c *changes) add(snap *snapshot.Snapshot, t *table, column int, rows dense.Bits) {
	for _, row := range t.Arrivals {
		if slot := t.Data.slots[row]; slot == 0 {
			rows.Remove(row)
		} else {
			snap.Give(t.Data.readers[column].column, slot)
		}
	}
	c.list, c.rows = append(c.list, change{t, column, rows}), c.rows+rows.Len()
}

func (c *changes) read(snap *snapshot.Snapshot, pool *parallel.Pool) {
	const pairsPerRow = 8 // weighs a row against visible pairs, as work to share among threads
	if c.body == nil {
		c.body = func(_, from, to int) {
			for part := from; part < to; part++ {
				c.readPart(part)
			}
		}
	}
	work := c.rows * pairsPerRow
	c.intakes = snap.Intakes(pool.ThreadsFor(work))
	for len(c.batches) < len(c.intakes) {
		c.batches = append(c.batches, &batch{})
	}
	pool.Run(len(c.intakes), work, c.body)
	snap.Merge(c.intakes)
	c.list, c.rows = dense.Empty(c.list), 0
}

// readPart takes stripes of rows, and so all the columns of an entity, in their order.
func (c *changes) readPart(part int) {
	const stripeChunks = 16
	b, intake, parts := c.batches[part], c.intakes[part], len(c.intakes)
	for i := range c.list {
		change := &c.list[i]
		for from := (part + change.table.Data.number) % parts * stripeChunks; from < len(change.rows); from += parts * stripeChunks {
			b.add(change, from, min(from+stripeChunks, len(change.rows)), intake)
		}
		b.flush(change, intake)
	}
}
