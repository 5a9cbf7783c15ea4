package replica

import (
	"bytes"
	"errors"
	"fmt"
	"math"

	arche "github.com/mlange-42/arche/ecs"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/layout"
	"github.com/sightline/sightline/internal/snapshot"
)

// Scanner brings the records of a worker's own entities up to date, and undoes what the game wrote to ghosts. It compares
// no columns itself: it follows the scan by which the engine captures a tick.
type Scanner struct {
	index     *Index
	applier   *Applier
	publisher *Publisher
	roster    *snapshot.Roster

	// edits are the stored values that may have changed.
	edits []edit
	// readEarly are the components that ReadAll found changed. The scan would miss one that is then changed back.
	readEarly []edit
	// spoiled are ghosts that the game wrote to, and unfit have a component that could not go with them.
	spoiled, unfit *Set
	faults         []error
	// lost names a value that could not be encoded.
	lost    error
	scratch []byte
}

type edit struct {
	kind   *Kind
	entity ecs.Entity
	// marked is set if it is for clients, even if the type is Manual.
	marked bool
}

func (s *Scanner) noteEdit(k *Kind, entity ecs.Entity) {
	e := s.index.at(entity)
	s.edits = append(s.edits, edit{k, entity, e != nil && e.Own})
}

// Marked is called by the capture for each component that the game marks.
func (s *Scanner) Marked(id ecs.ID, entity ecs.Entity) {
	if k := s.index.byComponent[id]; k != nil && k.isManual() {
		s.noteEdit(k, entity)
	}
}

// Prepare comes before the capture, and reads what that does not compare.
func (s *Scanner) Prepare() {
	s.edits, s.readEarly = append(s.edits, s.readEarly...), s.readEarly[:0]
	s.readEdits()
}

func (s *Scanner) readEdits() {
	x := s.index
	x.Identify()
	for _, entity := range x.unread { // an adopted entity may have had its values for long
		for _, k := range x.stored {
			s.edits = append(s.edits, edit{kind: k, entity: entity})
		}
	}
	for _, edit := range s.edits {
		if e := x.at(edit.entity); e != nil && e.Shown && x.scene.Alive(e.Entity) {
			s.read(e, edit.kind, x.value(e, edit.kind))
			if twin := edit.kind.twin; edit.marked && e.Own && twin != nil && twin.isManual() {
				s.read(e, twin, x.value(e, twin))
			}
		}
	}
	x.unread, s.edits = x.unread[:0], s.edits[:0]
	s.restoreGhosts()
	s.publisher.recordPolicies()
}

// ReadAll stands in for a capture between ticks. It reads every component of every entity, so it is slow.
func (s *Scanner) ReadAll() {
	x := s.index
	x.Identify()
	for e := range x.entries {
		if !e.Shown || !x.scene.IsReplicated(e.Entity) {
			continue
		}
		for _, k := range x.all {
			if k.isColumn() && s.read(e, k, x.value(e, k)) {
				s.readEarly = append(s.readEarly, edit{kind: k, entity: e.Entity})
			}
		}
	}
	s.readEdits()
}

// Finish reports the writes to ghosts. It fails while an entity has something that could not go with it.
func (s *Scanner) Finish() error {
	for _, fault := range s.faults {
		s.applier.engine.Snap.Report(fault)
	}
	err := s.lost
	s.faults, s.lost = nil, nil
	for e := range s.unfit.All {
		if e.Own && s.index.scene.IsReplicated(e.Entity) {
			return &ecs.EntityError{Entity: e.Entity, Err: e.unknown}
		}
	}
	return err
}

// Undo is called by the capture after each scan, which it repeats if a ghost had to be restored.
func (s *Scanner) Undo() (wrote bool) {
	wrote = s.spoiled.Len() > 0
	s.restoreGhosts()
	s.roster.Apply()
	return wrote
}

func (s *Scanner) restoreGhosts() {
	for e := range s.spoiled.All {
		for _, k := range s.index.all {
			if data, present := e.get(k.Index); k.home != inRecord && k.goes&toGhosts != 0 {
				s.applier.apply(e, k, data, present)
			}
		}
	}
	s.spoiled.Clear()
}

// read takes nil for a value that is not there, and reports whether it changed the record.
func (s *Scanner) read(e *Entry, k *Kind, value codec.Pointer) (changed bool) {
	s.scratch = s.scratch[:0]
	if value != nil && !s.encode(e, k, value) {
		return false
	}
	if !e.Own {
		s.compareGhost(e, k, value != nil)
		return false
	}
	if !s.publisher.record(e, k, s.scratch, value != nil) {
		return false
	}
	if k.twin != nil && (!k.isManual() || value == nil || !e.has(k.twin.Index)) {
		s.read(e, k.twin, value)
	}
	e.moved = e.moved || k == s.index.position && !s.withinLeeway(e, value)
	return true
}

