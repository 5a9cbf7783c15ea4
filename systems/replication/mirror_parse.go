package replication

import (
	"errors"
	"fmt"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/wire"
)

// maxIDWidth lets a client hold 16 million entities.
const maxIDWidth = 24

var (
	errOutOfOrder = errors.New("components are out of order")
	errCycle      = errors.New("attachments form a cycle")
)

// Parse reads what WriteEntities and WriteValues wrote. After a fault in r, only Clear may follow.
func (m *Mirror) Parse(r *wire.Reader, tick uint64) {
	m.tick = tick
	m.frameNews = frameNews{m.moved[:0], m.changes[:0], m.links[:0], m.revived[:0], m.shown[:0], m.removals[:0]}
	if m.idWidth = uint(r.Bits(idWidthBits)); m.idWidth > maxIDWidth {
		r.Fail(fmt.Errorf("ids of %d bits are past the limit of %d", m.idWidth, maxIDWidth))
	}
	m.parseUpdates(r)
	for r.Flag() {
		m.parseException(r)
	}
	for len(m.schema.Personal) > 0 && r.Flag() {
		id, bit := m.mustKnow(r, uint64(m.ReadID(r))), r.Choice(len(m.schema.Personal), "a stored type's index")
		if id != 0 {
			m.parseChunk(r, id, &m.columns[len(m.schema.Public)+bit])
		}
	}
	m.relink(r)
}

func (m *Mirror) parseUpdate(r *wire.Reader, id LocalID) {
	if r.Flag() {
		m.parseDifference(r, id, &m.columns[0])
		return
	}
	for count := len(m.schema.Public); ; {
		index := r.Choice(count+1, "a component's index")
		if index == count {
			if r.Flag() {
				m.remotes[id].teleportedAt = m.tick - r.Uint()
			}
			m.parseState(r, id)
			return
		}
		if m.parseDifference(r, id, &m.columns[index]); !r.Flag() {
			return
		}
	}
}

func (m *Mirror) note(id LocalID, c *mirrorColumn, gone bool) {
	m.changes = append(m.changes, change{id, uint16(c.Index), gone})
}

func (m *Mirror) parseDifference(r *wire.Reader, id LocalID, c *mirrorColumn) {
	if !c.rows.Has(id) {
		r.Fail(fmt.Errorf("entity %d has no %s to change", m.remotes[id].net, c.Name))
	} else if readDifference(r, c.Plan, c.rows.Row(id)) {
		m.note(id, c, false)
	}
}

func (m *Mirror) parseWhole(r *wire.Reader, id LocalID, c *mirrorColumn) {
	added := !c.rows.Has(id)
	if added {
		c.rows.Add(id)
	}
	if readWhole(r, c.Plan, c.rows.Row(id)) || added {
		m.note(id, c, false)
	}
}

func (m *Mirror) parseState(r *wire.Reader, id LocalID) {
	count := len(m.schema.Public)
	for index := 0; index <= count; index++ {
		for next := nextInState(r, index, count); index < next; index++ {
			m.dropColumn(id, &m.columns[index])
		}
		if index < count {
			m.parseWhole(r, id, &m.columns[index])
		}
	}
}

func (m *Mirror) dropColumn(id LocalID, c *mirrorColumn) {
	if c.forget(id) {
		m.note(id, c, true)
	}
}

func (m *Mirror) parseException(r *wire.Reader) {
	net, op := m.ReadID(r), spawnOp
	if !r.Flag() {
		op = opOfChoice(r.Bits(2))
	}
	if net == 0 {
		r.Fail(errors.New("no entity has id 0"))
		return
	}
	id := m.enrol(net)
	switch op {
	case spawnOp:
		m.parseSpawn(r, id)
	case updateOp:
		if m.mustKnow(r, uint64(net)) == 0 {
			return
		}
		if r.Flag() {
			m.parseLink(r, id)
		}
		if r.Flag() {
			m.parseUpdate(r, id)
		}
	default:
		m.remotes[id].leaving = op
		m.removals = append(m.removals, removal{id, op})
		return
	}
	for len(m.schema.Personal)+len(m.schema.Referring) > 0 && r.Flag() {
		m.parseItem(r, id)
	}
}

func (m *Mirror) parseSpawn(r *wire.Reader, id LocalID) {
	remote := &m.remotes[id]
	if remote.known = true; remote.stale {
		remote.stale, m.revived = false, append(m.revived, id)
	}
	if m.parseLink(r, id); r.Flag() {
		remote.teleportedAt = m.tick - r.Uint()
	}
	if remote.keyed = len(m.schema.Prefabs) > 0 && r.Flag(); remote.keyed {
		remote.key = ecs.Key(r.Uint())
	}
	m.parseState(r, id)
}

func (m *Mirror) parseLink(r *wire.Reader, id LocalID) {
	link, remote := newLink{id: id}, &m.remotes[id]
	if remote.piece, remote.orphan = false, false; r.Flag() {
		remote.piece = r.Flag()
		link.above = m.ReadID(r)
	}
	m.links = append(m.links, link)
}

func (m *Mirror) parseItem(r *wire.Reader, id LocalID) {
	c := &m.columns[r.Choice(len(m.columns), "a component's index")]
	switch item := r.Bits(2); {
	case item == goneItem:
		m.dropColumn(id, c)
	case item == differenceItem && c.Plan == nil:
		m.parseChunk(r, id, c)
	case item == differenceItem:
		m.parseDifference(r, id, c)
	case item == wholeItem && c.Plan != nil:
		m.parseWhole(r, id, c)
	case item == refsItem && c.rows.Has(id):
		m.parseRefs(r, id, c)
	default:
		r.Fail(fmt.Errorf("an item does not fit the %s of entity %d", c.Name, m.remotes[id].net))
	}
}

// parseRefs notes no change, since what counts is whether the references resolve differently.
func (m *Mirror) parseRefs(r *wire.Reader, id LocalID, c *mirrorColumn) {
	refs := c.rows.Row(id)[len(c.Plan.Fields):]
	for i := range c.Plan.Refs {
		refs[i] = uint64(m.ReadID(r))
	}
	refs[len(c.Plan.Refs)] = m.tick
	m.referrers.Add(id)
	m.unresolved.Add(id)
}

func (m *Mirror) relink(r *wire.Reader) {
	for _, link := range m.links {
		var above LocalID
		if link.above != 0 {
			above = m.mustKnow(r, uint64(link.above))
		}
		if m.tree.Parent(link.id) != above {
			m.remotes[link.id].teleportedAt = m.tick // its position now counts from somewhere else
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
