package mirror

import (
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/frame"
	"github.com/sightline/sightline/internal/schema"
)

// Remove carries out the parsed frame's removals, after its events have fired. Children go before their parents.
func (m *Mirror) Remove() error {
	m.takeOutOverdue()
	if len(m.removals) == 0 {
		return nil
	}
	for _, gone := range m.removals {
		m.unsettleReferrers(gone.id)
		if gone.op != frame.Stale {
			m.remove(gone)
		}
	}
	staled := m.scratch[:0]
	for _, gone := range m.removals {
		if r := &m.remotes[gone.id]; gone.op == frame.Stale && r.known && !r.stale {
			m.freeze(gone.id)
			staled = append(staled, gone.id)
		}
		m.remotes[gone.id].leaving = frame.Change
	}
	m.takeOutOverdue()
	m.writeChanges()
	m.resolveAgain()
	if m.Recorder != nil {
		m.Recorder.Changed()
	}
	for _, id := range staled {
		m.announceStale(id, true)
	}
	m.announceChanges()
	return m.err
}

func (m *Mirror) freeze(id LocalID) {
	m.remotes[id].stale = true
	if !m.remotes[id].piece { // only a top is remembered, though its leaving its parent may have been put off
		m.tree.SetParent(id, 0)
		m.remotes[id].orphan = false
	}
	if m.isOld(id) {
		m.writeLink(id)
		m.scene.Ensure(m.remotes[id].entity, m.scene.IDs.Stale)
		if m.Recorder != nil {
			m.Recorder.Linked(m.remotes[id].entity)
		}
	}
	for i := range m.columns {
		if c := &m.columns[i]; c.Audience != schema.Everyone {
			m.dropColumn(id, c)
		}
	}
	for _, c := range m.sent.foreign {
		if c.Audience != schema.Everyone {
			c.forget(id)
		}
	}
}

// overdue is an entity that has lost its id, but stays in the world for the sake of a child whose own removal or new
// link was put off. Guessing that child's fate would give the game a wrong reason, or remove what the player receives.
type overdue struct {
	entity ecs.Entity
	why    Reason
	// heldUntil is the tick that the drawn moment must reach first, or 0.
	heldUntil uint64
}

func (m *Mirror) remove(gone removal) {
	if !m.remotes[gone.id].entity.IsZero() {
		m.scratch = m.tree.AppendSubtree(m.scratch[:0], gone.id)
		for _, id := range slices.Backward(m.scratch) {
			m.leave(&m.remotes[id])
		}
	}
	for child := m.tree.FirstChild(gone.id); child != 0; child = m.tree.FirstChild(gone.id) {
		m.tree.SetParent(child, 0)
		m.remotes[child].orphan = true
	}
	m.tree.SetParent(gone.id, 0)
	for i := range m.columns {
		m.columns[i].forget(gone.id)
	}
	for _, c := range m.sent.foreign {
		c.forget(gone.id)
	}
	m.referrers.Keep(gone.id, false)
	m.remotes[gone.id] = remote{net: m.remotes[gone.id].net, freedAt: m.tick}
}

// leave takes an entity out of the world, now or as soon as it can, if the frame in hand removes it.
func (m *Mirror) leave(r *remote) {
	if r.leaving != frame.Hidden && r.leaving != frame.Destroyed {
		return
	}
	gone := overdue{entity: r.entity, why: Hidden}
	if m.Recorder != nil {
		m.Recorder.Left(r.entity)
	}
	if m.Holding && m.scene.Alive(r.entity) {
		gone.heldUntil = m.tick
		m.depart(r)
	}
	if r.leaving == frame.Destroyed {
		gone.why = Destroyed
	}
	if !m.takeOutIfBare(gone) {
		m.scene.Drop(gone.entity, m.scene.IDs.Predicted)
		m.overdue = append(m.overdue, gone)
	}
	r.entity = ecs.Entity{}
}

func (m *Mirror) takeOutOverdue() {
	for before := 0; len(m.overdue) != before; {
		before = len(m.overdue)
		m.overdue = slices.DeleteFunc(m.overdue, m.takeOutIfBare)
	}
}

// takeOutIfBare reports false, and does nothing, while an entity of the server's hangs from the one that is gone.
func (m *Mirror) takeOutIfBare(gone overdue) bool {
	if gone.heldUntil > m.released {
		return false
	}
	if m.scene.Alive(gone.entity) && slices.ContainsFunc(m.scene.AppendChildren(nil, gone.entity), func(child ecs.Entity) bool {
		return !m.scene.World.HasUnchecked(child, m.scene.IDs.Pending)
	}) {
		return false
	}
	m.takeOut(gone.entity, gone.why)
	return true
}

// takeOut calls the game while the entity can still be read.
func (m *Mirror) takeOut(e ecs.Entity, why Reason) {
	for _, callback := range m.Removed {
		if m.scene.Alive(e) {
			callback(e, why)
		}
	}
	m.forgetDeparture(e)
	m.scene.Despawn(e)
}

// Clear removes every entity as hidden, and starts again from nothing. Nothing may be held back.
func (m *Mirror) Clear() {
	for id := range m.remotes {
		m.takeOutBeneath(m.remotes[id].entity)
	}
	m.takeOutOverdue()
	callbacks, claimer, delay, adapter := m.Callbacks, m.Claimer, m.Delay, m.adapter
	*m = *New(m.scene, m.schema)
	m.Callbacks, m.Claimer, m.Delay = callbacks, claimer, delay
	m.Adapt(adapter)
}

// takeOutBeneath goes by the world's links, since a bad frame may have spoilt the mirror's.
func (m *Mirror) takeOutBeneath(top ecs.Entity) {
	if !m.scene.Alive(top) {
		return
	}
	beneath := []ecs.Entity{top}
	for i := 0; i < len(beneath); i++ {
		beneath = m.scene.AppendChildren(beneath, beneath[i])
	}
	for _, e := range slices.Backward(beneath) {
		m.takeOut(e, Hidden)
	}
}
