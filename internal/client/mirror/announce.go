package mirror

import "github.com/sightline/sightline/ecs"

// Announce calls the game for all that Show wrote, so that no callback sees half a frame.
func (m *Mirror) Announce() {
	for _, id := range m.shown {
		r := m.remotes[id]
		if r.keyed {
			m.Claimer.Arrived(r.key, r.entity, r.claimed)
		}
		if !r.claimed && !m.IsEarly(r.entity) {
			m.call(m.Spawned, id)
		}
	}
	for _, id := range m.revived {
		m.announceStale(id, false)
	}
	m.announceChanges()
}

func (m *Mirror) announceStale(id LocalID, stale bool) {
	switch e := m.remotes[id].entity; {
	case !m.isOld(id):
	case m.Holding:
		m.calls.Push(heldCall{tick: m.tick, entity: e, stale: stale})
	default:
		m.callStale(e, stale)
	}
}

func (m *Mirror) callStale(e ecs.Entity, stale bool) {
	for _, callback := range m.Stale {
		if m.scene.Alive(e) {
			callback(e, stale)
		}
	}
}

func (m *Mirror) announceChanges() {
	for _, c := range m.changes {
		if c.gone {
			m.call(m.Cleared[c.column], c.id)
		} else if callbacks := m.Changed[c.column]; len(callbacks) > 0 {
			m.call(callbacks, c.id)
		}
	}
	m.changes = m.changes[:0]
}

// call passes over an entity whose spawn is held back, since the game will find it as it then is.
func (m *Mirror) call(callbacks []func(ecs.Entity), id LocalID) {
	if e := m.remotes[id].entity; !m.IsEarly(e) {
		m.callEntity(callbacks, e)
	}
}

func (m *Mirror) callEntity(callbacks []func(ecs.Entity), e ecs.Entity) {
	for _, callback := range callbacks {
		if m.scene.Alive(e) {
			callback(e)
			m.scene.Flush()
		}
	}
}
