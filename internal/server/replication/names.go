package replication

import (
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/frame"
	"github.com/sightline/sightline/internal/scenes"
	"github.com/sightline/sightline/internal/snapshot"
	"github.com/sightline/sightline/systems/visibility"
)

// Names turns a client's ids into entities, and entities into its ids, for commands, inputs and events. Those may speak of
// what the player has lately lost.
type Names struct {
	snap   *snapshot.Snapshot
	viewer *visibility.Viewer
	*table
	departed departures
	// Start is the tick in which the client was given its first ids.
	Start uint64
}

// Given visits the ids that were given in this tick, or all that are in use.
func (n *Names) Given(all bool, visit func(id netID, since uint64, e ecs.Entity)) {
	slots := n.viewer.Gained
	if all || n.Start == n.snap.Tick {
		slots = n.viewer.AppendHeld(nil)
	}
	for _, at := range slots {
		id := n.ids.Get(at)
		visit(id, n.entries[id].since, n.snap.Nodes[at].Entity)
	}
}

func (n *Names) idOf(e ecs.Entity) netID { return n.ids.Get(n.snap.SlotOf(e)) }

// Resolve returns the living entity that an id named in the frame of tick seenAt, if the player receives it now or did
// within GraceTicks. Otherwise it returns the zero entity.
func (n *Names) Resolve(scene *scenes.Scene, id netID, seenAt uint64) ecs.Entity {
	if e := n.lookBack(id, seenAt); scene.Alive(e) {
		return e
	}
	return ecs.Entity{}
}

// Received reports whether the player received an entity at a tick within GraceTicks.
func (n *Names) Received(e ecs.Entity, tick uint64) bool {
	if id := n.idOf(e); id != 0 && n.entries[id].since <= tick {
		return true
	}
	for d := range n.departed.with(byEntityID, e.ID()) {
		if d.entity == e && d.since <= tick && tick < d.until {
			return true
		}
	}
	return false
}

func (n *Names) lookBack(id netID, seenAt uint64) ecs.Entity {
	if int(id) < len(n.entries) {
		if e := &n.entries[id]; e.slot != 0 && e.since <= seenAt {
			return n.snap.Nodes[e.slot].Entity
		}
	}
	for d := range n.departed.with(byNetID, id) {
		if d.until+frame.GraceTicks <= n.snap.Tick {
			break
		}
		if d.since <= seenAt {
			if d.remembered && n.idOf(d.entity) == 0 {
				break // whether the command took effect would tell whether it still stands
			}
			return d.entity
		}
	}
	return ecs.Entity{}
}

// Name is how an event names an entity to one client. Unlike an id, it is never taken for a later entity.
type Name struct {
	id    netID
	since uint64
}

// Of names an entity that the player receives, or is told in this tick was destroyed. Otherwise it returns false.
func (n *Names) Of(e ecs.Entity) (Name, bool) {
	if id := n.idOf(e); id != 0 {
		return Name{id, n.entries[id].since}, true
	}
	if len(n.viewer.Lost) == 0 {
		return Name{}, false
	}
	for d := range n.departed.with(byEntityID, e.ID()) {
		if name := (Name{d.id, d.since}); d.entity == e && d.until == n.snap.Tick {
			id, _ := n.Address(name)
			return name, id != 0
		}
	}
	return Name{}, false
}

// Address returns the id under which the frame just written can speak of a name, or 0 if it no longer can.
// It is not ready while the entity's spawn has been put off.
func (n *Names) Address(name Name) (id netID, ready bool) {
	if name.id == 0 || int(name.id) >= len(n.entries) || n.entries[name.id].since != name.since {
		return 0, true
	}
	switch e := &n.entries[name.id]; {
	case e.slot != 0:
		return name.id, n.isShown(name.id)
	case e.fate == frame.Destroyed:
		return name.id, true
	}
	return 0, true
}

func (n *Names) noteDeparture(id netID, entity ecs.Entity, remembered bool) {
	schema := n.snap.Schema
	if len(schema.Commands)+len(schema.Inputs)+len(schema.Events) == 0 {
		return
	}
	n.departed.add(departure{id: id, entity: entity, since: n.entries[id].since, until: n.snap.Tick, remembered: remembered})
}
