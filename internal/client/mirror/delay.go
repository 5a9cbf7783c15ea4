package mirror

import (
	"math/bits"
	"unsafe"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/frame"
	"github.com/sightline/sightline/internal/schema"
)

// Recorder is told what each frame does to the world, before the game is.
type Recorder interface {
	// Appeared is told whether the spawn waits for the drawn moment.
	Appeared(e ecs.Entity, held bool)
	Linked(e ecs.Entity)
	// Changed may call Touched.
	Changed()
	Left(e ecs.Entity)
}

// Delay lets a game that draws hear of things at the moment that it draws.
type Delay struct {
	// Holding keeps spawns, removals and staleness back until Release. The world has each entity from the frame that
	// brings it until its removal is released.
	Holding  bool
	Recorder Recorder
	// Player's own entities are announced at once.
	Player ecs.PlayerID
}

// held is what waits for the drawn moment.
type held struct {
	calls    dense.Queue[heldCall]
	released uint64
	early    dense.Table[ecs.Entity] // by entity id
	departed dense.Table[departure]  // by entity id
	// departedAs has, by NetID, the id of the last departed entity that had it.
	departedAs dense.Table[uint32]
	// applied has a bit for each recent frame: the lowest for the newest.
	applied uint64
}

type heldCall struct {
	tick         uint64
	entity       ecs.Entity
	spawn, stale bool
}

// A departure is an entity that has lost its id, and waits for the drawn moment.
type departure struct {
	entity ecs.Entity
	net    frame.NetID
	tick   uint64
	// earlier is the entity id of the departure before it with the same NetID.
	earlier uint32
}

// IsEarly reports whether e is in the world, though the game has not yet been told of it.
func (m *Mirror) IsEarly(e ecs.Entity) bool { return m.early.Len() > 0 && m.early.Get(e.ID()) == e }

// IsDeparted reports whether the server has removed e, which stays only to be drawn.
func (m *Mirror) IsDeparted(e ecs.Entity) bool {
	return m.departed.Len() > 0 && m.departed.Get(e.ID()).entity == e && !e.IsZero()
}

// LastID is IDOf, also for an entity that has departed.
func (m *Mirror) LastID(e ecs.Entity) frame.NetID {
	if m.IsDeparted(e) {
		return m.departed.Get(e.ID()).net
	}
	return m.IDOf(e)
}

// EntityThen is what Entity returned in a frame whose removals are not yet released.
func (m *Mirror) EntityThen(net frame.NetID, tick uint64) (e ecs.Entity) {
	if r := &m.remotes[m.locals.Get(net)]; r.shownAt <= tick {
		e = r.entity
	}
	later := m.tick + 1
	for d := m.departed.Get(m.departedAs.Get(net)); d.net == net && tick <= d.tick && d.tick < later; d = m.departed.Get(d.earlier) {
		e, later = d.entity, d.tick
	}
	if !m.scene.Alive(e) {
		return ecs.Entity{}
	}
	return e
}

func (m *Mirror) depart(r *remote) {
	last := m.departedAs.Put(r.net)
	*m.departed.Put(r.entity.ID()) = departure{r.entity, r.net, m.tick, *last}
	*last = r.entity.ID()
}

func (m *Mirror) forgetDeparture(e ecs.Entity) {
	if !m.IsDeparted(e) {
		return
	}
	if net := m.departed.Get(e.ID()).net; m.departedAs.Get(net) == e.ID() {
		m.departedAs.Delete(net)
	}
	m.departed.Delete(e.ID())
}

// ReleaseSpawns calls the game for the spawns and the staleness that were held back, up to a tick.
func (m *Mirror) ReleaseSpawns(tick uint64) {
	for m.calls.Len() > 0 && m.calls.At(0).tick <= tick {
		call := m.calls.Pop()
		if !call.spawn {
			m.callStale(call.entity, call.stale)
			continue
		}
		if m.IsEarly(call.entity) {
			m.early.Delete(call.entity.ID())
		}
		m.callEntity(m.Spawned, call.entity)
	}
}

// ReleaseRemovals carries out the removals that were held back, up to a tick.
func (m *Mirror) ReleaseRemovals(tick uint64) {
	m.released = min(tick, m.tick)
	m.takeOutOverdue()
}

// record ends Show.
func (m *Mirror) record() {
	for _, id := range m.shown {
		r := &m.remotes[id]
		held := m.Holding && !r.keyed && !r.claimed && (m.Player == 0 || m.scene.Owner(r.entity) != m.Player)
		if held {
			*m.early.Put(r.entity.ID()) = r.entity
			m.calls.Push(heldCall{tick: m.tick, entity: r.entity, spawn: true})
		}
		m.Recorder.Appeared(r.entity, held)
	}
	for _, link := range m.links {
		if m.isOld(link.id) {
			m.Recorder.Linked(m.remotes[link.id].entity)
		}
	}
	m.Recorder.Changed()
}

// Value returns the server's value of a component that the frame in hand has changed, or nil if there is none.
// It writes to spare if the world has a prediction.
func (m *Mirror) Value(id LocalID, column *schema.Column, spare unsafe.Pointer) unsafe.Pointer {
	c := &m.columns[column.Index]
	switch {
	case !m.isAhead(id, c):
		return m.scene.World.GetUnchecked(m.remotes[id].entity, c.component)
	case !c.has(id):
		return nil
	}
	m.writeValue(id, c, spare)
	return spare
}

// Glide returns for how many ticks an entity has been on its way to its state in this frame, or 0 if it jumped there.
// age leaves out the frames that never came.
func (m *Mirror) Glide(id LocalID) (took, age uint8) {
	r := &m.remotes[id]
	if r.jumpedIn == m.tick {
		return 0, 0
	}
	age = 1
	if r.agedIn == m.tick {
		age = r.age
	}
	return min(age+uint8(bits.TrailingZeros64(m.applied>>age)), frame.MaxGlide), age
}

// IsClaimed reports whether a predicted entity stands for an id.
func (m *Mirror) IsClaimed(id LocalID) bool { return m.remotes[id].claimed }
