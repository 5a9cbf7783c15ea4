package capture

import (
	"math/bits"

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
	body    func(worker, from, to int)
}

// A change has rows as a mask whose bit 0 is row first.
type change struct {
	table         *table
	column, first uint32
	rows          uint64
}

func (c *changes) add(snap *snapshot.Snapshot, t *table, column, first int, rows uint64) {
	for row := range dense.Ones(t.Arrivals(first)) {
		if slot := t.Data.slots[first+row]; slot == 0 {
			rows &^= 1 << row
		} else {
			snap.Give(t.Data.readers[column].column, slot)
		}
	}
	c.list, c.rows = append(c.list, change{t, uint32(column), uint32(first), rows}), c.rows+bits.OnesCount64(rows)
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
	c.intakes = snap.Intakes(pool.WorkersFor(work))
	for len(c.batches) < len(c.intakes) {
		c.batches = append(c.batches, &batch{})
	}
	pool.Run(len(c.intakes), work, c.body)
	snap.Merge(c.intakes)
	c.list, c.rows = dense.Empty(c.list), 0
}

// readPart takes stripes of rows, and so all the columns of an entity, in their order.
func (c *changes) readPart(part int) {
	const stripeRows = 1024
	b, intake, parts := c.batches[part], c.intakes[part], uint32(len(c.intakes))
	for i := range c.list {
		if change := &c.list[i]; parts == 1 || (change.first/stripeRows+change.table.Data.number)%parts == uint32(part) {
			b.add(change, intake)
		}
	}
	b.flush(intake)
}
