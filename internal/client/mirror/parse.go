package mirror

import (
	"errors"
	"fmt"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/frame"
	"github.com/sightline/sightline/internal/wire"
)

var errCycle = errors.New("attachments form a cycle")

// Parse reads the entities and stored values of a frame. After a fault in r, only Clear may follow.
func (m *Mirror) Parse(r *wire.Reader, tick uint64) {
	m.tick, m.applied = tick, m.applied<<(tick-m.tick)|1
	m.frameNews = frameNews{m.changes[:0], m.links[:0], m.revived[:0], m.shown[:0], m.removals[:0]}
	m.idWidth = frame.ReadIDWidth(r)
	m.parseNotices(r)
	m.parseUpdates(r)
	m.parseNotices(r)
	for len(m.sent.schema.Personal) > 0 && r.Flag() {
		id, bit := m.mustKnow(r, m.ReadID(r)), r.Choice(len(m.sent.schema.Personal), "a stored type's index")
		if id != 0 {
			m.parseChunk(r, id, m.sent.columns[len(m.sent.schema.Public)+bit])
		}
	}
	m.relink(r)
}

func (m *Mirror) note(id LocalID, c *column, gone bool) {
	if c.foreign != nil {
		m.copyForeign(id, c, gone)
		return
	}
	m.changes = append(m.changes, change{id, uint16(c.Index), gone})
}

func (m *Mirror) parseNotices(r *wire.Reader) {
	for r.Flag() {
		net, op := m.idWidth.ReadNotice(r)
		switch {
		case net == 0:
			r.Fail(errors.New("no entity has id 0"))
		case op == frame.Spawn:
			m.parseSpawn(r, m.enrol(net))
		case op != frame.Change:
			id := m.enrol(net)
			m.remotes[id].leaving = op
			m.removals = append(m.removals, removal{id, op})
		default:
			if id := m.mustKnow(r, net); id != 0 {
				m.parseChange(r, id, false)
			}
		}
	}
}

func (m *Mirror) parseSpawn(r *wire.Reader, id LocalID) {
	remote := &m.remotes[id]
	remote.known, remote.keyed = true, len(m.sent.schema.Prefabs) > 0 && r.Flag()
	if remote.keyed {
		remote.key, remote.keyed = ecs.Key(r.Uint()), m.prefab != nil
	}
	if remote.stale {
		remote.stale, m.revived = false, append(m.revived, id)
	}
	m.parseChange(r, id, true)
}

func (m *Mirror) parseChange(r *wire.Reader, id LocalID, spawning bool) {
	remote, partial := &m.remotes[id], r.Flag()
	if remote.partial && !partial {
		m.unshown = append(m.unshown, id)
	}
	remote.partial = partial
	if spawning || r.Flag() {
		link := m.idWidth.ReadLink(r)
		remote.piece, remote.orphan = link.Piece, false
		m.links = append(m.links, newLink{id, link.Above})
		m.parseState(r, id)
	}
	for len(m.sent.schema.Personal)+len(m.sent.schema.Referring) > 0 && r.Flag() {
		m.parseItem(r, id)
	}
}

// parseState replaces all of an entity's public components.
func (m *Mirror) parseState(r *wire.Reader, id LocalID) {
	remote := &m.remotes[id]
	if jumpedAt := frame.ReadTickBefore(r, m.tick); jumpedAt > remote.teleportedAt {
		remote.teleportedAt, remote.jumpedIn = jumpedAt, m.tick
	}
	before := remote.shape
	remote.shape, remote.updatedAt = frame.ReadShape(r, len(m.sent.public)), m.tick
	for rank := 0; rank < len(m.sent.public) && before != remote.shape; rank++ {
		if before.Has(rank) && !remote.shape.Has(rank) {
			m.dropColumn(id, m.sent.public[rank])
		}
	}
	for rank := range remote.shape.All() {
		m.parseWhole(r, id, m.sent.public[rank])
	}
}

func (m *Mirror) parseWhole(r *wire.Reader, id LocalID, c *column) {
	added := !c.rows.Has(id)
	if added {
		c.rows.Add(id)
	}
	c.row(id).Stamp(0)
	if frame.ReadWhole(r, c.Plan, c.words(id)) || added {
		m.note(id, c, false)
	}
}

func (m *Mirror) dropColumn(id LocalID, c *column) {
	if c.forget(id) {
		m.note(id, c, true)
	}
}

func (m *Mirror) parseItem(r *wire.Reader, id LocalID) {
	index, item := frame.ReadItem(r, len(m.sent.columns))
	c := m.sent.columns[index]
	switch personal := c.Bit != 0; {
	case item == frame.RefsItem && c.rows.Has(id):
		m.parseRefs(r, id, c)
	case item == frame.GoneItem && personal:
		m.dropColumn(id, c)
	case item == frame.WholeItem && c.Plan == nil:
		m.parseChunk(r, id, c)
	case item == frame.WholeItem && personal:
		m.parseWhole(r, id, c)
	case item == frame.StepItem && personal && c.rows.Has(id):
		c.layout.Apply(r, c.row(id), false)
		m.note(id, c, false)
	default:
		r.Fail(fmt.Errorf("an item does not fit the %s of entity %d", c.Name, m.remotes[id].net))
	}
}

// parseRefs notes no change, since what counts is whether the references resolve differently.
func (m *Mirror) parseRefs(r *wire.Reader, id LocalID, c *column) {
	refs := c.refs(id)
	for i := range c.Plan.Refs {
		refs[i] = uint64(m.ReadID(r))
	}
	refs[len(c.Plan.Refs)] = m.tick
	if c.foreign != nil {
		m.copyRefs(id, c)
	}
	m.referrers.Add(id)
	m.unresolved.Add(id)
}

func (m *Mirror) relink(r *wire.Reader) {
	for _, link := range m.links {
		var above LocalID
		if link.above != 0 {
			above = m.mustKnow(r, link.above)
		}
		if m.tree.Parent(link.id) != above {
			// Its position now counts from somewhere else.
			m.remotes[link.id].teleportedAt, m.remotes[link.id].jumpedIn = m.tick, m.tick
		}
		m.tree.SetParent(link.id, above)
	}
	firstClimb := m.climbs + 1
	for _, link := range m.links {
		m.climbs++
		id := link.id
		for ; id != 0 && m.remotes[id].climb < firstClimb; id = m.tree.Parent(id) {
			m.remotes[id].climb = m.climbs
		}
		if m.remotes[id].climb == m.climbs {
			r.Fail(errCycle)
		}
	}
}
