package mirror

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/frame"
)

// This file keeps the references in a client's world in step with the entities that it holds.

// references lets an entity that comes or goes find those that refer to it, with no look at the others.
type references struct {
	referrers  dense.Set // the ids with a column that can hold references
	unresolved dense.Set // those of them that resolveAgain must look at
	// mentions has every reference that was written to the world. It is made anew once it has doubled, since one that
	// is overwritten stays in it.
	mentions []mention
	latest   dense.Table[uint32] // by target: 1 + the place of its last mention
	renewAt  int
}

type mention struct {
	referrer LocalID
	earlier  uint32 // as in latest
}

func (rs *references) mention(referrer LocalID, target frame.NetID) {
	if target != 0 {
		latest := rs.latest.Put(target)
		rs.mentions = append(rs.mentions, mention{referrer, *latest})
		*latest = uint32(len(rs.mentions))
	}
}

func (m *Mirror) unsettleReferrers(target LocalID) {
	net := m.remotes[target].net
	for at := m.latest.Get(net); at != 0; at = m.mentions[at-1].earlier {
		m.unresolved.Add(m.mentions[at-1].referrer)
	}
	m.latest.Delete(net)
}

func (m *Mirror) writeRefs(id LocalID, c *column, value unsafe.Pointer) (changed bool) {
	for i, offset := range c.Plan.Refs {
		ref, target := (*ecs.Entity)(unsafe.Add(value, offset)), m.Ref(id, c.Column, i)
		m.mention(id, frame.NetID(c.refs(id)[i]))
		changed, *ref = changed || *ref != target, target
	}
	return changed
}

func (m *Mirror) decode(id LocalID, c *column, value unsafe.Pointer) {
	held := c.values.Get(id)
	held.resolved = held.resolved[:0]
	err := c.Codec.Decode(value, held.newest().bytes, func(target frame.NetID) ecs.Entity {
		e := m.EntityAt(target, held.newest().tick)
		if target != 0 {
			held.resolved = append(held.resolved, resolvedRef{target, e})
			m.referrers.Add(id)
			m.mention(id, target)
		}
		return e
	})
	m.err = cmp.Or(m.err, m.retryIfPanicked(id, c, err))
}

// resolveAgain rewrites the references whose targets came or went, and notes that as a change.
func (m *Mirror) resolveAgain() {
	const leastRenewed = 1024
	renew := len(m.mentions) > max(m.renewAt, leastRenewed)
	if renew {
		m.mentions, m.latest = m.mentions[:0], dense.Table[uint32]{}
		for _, id := range m.referrers.Keys() {
			m.unresolved.Add(id)
		}
	}
	for _, id := range m.unresolved.Keys() {
		if !m.scene.Alive(m.remotes[id].entity) {
			continue
		}
		for i := range m.columns {
			if c := &m.columns[i]; c.has(id) && !m.isAhead(id, c) && m.resolveColumn(id, c) {
				m.note(id, c, false)
			}
		}
	}
	m.unresolved.Clear()
	if renew {
		m.renewAt = 2*len(m.mentions) + m.referrers.Len()
	}
}

func (m *Mirror) resolveColumn(id LocalID, c *column) (changed bool) {
	if c.Plan != nil {
		return len(c.Plan.Refs) > 0 && m.writeRefs(id, c, m.scene.Ensure(m.remotes[id].entity, c.component))
	}
	held := c.values.Get(id)
	changed = slices.ContainsFunc(held.resolved, func(ref resolvedRef) bool {
		m.mention(id, ref.target)
		return m.EntityAt(ref.target, held.newest().tick) != ref.entity
	})
	if changed {
		m.write(id, c, true)
	}
	return changed
}
