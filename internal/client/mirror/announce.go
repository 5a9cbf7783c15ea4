package mirror

import "github.com/sightline/sightline/ecs"

// Announce calls the game for all that Show wrote, so that no callback sees half a frame.
func (m *Mirror) Announce() {
	for _, id := range m.shown {
		r := m.remotes[id]
		if r.keyed {
			m.Claimer.Arrived(r.key, r.entity, r.claimed)
		}
		if !r.claimed {
			m.call(m.Spawned, id)
		}
	}
	for _, id := range m.revived {
		m.announceStale(id, false)
	}
	m.announceChanges()
}

func (m *Mirror) announceStale(id LocalID, stale bool) {
	for _, callback := range m.Stale {
		if m.isOld(id) {
			callback(m.remotes[id].entity, stale)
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

func (m *Mirror) call(callbacks []func(ecs.Entity), id LocalID) {
	for _, callback := range callbacks {
		if e := m.remotes[id].entity; m.scene.Alive(e) {
			callback(e)
			m.scene.Flush()
		}
	}
}
