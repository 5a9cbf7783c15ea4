// Package snapshot holds the replicated state as of the last commit, and what that commit changed. The capture
// fills it from the game's world. Visibility works from it, and frames are written from it.
package snapshot

import (
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/cache"
	"github.com/sightline/sightline/internal/delta"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/spatial"
)

// Slot numbers an entity from 1. It is given out again, but only after the commit that reported the death.
// Slots depend on hidden things, so nothing that is sent may depend on their order.
type Slot = uint32

// Node is what is known of an entity beside its components.
type Node struct {
	Entity ecs.Entity
	// Birth is a stable id. It orders entities by when they were spawned or adopted.
	Birth uint64
	// Shape and Personal have a bit for each column that the entity has.
	Shape    delta.Shape
	Personal uint64
	// ReshapedAt is the last tick at which a public column came or went, or it teleported.
	ReshapedAt uint64
	Top        Slot
	// Owner is the entity's own, or for a piece without one, its root's.
	Owner, ownOwner ecs.PlayerID
	Scope           ecs.Scope
	Alive, Piece    bool
	Newborn         bool
}

// Place is where an entity is, in the game's own coordinates.
type Place struct {
	spatial.Point
	Layer spatial.Layer
	// Valid is false without a position, or with one that is not finite.
	Valid bool
}

// Snapshot is written during the commit, by one goroutine or by its intakes, and only read after it.
type Snapshot struct {
	Schema       *schema.Schema
	DefaultScope ecs.Scope
	Tick         uint64
	Roster       Roster

	Nodes   []Node
	Places  []Place
	Tree    dense.Forest // pieces under their roots, and roots under their parents
	Columns []Column
	// Public are the columns that are the same for every holder, in the order in which records list them.
	Public []*Column
	// HasManual is set if one of those is read only when the game marks it.
	HasManual bool
	// Records are how those changed in the last commit.
	Records delta.Records

	Sights     Attribute[ecs.Sight]
	Sizes      Attribute[ecs.Size]
	Pawns      Attribute[ecs.Pawn]
	Remembered Attribute[ecs.Remembered]
	Priorities Attribute[ecs.Priority]
	Keys       Attribute[ecs.SpawnKey]
	// Teleports has the tick of the last teleport.
	Teleports dense.Table[uint64]
	// Referenced holds the ids of the entities that some reference has named.
	Referenced dense.Bits

	Changes
	// Report is given each fault that the commit survives.
	Report func(error)
	// BirthOf is set in a cluster, where every node must give an entity the same Birth.
	BirthOf func(ecs.Entity) uint64

	axes    axes
	slotOf  []Slot // by entity id
	faults  []error
	births  uint64
	intakes []*Intake
	slots
	hierarchy
}

// Changes is what the last commit did. A slot in any of its lists may have died too.
type Changes struct {
	Born, Died, Teleported []Slot
	// Moved had a valid place and still have. Replaced gained or lost one, and Relayered changed layer.
	Moved               []Slot
	MovedTo             []spatial.Point // beside Moved
	Replaced, Relayered dense.Set
	// Restructured were born, or changed their link, their top or their scope.
	Restructured dense.Set
	// Unhooked died with a parent.
	Unhooked []Slot
	Reowned  []OwnerChange
	// Notable changed in a way that each holder is sent differently: its link, a reference or a public stored value.
	Notable dense.Set
	// Private lists the columns with an audience that came, went or changed.
	Private []ColumnChange
	// Added has the personal columns that came to a slot which is not newborn. They may have gone first, in the same commit.
	Added dense.Table[uint64]
}

// OwnerChange names the owner that a slot had before.
type OwnerChange struct {
	Slot Slot
	Was  ecs.PlayerID
}

// ColumnChange is one column of one slot.
type ColumnChange struct {
	Slot   Slot
	Column *schema.Column
}

// New makes an empty snapshot at tick 0.
func New(s *schema.Schema, defaultScope ecs.Scope, report func(error)) *Snapshot {
	snap := &Snapshot{Schema: s, DefaultScope: defaultScope, Report: report, axes: axesOf(s)}
	snap.addColumns()
	snap.NewSlot()
	return snap
}

