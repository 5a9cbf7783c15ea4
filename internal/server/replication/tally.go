package replication

import (
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/delta"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/frame"
	"github.com/sightline/sightline/internal/snapshot"
	"github.com/sightline/sightline/internal/wire"
)

// Tally counts the bits that frames spend on each column's values. It measures them apart from the frame, so that the
// frames that it is not given cost nothing. A nil Tally counts nothing.
type Tally struct {
	// Bits are by column index.
	Bits []uint64
	// Weight is how many times the frame in hand counts.
	Weight uint64
	// Detail, if it is not nil, counts the frame too, and once.
	Detail *Detail
	snap   *snapshot.Snapshot
	w      wire.Writer
}

// Detail has bits by column index, and by entity.
type Detail struct {
	Columns  []uint64
	Entities map[ecs.Entity]uint64
}

// NewTally makes one for a snapshot's columns.
func NewTally(snap *snapshot.Snapshot) *Tally {
	return &Tally{Bits: make([]uint64, len(snap.Columns)), snap: snap}
}

func (t *Tally) add(column *snapshot.Column, at slot, bits int) {
	t.Bits[column.Index] += t.Weight * uint64(bits)
	if t.Detail != nil {
		t.Detail.Columns[column.Index] += uint64(bits)
		t.Detail.Entities[t.snap.Nodes[at].Entity] += uint64(bits)
	}
}

func (t *Tally) addChunk(bit int, at slot, bytes int) {
	if t != nil {
		t.add(t.snap.PersonalColumn(bit), at, 8*bytes)
	}
}

func (t *Tally) addWhole(column *snapshot.Column, at slot) {
	t.w.Rewind(0)
	frame.WriteWhole(&t.w, column.Plan, column.Words(at))
	t.add(column, at, t.w.Len())
}

func (t *Tally) addState(at slot) {
	for rank := range t.snap.Nodes[at].Shape.All() {
		t.addWhole(t.snap.Public[rank], at)
	}
}

func (t *Tally) addNotice(e *entry, whole, stepped uint64) {
	if t == nil {
		return
	}
	if e.owed&(spawnNews|linkNews) != 0 {
		t.addState(e.slot)
	}
	for bit := range dense.Ones((whole | stepped) & e.granted) {
		switch column := t.snap.PersonalColumn(bit); {
		case column.Plan == nil:
		case whole&column.Bit != 0:
			t.addWhole(column, e.slot)
		default:
			t.w.Rewind(0)
			column.Layout.Write(&t.w, column.Layout.Steps(column.Row(e.slot)))
			t.add(column, e.slot, t.w.Len())
		}
	}
}

// addRecords takes the ids that had a record, and those of them for which it was a first step.
func (t *Tally) addRecords(slots []slot, active, first dense.Bits, encoder *encoder) {
	if t == nil {
		return
	}
	for id := range active.All() {
		arena, record := &t.snap.Records.Arena, t.snap.Records.BySlot[slots[id]]
		if first.Has(id) {
			arena, record = encoder.firstStep(slots[id])
		}
		t.addRecord(slots[id], arena, record)
	}
}

func (t *Tally) addCatchUp(at slot, update update, encoder *encoder) {
	switch {
	case t == nil:
	case update.basis == frame.Nothing:
		t.addState(at)
	default:
		t.addRecord(at, &encoder.arena, update.record)
	}
}

func (t *Tally) addRecord(at slot, arena *delta.Arena, record delta.Record) {
	var r wire.Reader
	t.w.Rewind(0)
	arena.WriteTail(&t.w, record)
	r.Reset(t.w.Bytes())
	for rank, more := -1, true; more; more = r.Flag() {
		rank = delta.ReadComponentHead(&r, &t.snap.Nodes[at].Shape, rank)
		left := r.Left()
		t.snap.Public[rank].Layout.Skip(&r)
		t.add(t.snap.Public[rank], at, left-r.Left())
	}
}
