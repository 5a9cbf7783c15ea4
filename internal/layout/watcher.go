package layout

import (
	"unsafe"

	arche "github.com/mlange-42/arche/ecs"
)

// Watcher finds what changed among the entities of a query by comparing their archetypes with shadow copies.
// It sees every plain arche call, and leaves the world's one listener slot to the game.
type Watcher[T any] struct {
	tables map[Archetype]*Watched[T]
	list   []*Watched[T]
	scans  uint64
	// These have a word for each Chunk of the table in hand.
	arrived, changed []uint64
}

// Watched is the shadow of one archetype, with whatever its user keeps beside it.
type Watched[T any] struct {
	Data     T
	Entities []arche.Entity // as of the last scan
	Columns  []Column
	scan     uint64
}

// Column is a watched component of an archetype.
type Column struct {
	Shadow
	ID arche.ID
	// Skip leaves a column uncompared, so that only arrivals are reported.
	Skip  bool
	Start unsafe.Pointer // valid during a scan
}

// Visitor hears what a scan finds. Rows come as a mask whose bit 0 is row first.
type Visitor[T any] interface {
	// Open fills in the Columns and Data of an archetype that is new.
	Open(table *Watched[T], q *arche.Query)
	// Left reports a row that no longer holds its entity, which may have moved, or be gone.
	Left(table *Watched[T], row int)
	// Arrived reports a row whose entity is not the one it held. Changed follows for every column.
	Arrived(table *Watched[T], row int)
	Changed(table *Watched[T], column, first int, rows uint64)
}

// Scan runs q to its end.
func (w *Watcher[T]) Scan(q *arche.Query, visitor Visitor[T]) {
	w.scans++
	for more := q.Next(); more; {
		archetype, entities := Table(q)
		table := w.tables[archetype]
		if table == nil {
			table = &Watched[T]{}
			if visitor.Open(table, q); w.tables == nil {
				w.tables = map[Archetype]*Watched[T]{}
			}
			w.tables[archetype], w.list = table, append(w.list, table)
		}
		for i := range table.Columns {
			table.Columns[i].Start = q.Get(table.Columns[i].ID)
			table.Columns[i].Resize(len(entities))
		}
		table.scan = w.scans
		w.compare(table, entities, visitor)
		more = q.Step(len(entities))
	}
	for _, table := range w.list {
		if table.scan != w.scans && len(table.Entities) > 0 {
			w.compare(table, nil, visitor)
		}
	}
}

func (w *Watcher[T]) compare(t *Watched[T], entities []arche.Entity, visitor Visitor[T]) {
	known := len(t.Entities)
	for row := len(entities); row < known; row++ {
		visitor.Left(t, row)
	}
	if len(entities) > known {
		t.Entities = append(t.Entities, make([]arche.Entity, len(entities)-known)...)
	}
	t.Entities = t.Entities[:len(entities)]
	w.arrived = w.arrived[:0]
	for first := 0; first < len(entities); first += Chunk {
		w.arrived = append(w.arrived, t.compareEntities(entities[first:min(first+Chunk, len(entities))], first, visitor))
	}
	for i := range t.Columns {
		w.changed = append(w.changed[:0], w.arrived...)
		if column := &t.Columns[i]; !column.Skip {
			column.Update(column.Start, len(entities), w.changed)
		}
		for chunk, rows := range w.changed {
			if rows != 0 {
				visitor.Changed(t, i, chunk*Chunk, rows)
			}
		}
	}
}

func (t *Watched[T]) compareEntities(now []arche.Entity, first int, visitor Visitor[T]) (arrived uint64) {
	was := t.Entities[first : first+len(now)]
	if asString(now) == asString(was) {
		return 0
	}
	for i := range now {
		if now[i] != was[i] {
			if !was[i].IsZero() {
				visitor.Left(t, first+i)
			}
			was[i] = now[i]
			visitor.Arrived(t, first+i)
			arrived |= 1 << i
		}
	}
	return arrived
}

// asString lets the runtime's vector comparison do the work.
func asString(entities []arche.Entity) string {
	return unsafe.String((*byte)(unsafe.Pointer(&entities[0])), len(entities)*int(unsafe.Sizeof(entities[0])))
}