// Advance starts the commit of a tick, which is later than the last.
func (s *Snapshot) Advance(tick uint64) {
	for _, slot := range s.Born {
		s.Nodes[slot].Newborn = false
	}
	for _, slot := range s.Died {
		s.FreeSlot(slot)
	}
	s.Born, s.Died, s.Moved, s.Unhooked = dense.Empty(s.Born), dense.Empty(s.Died), s.Moved[:0], s.Unhooked[:0]
	s.MovedTo, s.Teleported = s.MovedTo[:0], s.Teleported[:0]
	s.Reowned, s.Private = s.Reowned[:0], dense.Empty(s.Private)
	for _, set := range [...]*dense.Set{
		&s.Replaced, &s.Relayered, &s.Restructured, &s.Notable, &s.Sights.Changed, &s.Sizes.Changed,
		&s.Pawns.Changed, &s.Remembered.Changed, &s.Priorities.Changed, &s.Keys.Changed,
	} {
		set.Clear()
	}
	s.Added.Clear()
	s.Tick = tick
	s.Records.Open(tick)
	s.Roster.commit()
}

// SlotOf returns 0 unless e was alive and replicated at the last commit.
func (s *Snapshot) SlotOf(e ecs.Entity) Slot {
	slot := dense.At(s.slotOf, e.ID())
	if node := &s.Nodes[slot]; node.Entity == e && node.Alive {
		return slot
	}
	return 0
}

// FetchEntity asks for the memory that SlotOf will read.
func (s *Snapshot) FetchEntity(e ecs.Entity) { cache.Fetch(&s.Nodes[dense.At(s.slotOf, e.ID())]) }

// Add gives a new entity a slot.
func (s *Snapshot) Add(e ecs.Entity, cohort *Cohort) Slot {
	slot := s.takeSlot(cohort)
	s.births++
	if s.BirthOf != nil {
		s.births = s.BirthOf(e)
	}
	s.Nodes[slot] = Node{Entity: e, Birth: s.births, Top: slot, Scope: s.DefaultScope, Alive: true, Newborn: true}
	*dense.Reach(&s.slotOf, e.ID()) = slot
	s.Born = append(s.Born, slot)
	s.Restructured.Add(slot)
	return slot
}

// Kill ends an entity. Its Node can still be read until the next commit. Its children must die or move too.
func (s *Snapshot) Kill(slot Slot) {
	node := &s.Nodes[slot]
	node.Alive = false
	for rank := range node.Shape.All() {
		s.Public[rank].remove(slot)
	}
	for bit := range dense.Ones(node.Personal) {
		s.PersonalColumn(bit).remove(slot)
	}
	s.Sights.Set(slot, nil)
	s.Sizes.Set(slot, nil)
	s.Pawns.Set(slot, nil)
	s.Remembered.Set(slot, nil)
	s.Priorities.Set(slot, nil)
	s.Keys.Set(slot, nil)
	s.Teleports.Delete(slot)
	if s.Tree.Parent(slot) != 0 {
		s.Tree.SetParent(slot, 0)
		s.Unhooked = append(s.Unhooked, slot)
	}
	s.Died = append(s.Died, slot)
}

// Fault notes something wrong with an entity, for ReportFaults.
func (s *Snapshot) Fault(slot Slot, err error) { s.FaultOf(s.Nodes[slot].Entity, err) }

// FaultOf is Fault for an entity that may have no slot.
func (s *Snapshot) FaultOf(e ecs.Entity, err error) {
	s.faults = append(s.faults, &ecs.EntityError{Entity: e, Err: err})
}

// ReportFaults comes once the commit has read the world, since the game's handler may change it.
func (s *Snapshot) ReportFaults() {
	for _, fault := range s.faults {
		s.Report(fault)
	}
	clear(s.faults)
	s.faults = dense.Empty(s.faults)
}

// Attribute is a component that few entities have, and that is never sent.
type Attribute[T comparable] struct {
	dense.Table[T]
	Changed dense.Set
}

// Set takes nil for an entity without the component, and reports whether that changed anything.
func (a *Attribute[T]) Set(slot Slot, value *T) bool {
	switch old := a.Find(slot); {
	case old == nil && value == nil, old != nil && value != nil && *old == *value:
		return false
	case value == nil:
		a.Delete(slot)
	default:
		*a.Put(slot) = *value
	}
	a.Changed.Add(slot)
	return true
}
