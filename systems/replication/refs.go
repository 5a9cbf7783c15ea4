package replication

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/sightline/sightline/ecs"
)

// This file keeps the references in a client's world in step with the entities that it holds.

func (m *Mirror) writeRefs(id NetID, c *mirrorColumn, value unsafe.Pointer) (changed bool) {
	for i, offset := range c.Plan.Refs {
		ref, target := (*ecs.Entity)(unsafe.Add(value, offset)), m.Ref(id, c.Column, i)
		m.noteRef(NetID(c.rows.Row(id)[len(c.Plan.Fields)+i]), target)
		changed, *ref = changed || *ref != target, target
	}
	return changed
}

// noteRef lets most spawns and removals pass without a look at every reference.
func (m *Mirror) noteRef(target NetID, resolved ecs.Entity) {
	if !resolved.IsZero() {
		m.remotes[target].referred = true
	} else if target != 0 {
		m.dangling = true
	}
}

func (m *Mirror) decode(id NetID, c *mirrorColumn, value unsafe.Pointer) {
	held := c.values.Get(id)
	held.resolved = held.resolved[:0]
	m.err = cmp.Or(m.err, c.Codec.Decode(value, held.newest().bytes, func(target NetID) ecs.Entity {
		e := m.resolve(target, held.newest().tick)
		if target != 0 {
			held.resolved = append(held.resolved, resolvedRef{target, e})
			m.referrers.Add(id)
			m.noteRef(target, e)
		}
		return e
	}))
}

// resolveAgain rewrites the references whose targets came or went, and notes that as a change.
func (m *Mirror) resolveAgain(ids []NetID) {
	for _, id := range ids {
		if !m.scene.Alive(m.remotes[id].entity) {
			continue
		}
		for i := range m.columns {
			if c := &m.columns[i]; c.has(id) && !m.isAhead(id, c) && m.resolveColumn(id, c) {
				m.note(id, c, false)
			}
		}
	}
}

func (m *Mirror) resolveColumn(id NetID, c *mirrorColumn) (changed bool) {
	if c.Plan != nil {
		return len(c.Plan.Refs) > 0 && m.writeRefs(id, c, m.scene.Ensure(m.remotes[id].entity, c.component))
	}
	held := c.values.Get(id)
	changed = slices.ContainsFunc(held.resolved, func(ref resolvedRef) bool {
		m.noteRef(ref.id, ref.entity)
		return m.resolve(ref.id, held.newest().tick) != ref.entity
	})
	if changed {
		m.write(id, c, true)
	}
	return changed
}