// isBehind reports the twin of a Manual type that has changed since it was last marked.
func (s *Scanner) isBehind(e *Entry, twin *Kind) bool {
	kept, _ := e.get(twin.Index)
	value := s.index.value(e, twin)
	return value != nil && s.encode(e, twin, value) && !bytes.Equal(kept, s.scratch)
}

// noteCarried follows a change to a value that is in no record until one is stored.
func (s *Scanner) noteCarried(entity ecs.Entity) {
	if e := s.index.at(entity); e != nil && e.Own {
		s.publisher.Unlogged.Add(e)
	}
}

// encode fills the scratch, or else has the tick fail.
func (s *Scanner) encode(e *Entry, k *Kind, value codec.Pointer) bool {
	var err error
	s.scratch, err = k.encode(s.scratch[:0], value, s.index)
	if err != nil {
		s.lost = &ecs.EntityError{Entity: e.Entity, Err: fmt.Errorf("its %s cannot go to another node: %w", k.Name, err)}
	}
	return err == nil
}

func (s *Scanner) withinLeeway(e *Entry, position codec.Pointer) bool {
	if position == nil {
		return false
	}
	x, y, height := s.index.schema.Place(position)
	box := &e.Leeway
	return box.Min[0] < x && x < box.Max[0] && box.Min[1] < y && y < box.Max[1] && math.Abs(height) <= math.MaxFloat64
}

var errGhostWritten = errors.New("it is a ghost, so the write is undone: use Tell")

func (s *Scanner) compareGhost(e *Entry, k *Kind, present bool) {
	if kept, had := e.get(k.Index); had == present && bytes.Equal(kept, s.scratch) {
		return
	}
	s.spoiled.Add(e)
	// These differ by themselves when a player leaves or a target dies.
	if k.Index != ownerKind && k.Index != pawnKind && !k.codec.HasRefs && k.ownCodec() == nil {
		s.faults = append(s.faults, &ecs.EntityError{Entity: e.Entity, Err: fmt.Errorf("its %s was changed, but %w", k.Name, errGhostWritten)})
	}
}

func errLeftBehind(typ fmt.Stringer) error {
	return fmt.Errorf("its %v would be lost in a handover: register it in the schema, or list it in the cluster's Carry or Leave", typ)
}

// archetype follows the rows of one of arche's tables.
type archetype struct {
	scanner *Scanner
	entries []*Entry // by row
	kinds   []*Kind  // by column
	mask    arche.Mask
	unknown error
}

// Open is called by the capture for each new archetype.
func (s *Scanner) Open(q *arche.Query) (layout.Rows, []layout.Column) {
	a := &archetype{scanner: s, mask: q.Mask()}
	var columns []layout.Column
	for _, id := range q.Ids() {
		info, _ := arche.ComponentInfo(s.index.scene.World, id)
		if k := s.index.byComponent[id]; k == nil && !s.index.local[info.Type] {
			a.unknown = errLeftBehind(info.Type)
		} else if k != nil && (k.isColumn() || !k.volatile) {
			column := layout.Column{ID: id}
			column.Size = int(info.Type.Size())
			columns, a.kinds = append(columns, column), append(a.kinds, k)
		}
	}
	return a, columns
}

// Arrived finds the components that an entity lost on its way here.
func (a *archetype) Arrived(row int, entity ecs.Entity) {
	s, e := a.scanner, a.scanner.index.at(entity)
	*dense.Reach(&a.entries, uint32(row)) = e
	if e == nil {
		return
	}
	e.unknown = a.unknown
	s.unfit.Keep(e, a.unknown != nil)
	if len(s.index.carried) > 0 { // it may have lost one
		s.noteCarried(entity)
	}
	var lacks []*Kind
	for kind := range e.all() {
		if k := s.index.all[kind]; k.isColumn() && !a.mask.Get(k.component) {
			lacks = append(lacks, k)
		}
	}
	for _, k := range lacks {
		s.read(e, k, nil)
	}
}

func (a *archetype) Changed(index int, column *layout.Column, first int, rows uint64) {
	var entries [layout.Chunk]*Entry
	k, fetching := a.kinds[index], entries[:0]
	for row := range dense.Ones(rows) {
		fetching = append(fetching, a.entries[first+row])
	}
	fetch(fetching)
	for row := range dense.Ones(rows) {
		if e := a.entries[first+row]; e != nil && k.isColumn() {
			a.scanner.read(e, k, column.Row(column.Start, first+row))
		} else if e != nil {
			a.scanner.noteCarried(e.Entity)
		}
	}
	if k.Index == ownerKind { // the capture is about to look for a new owner in the roster
		a.scanner.roster.Apply()
	}
}
