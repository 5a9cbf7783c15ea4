package mirror

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/frame"
)

// Show writes the parsed frame's spawns and changes to the world. It fails if a value cannot be decoded.
func (m *Mirror) Show() error {
	// The order of ids is that of age or distance. The frame's is that of urgency.
	slices.SortFunc(m.links, func(a, b newLink) int { return cmp.Compare(m.remotes[a.id].net, m.remotes[b.id].net) })
	for _, link := range m.links {
		m.showFrom(link.id)
	}
	for _, c := range m.changes {
		if r := &m.remotes[c.id]; r.shownAt != m.tick && !m.scene.Alive(r.entity) {
			m.showFrom(c.id) // the game removed it through arche, but the server has the last word
		}
	}
	for _, id := range m.unshown {
		if m.remotes[id].known && m.remotes[id].leaving == frame.Change {
			m.showFrom(id)
		}
	}
	m.unshown = m.unshown[:0]
	for id := range m.Placed() {
		m.unsettleReferrers(id)
	}
	for _, id := range m.shown {
		m.writeLink(id)
		for i := range m.columns {
			if c := &m.columns[i]; !m.remotes[id].claimed || !m.isAhead(id, c) {
				m.write(id, c, c.has(id))
			}
		}
	}
	for _, link := range m.links {
		if m.isOld(link.id) {
			m.writeLink(link.id)
		}
	}
	for _, id := range m.revived {
		if m.isOld(id) {
			m.scene.Drop(m.remotes[id].entity, m.scene.IDs.Stale)
		}
	}
	m.writeChanges()
	m.resolveAgain()
	if m.Recorder != nil {
		m.record()
	}
	return m.err
}

// isOld reports whether an id was in the world before this frame, and still is.
func (m *Mirror) isOld(id LocalID) bool {
	return m.remotes[id].shownAt != m.tick && m.scene.Alive(m.remotes[id].entity)
}

// canShow reports whether an id that is not in the world may enter it.
func (m *Mirror) canShow(id LocalID) bool {
	r, above := &m.remotes[id], m.tree.Parent(id)
	return !r.orphan && !r.partial && (above == 0 || m.scene.Alive(m.remotes[above].entity))
}

// showFrom makes entities for an id and for all that waited beneath it, if its parent is in the world.
func (m *Mirror) showFrom(id LocalID) {
	if m.scene.Alive(m.remotes[id].entity) || !m.canShow(id) {
		return
	}
	m.scratch = m.tree.AppendSubtree(m.scratch[:0], id)
	for _, id := range m.scratch {
		if r := &m.remotes[id]; r.keyed && !m.scene.Alive(r.entity) && m.canShow(id) {
			m.claim(id)
		}
		switch r := &m.remotes[id]; {
		case r.shownAt == m.tick:
		case m.scene.Alive(r.entity):
			m.writeLink(id)
		case m.canShow(id):
			m.bind(id, m.newEntity(id), false)
		}
	}
}

func (m *Mirror) newEntity(id LocalID) ecs.Entity {
	m.components = append(m.components[:0], m.scene.IDs.Replicated)
	for i := range m.columns {
		if c := &m.columns[i]; !c.Stored && c.has(id) {
			m.components = append(m.components, c.component)
		}
	}
	if m.remotes[id].stale {
		m.components = append(m.components, m.scene.IDs.Stale)
	}
	return m.scene.World.NewEntity(m.components...)
}

func (m *Mirror) bind(id LocalID, e ecs.Entity, claimed bool) {
	r := &m.remotes[id]
	r.entity, r.shownAt, r.claimed, m.shown = e, m.tick, claimed, append(m.shown, id)
	*dense.Reach(&m.localOf, e.ID()) = id
}

// claim pairs pieces by age: ids that come together are given out oldest first.
func (m *Mirror) claim(root LocalID) {
	ids := slices.DeleteFunc(m.tree.AppendChildren(nil, root), func(id LocalID) bool {
		return !m.remotes[id].piece || m.scene.Alive(m.remotes[id].entity)
	})
	slices.SortFunc(ids, func(a, b LocalID) int { return cmp.Compare(m.remotes[a].net, m.remotes[b].net) })
	var prefab ecs.PrefabID
	if m.prefab.has(root) {
		prefab = ecs.PrefabID(m.prefab.words(root)[0])
	}
	for i, e := range m.Claimer.Claim(m.remotes[root].key, prefab, len(ids)) {
		if i == 0 {
			m.bind(root, e, true)
		} else {
			m.bind(ids[i-1], e, true)
		}
	}
}

func (m *Mirror) writeLink(id LocalID) {
	r := &m.remotes[id]
	m.scene.SetLink(r.entity, m.remotes[m.tree.Parent(id)].entity, r.piece)
}

// isAhead reports whether the world holds a prediction of a column, which only a rollback may overwrite.
func (m *Mirror) isAhead(id LocalID, c *column) bool {
	return c.Predicted && m.scene.World.HasUnchecked(m.remotes[id].entity, m.scene.IDs.Predicted)
}

func (m *Mirror) write(id LocalID, c *column, present bool) {
	e := m.remotes[id].entity
	switch {
	case c.Stored && present:
		value := c.store.Find(e)
		if value == nil {
			value = c.Codec.New()
		}
		m.decode(id, c, value)
		c.store.Put(e, value)
	case c.Stored:
		c.store.Remove(e)
	case !present:
		m.scene.Drop(e, c.component)
	default:
		m.writeValue(id, c, m.scene.Ensure(e, c.component))
	}
}

func (m *Mirror) writeValue(id LocalID, c *column, value unsafe.Pointer) {
	if c.Plan == nil {
		m.decode(id, c, value)
		return
	}
	m.err = cmp.Or(m.err, c.Plan.Store(value, c.words(id)))
	m.writeRefs(id, c, value)
}
