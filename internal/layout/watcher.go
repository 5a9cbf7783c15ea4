package layout

import (
	"unsafe"

	arche "github.com/mlange-42/arche/ecs"

	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/parallel"
)

// Watcher finds what changed among the entities of a query by comparing their archetypes with shadow copies.
// It sees every plain arche call, and leaves the world's one listener slot to the game.
type Watcher[T any] struct {
	// Pool, if it is not nil, shares the comparing of a large world. The visitor is still called on the caller's goroutine.
	Pool *parallel.Pool
	// Follower may be nil.
	Follower Follower

	tables       map[Archetype]*Watched[T]
	list         []*Watched[T]
	spans        []span
	compareSpans func(thread, from, to int)
}

// Watched is the shadow of one archetype, with whatever its user keeps beside it.
type Watched[T any] struct {
	Data     T
	Entities []arche.Entity // as of the last scan
	Columns  []Column
	live     []arche.Entity // valid during a scan
	arrived  []uint64       // a word for each Chunk
	// Arrivals lists the rows that arrived in this scan.
	Arrivals []uint32
	followed
}

// Column is a watched component of an archetype.
type Column struct {
	Shadow
	ID arche.ID
	// Skip leaves a column uncompared, so that only arrivals are reported.
	Skip    bool
	Start   unsafe.Pointer // valid during a scan
	changed []uint64       // a word for each Chunk
}

// NewColumn makes the column for one of a world's components.
func NewColumn(world *arche.World, id arche.ID) Column {
	info, _ := arche.ComponentInfo(world, id)
	return Column{Shadow: Shadow{Size: int(info.Type.Size())}, ID: id}
}

// A span is rows of a column that one thread compares.
type span struct {
	column   *Column
	from, to int
}

const (
	spanRows = 64 * Chunk
	// bytesPerPair weighs a column against visible pairs, as work to share among threads.
	bytesPerPair = 32
)

// Visitor hears what a scan finds.
type Visitor[T any] interface {
	// Open fills in the Columns and Data of an archetype that is new.
	Open(table *Watched[T], q *arche.Query)
	// Left reports a row that no longer holds its entity, which may have moved, or be gone.
	Left(table *Watched[T], row int)
	// Arrived reports a row whose entity is not the one it held. Changed follows for every column.
	Arrived(table *Watched[T], row int)
	// Changed is given rows that stay valid until the next scan.
	Changed(table *Watched[T], column int, rows dense.Bits)
}

// Scan closes q at its end, so the world stays locked while the visitor is called.
func (w *Watcher[T]) Scan(q *arche.Query, visitor Visitor[T]) {
	if w.tables == nil {
		w.tables = map[Archetype]*Watched[T]{}
		w.compareSpans = func(_, from, to int) {
			for _, s := range w.spans[from:to] {
				s.column.Update(s.column.Start, s.from, s.to, s.column.changed)
			}
		}
	}
	defer q.Close()
	bytes := 0
	w.spans = w.spans[:0]
	// Calling Next here also hands its body on to games that do not import arche, whose loops can then inline it.
	for left := q.Count(); left > 0 && q.Next(); {
		table := w.enter(q, visitor)
		bytes, left = bytes+w.plan(table, q), left-len(table.live)
		if len(table.live) > 1 {
			q.Step(len(table.live) - 1)
		}
	}
	w.Pool.RunBeside(func() {
		for _, table := range w.list {
			table.followEntities(visitor)
		}
	}, len(w.spans), bytes/bytesPerPair, w.compareSpans)
	for _, table := range w.list {
		table.tellFollower()
		table.report(visitor)
	}
}

func (w *Watcher[T]) enter(q *arche.Query, visitor Visitor[T]) *Watched[T] {
	archetype, entities := Table(q)
	table := w.tables[archetype]
	if table == nil {
		table = &Watched[T]{}
		visitor.Open(table, q)
		table.follow(w.Follower, q)
		w.tables[archetype], w.list = table, append(w.list, table)
	}
	table.live = entities
	return table
}

// plan lists the spans of a table, and counts their bytes.
func (w *Watcher[T]) plan(t *Watched[T], q *arche.Query) (bytes int) {
	rows := len(t.live)
	for i := range t.Columns {
		column := &t.Columns[i]
		column.Start, column.changed = q.Get(column.ID), append(column.changed[:0], make([]uint64, (rows+Chunk-1)/Chunk)...)
		column.Resize(rows)
		for from := 0; from < rows && !column.Skip; from += spanRows {
			w.spans = append(w.spans, span{column, from, min(from+spanRows, rows)})
		}
		bytes += rows * column.Size
	}
	return bytes
}

func (t *Watched[T]) followEntities(visitor Visitor[T]) {
	for row := len(t.live); row < len(t.Entities); row++ {
		visitor.Left(t, row)
	}
	if more := len(t.live) - len(t.Entities); more > 0 {
		t.Entities = append(t.Entities, make([]arche.Entity, more)...)
	}
	t.Entities, t.arrived, t.Arrivals = t.Entities[:len(t.live)], t.arrived[:0], dense.Empty(t.Arrivals)
	for first := 0; first < len(t.live); first += Chunk {
		t.arrived = append(t.arrived, t.compareEntities(t.live[first:min(first+Chunk, len(t.live))], first, visitor))
	}
	t.live = nil
}

func (t *Watched[T]) report(visitor Visitor[T]) {
	for i := 0; i < t.visited && len(t.arrived) > 0; i++ {
		rows, some := t.Columns[i].changed[:len(t.arrived)], uint64(0)
		for chunk, arrived := range t.arrived {
			rows[chunk] |= arrived
			some |= rows[chunk]
		}
		if some != 0 {
			visitor.Changed(t, i, rows)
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
			if t.rows != nil {
				t.rows.Arrived(first+i, now[i])
			}
			visitor.Arrived(t, first+i)
			arrived, t.Arrivals = arrived|1<<i, append(t.Arrivals, uint32(first+i))
		}
	}
	return arrived
}

// asString lets the runtime's vector comparison do the work.
func asString(entities []arche.Entity) string {
	return unsafe.String((*byte)(unsafe.Pointer(&entities[0])), len(entities)*int(unsafe.Sizeof(entities[0])))
}
