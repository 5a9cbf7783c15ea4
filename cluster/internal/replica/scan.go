package replica

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"unsafe"

	arche "github.com/mlange-42/arche/ecs"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/layout"
)

// NoRegion is that of a newborn until its worker has given it one.
const NoRegion = math.MaxUint16

// scanner finds what a worker's systems changed.
type scanner struct {
	// Newborn are the entities that the worker has spawned, oldest first. It empties the list.
	Newborn []*Entry

	query      arche.Query
	watcher    layout.Watcher[archetype]
	identified int // how many of the scene's born have been looked at
	// unseen have become the node's own since the last commit, so they could die without the commit's noticing.
	unseen     []*Entry
	edits      []edit
	repolicied []*Entry
	spoiled    Set // ghosts that the game wrote to
	lost       error
}

type archetype struct {
	entries []*Entry // by row
	kinds   []*Kind  // by column
	mask    arche.Mask
	unknown error
}

type edit struct {
	kind   *Kind
	entity ecs.Entity
}

func (w *World) initScanner() {
	w.spoiled.Purpose = spoiled
	for _, k := range w.stored {
		k.values.Observe(func(e ecs.Entity) { w.edits = append(w.edits, edit{k, e}) })
	}
}

// Identify brings Newborn up to date. It gives out ids in order of birth, whichever entity is asked about first.
func (w *World) Identify() {
	for born := w.Scene.Born(); w.identified < len(born); w.identified++ {
		if entity := born[w.identified]; w.at(entity) == nil && w.Scene.IsReplicated(entity) {
			e := &Entry{hot: hot{Own: true, Shown: true}, Identity: Identity{ID: w.NewID(), Region: NoRegion}}
			w.byID[e.ID] = e
			w.bind(e, entity)
			w.Newborn, w.unseen = append(w.Newborn, e), append(w.unseen, e)
			for _, k := range w.stored { // an adopted entity may have had its values for long
				w.edits = append(w.edits, edit{k, entity})
			}
		}
	}
}

// Scan brings the records up to date before a commit, and undoes what was written to ghosts. It fails while an entity
// has something that could not go with it.
func (w *World) Scan() error {
	w.Identify()
	w.query = w.Scene.World.Query(w.Scene.Replicated())
	w.watcher.Scan(&w.query, (*visitor)(w))
	for _, edit := range w.edits {
		if e := w.at(edit.entity); e != nil && e.Shown && w.Scene.Alive(e.Entity) {
			w.read(e, edit.kind, w.value(e, edit.kind))
		}
	}
	w.edits = w.edits[:0]
	for e := range w.spoiled.All {
		w.mend(e)
	}
	w.spoiled.Clear()
	w.readPolicies()
	err := w.lost
	w.lost = nil
	return err
}

func (w *World) mend(e *Entry) {
	for _, k := range w.all {
		if data, present := e.get(k.Index); k.home != inRecord && k.goes&toGhosts != 0 {
			w.apply(e, k, data, present)
		}
	}
}

// read takes nil for a value that is not there.
func (w *World) read(e *Entry, k *Kind, value unsafe.Pointer) {
	switch w.scratch = w.scratch[:0]; {
	case value != nil && !w.encode(e, k, value):
	case !e.Own:
		w.compareGhost(e, k, value != nil)
	case !w.record(e, k, w.scratch, value != nil):
	case k.twin != nil:
		w.read(e, k.twin, value)
		fallthrough
	default:
		e.moved = e.moved || k == w.position && !w.isCalm(e, value)
	}
}

// encode fills the scratch, or else has the tick fail.
func (w *World) encode(e *Entry, k *Kind, value unsafe.Pointer) bool {
	var err error
	if w.scratch, err = k.encode(w.scratch[:0], value, w); err != nil {
		w.lost = &ecs.EntityError{Entity: e.Entity, Err: fmt.Errorf("its %s cannot go to another node: %w", k.Name, err)}
	}
	return err == nil
}

func (w *World) isCalm(e *Entry, position unsafe.Pointer) bool {
	if position == nil {
		return false
	}
	x, y, height := w.Snap.Schema.Place(position)
	return e.Calm.Min[0] < x && x < e.Calm.Max[0] && e.Calm.Min[1] < y && y < e.Calm.Max[1] && math.Abs(height) <= math.MaxFloat64
}

var errGhostWritten = errors.New("it is a ghost, so the write is undone: use Tell")

func (w *World) compareGhost(e *Entry, k *Kind, present bool) {
	if kept, had := e.get(k.Index); had == present && bytes.Equal(kept, w.scratch) {
		return
	}
	// These differ by themselves when a player leaves or a target dies.
	if w.spoiled.Add(e); k.Index != ownerKind && k.Index != pawnKind && !k.codec.HasRefs && k.ownCodec() == nil {
		w.Snap.Report(&ecs.EntityError{Entity: e.Entity, Err: fmt.Errorf("its %s was changed, but %w", k.Name, errGhostWritten)})
	}
}

// visitor is a World as the watcher sees it.
type (
	visitor World
	table   = layout.Watched[archetype]
)

func (v *visitor) Open(t *table, q *arche.Query) {
	t.Data.mask = q.Mask()
	for _, id := range q.Ids() {
		info, _ := arche.ComponentInfo(v.Scene.World, id)
		if k := v.byComponent[id]; k == nil && !v.local[info.Type] {
			t.Data.unknown = errLeftBehind(info.Type)
		} else if k != nil && k.goes&toGhosts != 0 {
			column := layout.Column{ID: id}
			column.Size = int(info.Type.Size())
			t.Columns, t.Data.kinds = append(t.Columns, column), append(t.Data.kinds, k)
		}
	}
}

func errLeftBehind(typ fmt.Stringer) error {
	return fmt.Errorf("its %v would be lost in a handover: register it in the schema, or list it in the cluster's Carry or Leave", typ)
}

func (v *visitor) Left(*table, int) {}

func (v *visitor) Arrived(t *table, row int) {
	e := v.at(t.Entities[row])
	if *dense.Reach(&t.Data.entries, uint32(row)) = e; e == nil {
		t.Entities[row] = ecs.Entity{} // so that it arrives again, should it be adopted
		return
	}
	if e.unknown = t.Data.unknown; e.unknown != nil && e.Own {
		v.lost, t.Entities[row] = &ecs.EntityError{Entity: e.Entity, Err: t.Data.unknown}, ecs.Entity{}
	}
	var lacks []*Kind
	for kind := range e.all() {
		if k := v.all[kind]; k.home == inArche && k.goes&toGhosts != 0 && !t.Data.mask.Get(k.component) {
			lacks = append(lacks, k)
		}
	}
	for _, k := range lacks {
		(*World)(v).read(e, k, nil)
	}
}

func (v *visitor) Changed(t *table, index, first int, rows uint64) {
	k, column := t.Data.kinds[index], &t.Columns[index]
	var entries [layout.Chunk]*Entry
	fetching := entries[:0]
	for row := range dense.Ones(rows) {
		fetching = append(fetching, t.Data.entries[first+row])
	}
	fetch(fetching)
	for row := range dense.Ones(rows) {
		if e := t.Data.entries[first+row]; e != nil {
			(*World)(v).read(e, k, column.Row(column.Start, first+row))
		}
	}
}
