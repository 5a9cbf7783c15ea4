package replication

import (
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/schema"
)

// Remove carries out the parsed frame's removals, after its events have fired. Children go before their parents.
func (m *Mirror) Remove() error {
	if len(m.removals) == 0 {
		return nil
	}
	for _, gone := range m.removals {
		if gone.op != staleOp {
			m.remove(gone)
		}
	}
	staled := m.scratch[:0]
	for _, gone := range m.removals {
		if r := &m.remotes[gone.id]; gone.op == staleOp && r.known && !r.stale {
			m.freeze(gone.id)
			staled = append(staled, gone.id)
		}
		m.remotes[gone.id].leaving = updateOp
	}
	m.writeChanges()
	m.resolveAgain(m.referrers.Keys())
	for _, id := range staled {
		m.announceStale(id, true)
	}
	m.announceChanges()
	return m.err
}

func (m *Mirror) freeze(id NetID) {
	m.remotes[id].stale = true
	if m.isOld(id) {
		m.scene.Ensure(m.remotes[id].entity, m.scene.IDs.Stale)
	}
	for i := range m.columns {
		if c := &m.columns[i]; c.Audience != schema.Everyone {
			m.dropColumn(id, c)
		}
	}
}

// remove also takes out of the world what hangs beneath, should its own removal or its new link have been put off.
func (m *Mirror) remove(gone removal) {
	m.scratch = m.tree.AppendSubtree(m.scratch[:0], gone.id)
	for _, id := range slices.Backward(m.scratch) {
		r := &m.remotes[id]
		if r.leaving == destroyedOp || r.leaving != hiddenOp && gone.op == destroyedOp {
			m.takeOut(id, Destroyed)
		} else {
			m.takeOut(id, Hidden)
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
	m.referrers.Keep(gone.id, false)
	m.remotes[gone.id] = remote{freedAt: m.tick}
}

// takeOut calls the game while the entity can still be read.
func (m *Mirror) takeOut(id NetID, why Reason) {
	e := m.remotes[id].entity
	for _, callback := range m.Removed {
		if m.scene.Alive(e) {
			callback(e, why)
		}
	}
	m.scene.Despawn(e)
	m.remotes[id].entity = ecs.Entity{}
}

// Clear removes every entity as hidden, and starts again from nothing.
func (m *Mirror) Clear() {
	for id := range m.remotes {
		m.takeOutBeneath(m.remotes[id].entity)
	}
	callbacks, claimer := m.Callbacks, m.Claimer
	*m = *NewMirror(m.scene, m.schema)
	m.Callbacks, m.Claimer = callbacks, claimer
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
		m.takeOut(m.IDOf(e), Hidden)
	}
}
