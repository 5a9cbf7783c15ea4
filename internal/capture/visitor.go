package capture

import (
	arche "github.com/mlange-42/arche/ecs"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/cache"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/layout"
	"github.com/sightline/sightline/internal/snapshot"
)

// visitor is a Capture as the watcher sees it.
type visitor Capture

func (v *visitor) Open(t *table, q *arche.Query) {
	t.Data = archetype{mask: q.Mask(), number: v.tables}
	v.tables++
	public := 0
	for _, r := range v.readers {
		if q.Has(r.id) {
			column := layout.NewColumn(v.scene.World, r.id)
			column.Skip = r.manual()
			t.Columns, t.Data.readers = append(t.Columns, column), append(t.Data.readers, r)
			t.Data.ordinals = append(t.Data.ordinals, public)
			if r.column != nil && r.column.IsPublic() {
				public++
			}
		}
	}
}

func (v *visitor) Left(t *table, row int) { v.suspects = append(v.suspects, t.Data.slots[row]) }

func (v *visitor) Arrived(t *table, row int) {
	slot := v.snap.SlotOf(t.Entities[row])
	*dense.Reach(&t.Data.slots, uint32(row)) = slot
	if slot == 0 {
		t.Entities[row] = ecs.Entity{} // so that it arrives again, should it be adopted
		return
	}
	if former := v.homes[slot].table; former != nil && former != t {
		for _, r := range former.Data.readers {
			if !t.Data.mask.Get(r.id) {
				(*Capture)(v).read(r, slot, nil)
			}
		}
	}
	v.homes[slot] = home{t, v.scans}
}

// A finding is a changed value. They are read in batches, so that the waits for their memory overlap.
type finding struct {
	reader *reader
	slot   *snapshot.Slot
	value  codec.Pointer
}

const findingsPerBatch = 64

func (v *visitor) Changed(t *table, index int, rows dense.Bits) {
	r, column := t.Data.readers[index], &t.Columns[index]
	if r.batched() {
		v.changes.add(v.snap, t, index, rows)
		return
	}
	for row := range rows.All() {
		v.found = append(v.found, finding{r, &t.Data.slots[row], column.Row(column.Start, int(row))})
		if len(v.found) == findingsPerBatch {
			(*Capture)(v).readFound()
		}
	}
}

func (c *Capture) readFound() {
	for _, f := range c.found {
		cache.Fetch(f.slot)
	}
	for _, f := range c.found {
		// A manual column is not read again when arche merely moves it, since hidden entities cause such moves.
		if slot := *f.slot; slot != 0 && (!f.reader.manual() || !f.reader.column.Has(slot)) {
			c.read(f.reader, slot, f.value)
		}
	}
	c.found = c.found[:0]
}
