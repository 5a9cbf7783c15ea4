package mirror

import (
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/frame"
	"github.com/sightline/sightline/internal/scenes"
	"github.com/sightline/sightline/internal/schema"
)

// Entities pairs the server's ids with the entities of the client's world.
type Entities struct {
	scene    *scenes.Scene
	state    *State
	bindings []binding              // by LocalID
	localOf  []LocalID              // by entity id
	departed dense.Table[departure] // by entity id
	// departedAs has, by NetID, the id of the last departed entity that had it.
	departedAs dense.Table[uint32]
}

type binding struct {
	entity  ecs.Entity // zero while it is not in the world
	shownAt uint64
	claimed bool
}

// A departure is an entity that has lost its id, and waits for the drawn moment.
type departure struct {
	entity ecs.Entity
	net    frame.NetID
	// It had the id in the frames from shownAt to tick.
	shownAt, tick uint64
	// earlier is the entity id of the departure before it with the same NetID.
	earlier uint32
}

func (es *Entities) bind(id LocalID, e ecs.Entity, claimed bool) {
	*dense.Reach(&es.bindings, id), *dense.Reach(&es.localOf, e.ID()) = binding{e, es.state.tick, claimed}, id
	es.state.shown = append(es.state.shown, id)
}

// Held returns the entity that stands for an id, stale or not, or the zero entity.
func (es *Entities) Held(id LocalID) ecs.Entity { return dense.At(es.bindings, id).entity }

// IsClaimed reports whether a predicted entity stands for an id.
func (es *Entities) IsClaimed(id LocalID) bool { return dense.At(es.bindings, id).claimed }

func (es *Entities) isAlive(id LocalID) bool { return es.scene.Alive(es.Held(id)) }

// isNew reports whether the frame in hand brought an id into the world.
func (es *Entities) isNew(id LocalID) bool { return dense.At(es.bindings, id).shownAt == es.state.tick }

// isOld reports whether an id was in the world before this frame, and still is.
func (es *Entities) isOld(id LocalID) bool { return !es.isNew(id) && es.isAlive(id) }

// Local returns 0 unless e is an entity of the server's that the client holds.
func (es *Entities) Local(e ecs.Entity) LocalID {
	if id := dense.At(es.localOf, e.ID()); es.Held(id) == e {
		return id
	}
	return 0
}

// IDOf is Local for the id by which the server knows e.
func (es *Entities) IDOf(e ecs.Entity) frame.NetID { return es.state.remotes[es.Local(e)].net }

// NamedAt is the tick since which e has had its id, or 0.
func (es *Entities) NamedAt(e ecs.Entity) uint64 { return es.state.remotes[es.Local(e)].spawnedIn }

// LastID is IDOf, also for an entity that has departed.
func (es *Entities) LastID(e ecs.Entity) frame.NetID {
	if es.IsDeparted(e) {
		return es.departed.Get(e.ID()).net
	}
	return es.IDOf(e)
}

// Received is Held for an entity that the player still receives.
func (es *Entities) Received(id LocalID) ecs.Entity {
	if !es.state.remotes[id].stale && es.isAlive(id) {
		return es.Held(id)
	}
	return ecs.Entity{}
}

// Find is Received for the server's id.
func (es *Entities) Find(net frame.NetID) ecs.Entity { return es.FindAt(net, es.state.tick+1) }

// FindAt is Find for an id as it was meant in the frame of an earlier tick.
func (es *Entities) FindAt(net frame.NetID, tick uint64) ecs.Entity {
	if id := es.state.locals.Get(net); tick > es.state.remotes[id].freedAt {
		return es.Received(id)
	}
	return ecs.Entity{}
}

// FoundThen is what Find returned in a frame whose removals are not yet released.
func (es *Entities) FoundThen(net frame.NetID, tick uint64) (e ecs.Entity) {
	if b := dense.At(es.bindings, es.state.locals.Get(net)); b.shownAt <= tick {
		e = b.entity
	}
	later := es.state.tick + 1
	for d := es.departed.Get(es.departedAs.Get(net)); d.net == net && tick <= d.tick && d.tick < later; d = es.departed.Get(d.earlier) {
		if d.shownAt <= tick {
			e = d.entity
		}
		later = d.tick
	}
	if !es.scene.Alive(e) {
		return ecs.Entity{}
	}
	return e
}

// Ref resolves one reference of a plain column that an id has.
func (es *Entities) Ref(id LocalID, column *schema.Column, index int) ecs.Entity {
	refs := es.state.columns[column.Index].refs(id)
	return es.FindAt(frame.NetID(refs[index]), refs[len(column.Plan.Refs)])
}

// IsDeparted reports whether the server has removed e, which stays only to be drawn.
func (es *Entities) IsDeparted(e ecs.Entity) bool {
	return es.departed.Len() > 0 && es.departed.Get(e.ID()).entity == e && !e.IsZero()
}

func (es *Entities) depart(id LocalID) {
	e, net := es.Held(id), es.state.remotes[id].net
	last := es.departedAs.Put(net)
	*es.departed.Put(e.ID()) = departure{e, net, es.bindings[id].shownAt, es.state.tick, *last}
	*last = e.ID()
}

func (es *Entities) forgetDeparture(e ecs.Entity) {
	if !es.IsDeparted(e) {
		return
	}
	if net := es.departed.Get(e.ID()).net; es.departedAs.Get(net) == e.ID() {
		es.departedAs.Delete(net)
	}
	es.departed.Delete(e.ID())
}
