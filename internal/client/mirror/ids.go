package mirror

import (
	"fmt"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/frame"
	"github.com/sightline/sightline/internal/wire"
)

// LocalID is a client's own number for a NetID, given out when a frame first names it. The client's tables go by
// these, so that their memory follows the entities that came, however large the ids.
type LocalID = uint32

// ReadID reads what Receiver.WriteID wrote.
func (m *Mirror) ReadID(r *wire.Reader) frame.NetID { return m.idWidth.ReadID(r) }

// enrol returns the LocalID of an id that is not 0, which may be new.
func (m *Mirror) enrol(net frame.NetID) LocalID {
	id := m.locals.Put(net)
	if *id == 0 {
		*id, m.remotes = LocalID(len(m.remotes)), append(m.remotes, remote{net: net})
	}
	return *id
}

// mustKnow fails r, and returns 0, for an id that no entity has.
func (m *Mirror) mustKnow(r *wire.Reader, net frame.NetID) LocalID {
	if id := m.locals.Get(net); m.remotes[id].known {
		return id
	}
	r.Fail(fmt.Errorf("entity %d was never spawned", net))
	return 0
}

// Local returns 0 unless e is an entity of the server's that the client holds.
func (m *Mirror) Local(e ecs.Entity) LocalID {
	if id := dense.At(m.localOf, e.ID()); m.remotes[id].entity == e {
		return id
	}
	return 0
}

// IDOf is Local for the id by which the server knows e.
func (m *Mirror) IDOf(e ecs.Entity) frame.NetID { return m.remotes[m.Local(e)].net }

// Entity returns the entity that the player receives under an id, or the zero entity.
func (m *Mirror) Entity(net frame.NetID) ecs.Entity { return m.EntityAt(net, m.tick+1) }

// EntityAt is Entity for an id as it was meant in the frame of an earlier tick.
func (m *Mirror) EntityAt(net frame.NetID, tick uint64) ecs.Entity {
	if id := m.locals.Get(net); tick > m.remotes[id].freedAt {
		return m.Received(id)
	}
	return ecs.Entity{}
}

// Received is Entity for a LocalID.
func (m *Mirror) Received(id LocalID) ecs.Entity {
	if r := &m.remotes[id]; !r.stale && m.scene.Alive(r.entity) {
		return r.entity
	}
	return ecs.Entity{}
}
