package mirror

import (
	"iter"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/frame"
	"github.com/sightline/sightline/internal/schema"
)

// This file is how prediction reads the server's state, whatever the world now holds.

// Len bounds the ids.
func (m *Mirror) Len() int { return len(m.remotes) }

// Has reports whether the server has sent a column of an id.
func (m *Mirror) Has(id LocalID, column *schema.Column) bool { return m.columns[column.Index].has(id) }

// Words returns the words of a plain column, or nil.
func (m *Mirror) Words(id LocalID, column *schema.Column) []uint64 {
	if c := &m.columns[column.Index]; c.rows.Has(id) {
		return c.words(id)
	}
	return nil
}

// Ref resolves one reference of a plain column that an id has.
func (m *Mirror) Ref(id LocalID, column *schema.Column, index int) ecs.Entity {
	refs := m.columns[column.Index].refs(id)
	return m.EntityAt(frame.NetID(refs[index]), refs[len(column.Plan.Refs)])
}

// Bytes returns the encoding of a stored value that an id has.
func (m *Mirror) Bytes(id LocalID, column *schema.Column) []byte {
	return m.columns[column.Index].values.Get(id).newest().bytes
}

// IsLeaving reports whether the frame in hand removes an id.
func (m *Mirror) IsLeaving(id LocalID) bool { return m.remotes[id].leaving != frame.Change }

// IsDestroyed reports whether it does so because the entity was despawned.
func (m *Mirror) IsDestroyed(id LocalID) bool { return m.remotes[id].leaving == frame.Destroyed }

// IsStale reports whether an id is remembered, and no longer received.
func (m *Mirror) IsStale(id LocalID) bool { return m.remotes[id].stale }

// TeleportedAt is the last tick at which an id is known to have jumped.
func (m *Mirror) TeleportedAt(id LocalID) uint64 { return m.remotes[id].teleportedAt }

// Placed visits, between Show and Announce, the ids that the player did not receive before this frame.
func (m *Mirror) Placed() iter.Seq[LocalID] {
	return func(yield func(LocalID) bool) {
		for _, ids := range [...][]LocalID{m.shown, m.revived} {
			for _, id := range ids {
				if !yield(id) {
					return
				}
			}
		}
	}
}

// Touched visits, between Show and Announce, the ids that were in the world before and whose column this frame changed.
func (m *Mirror) Touched(column *schema.Column) iter.Seq[LocalID] {
	return func(yield func(LocalID) bool) {
		for _, c := range m.changes {
			if int(c.column) == column.Index && !yield(c.id) {
				return
			}
		}
	}
}

// Held returns the entity that stands for an id, stale or not, or the zero entity.
func (m *Mirror) Held(id LocalID) ecs.Entity { return m.remotes[id].entity }

// Restore gives an entity in the world exactly the server's replicated state.
func (m *Mirror) Restore(id LocalID) {
	for _, column := range m.schema.Columns {
		m.RestoreColumn(id, column)
	}
}

// RestoreColumn is Restore for one column.
func (m *Mirror) RestoreColumn(id LocalID, column *schema.Column) {
	c := &m.columns[column.Index]
	m.write(id, c, c.has(id))
}

// Mend undoes a change to an entity's link. An entity that was removed through arche comes back with the next frame.
func (m *Mirror) Mend(id LocalID) {
	if r := &m.remotes[id]; !m.scene.Alive(r.entity) {
		m.unshown = append(m.unshown, id)
	} else if !r.orphan {
		m.writeLink(id)
	}
}
