package mirror

import (
	"errors"
	"fmt"

	"github.com/sightline/sightline/internal/delta"
	"github.com/sightline/sightline/internal/frame"
	"github.com/sightline/sightline/internal/wire"
)

// activity lists, by NetID, the entities that had a record in the last frame. The next has a record or a 0 for each.
type activity struct{ active, started, merged []LocalID }

func (m *Mirror) parseUpdates(r *wire.Reader) {
	kept := m.active[:0]
	if r.Flag() {
		for _, id := range m.active {
			if r.Flag() {
				m.parseRecord(r, id, true)
				kept = append(kept, id)
			}
		}
	}
	m.active, m.started = kept, m.started[:0]
	for r.Flag() {
		m.parseRun(r)
	}
	if len(m.started) > 0 {
		m.mergeStarted()
	}
}

func (m *Mirror) parseRun(r *wire.Reader) {
	run, net := frame.ReadRun(r, m.idWidth)
	if !run.Lagging && len(m.started) > 0 {
		r.Fail(errors.New("a frame has two runs of entities that begin to change"))
	}
	for more := true; more; net, more = run.ReadNext(r) {
		id := m.mustKnow(r, net)
		if id == 0 {
			return
		}
		if !run.Lagging {
			m.parseRecord(r, id, false)
			m.started = append(m.started, id)
		} else {
			m.parseLagging(r, id, run.Aged)
		}
	}
}

func (m *Mirror) parseLagging(r *wire.Reader, id LocalID, aged bool) {
	remote, basis := &m.remotes[id], frame.ReadBasis(r)
	if aged && basis == frame.Steady {
		remote.agedIn, remote.age = m.tick, uint8(min(m.tick-remote.updatedAt, frame.MaxGlide))
	} else if aged {
		remote.agedIn, remote.age = m.tick, frame.ReadAge(r)
	}
	if basis == frame.Nothing {
		m.parseState(r, id)
	} else {
		m.parseRecord(r, id, basis == frame.Steady)
	}
}

func (m *Mirror) mergeStarted() {
	merged, active := m.merged[:0], m.active
	for _, id := range m.started {
		before := 0
		for before < len(active) && m.remotes[active[before]].net < m.remotes[id].net {
			before++
		}
		merged, active = append(append(merged, active[:before]...), id), active[before:]
	}
	m.active, m.merged = append(merged, active...), m.active
}

// parseRecord reads a record after its first bit. If steady, the components of the entity's last record are predicted
// to change as they did then.
func (m *Mirror) parseRecord(r *wire.Reader, id LocalID, steady bool) {
	remote := &m.remotes[id]
	if remote.shape == (delta.Shape{}) {
		r.Fail(fmt.Errorf("entity %d has no component to change", remote.net))
		return
	}
	for rank, more := -1, true; more; more = r.Flag() {
		rank = delta.ReadComponentHead(r, &remote.shape, rank)
		c := m.sent.public[rank]
		row := c.row(id)
		c.layout.Apply(r, row, steady && row.ChangedAt() == remote.updatedAt)
		row.Stamp(m.tick)
		m.note(id, c, false)
	}
	remote.updatedAt = m.tick
}
