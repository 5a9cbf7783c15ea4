package replication

import (
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/frame"
	"github.com/sightline/sightline/internal/scenes"
)

// Resolve returns the living entity that an id named in the frame of tick seenAt, if the player receives it now or did
// within GraceTicks. Otherwise it returns the zero entity.
func (r *Receiver) Resolve(scene *scenes.Scene, id netID, seenAt uint64) ecs.Entity {
	if e := r.lookBack(id, seenAt); scene.Alive(e) {
		return e
	}
	return ecs.Entity{}
}

// Received reports whether the player received an entity at a tick within GraceTicks.
func (r *Receiver) Received(e ecs.Entity, tick uint64) bool {
	if id := r.IDOf(e); id != 0 && r.entries[id].since <= tick {
		return true
	}
	for d := range r.departed.with(byEntityID, e.ID()) {
		if d.entity == e && d.since <= tick && tick < d.until {
			return true
		}
	}
	return false
}

func (r *Receiver) lookBack(id netID, seenAt uint64) ecs.Entity {
	if int(id) < len(r.entries) {
		if e := &r.entries[id]; e.slot != 0 && e.since <= seenAt {
			return r.Snap.Nodes[e.slot].Entity
		}
	}
	for d := range r.departed.with(byNetID, id) {
		if d.until+frame.GraceTicks <= r.Snap.Tick {
			break
		}
		if d.since <= seenAt {
			if d.remembered && r.IDOf(d.entity) == 0 {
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

// NameOf names an entity that the player receives, or is told in this tick was destroyed. Otherwise it returns false.
func (r *Receiver) NameOf(e ecs.Entity) (Name, bool) {
	if id := r.IDOf(e); id != 0 {
		return Name{id, r.entries[id].since}, true
	}
	if len(r.viewer.Lost) == 0 {
		return Name{}, false
	}
	for d := range r.departed.with(byEntityID, e.ID()) {
		if name := (Name{d.id, d.since}); d.entity == e && d.until == r.Snap.Tick {
			id, _ := r.Address(name)
			return name, id != 0
		}
	}
	return Name{}, false
}

// Address returns the id under which the frame just written can speak of a name, or 0 if it no longer can.
// It is not ready while the entity's spawn has been put off.
func (r *Receiver) Address(name Name) (id netID, ready bool) {
	if name.id == 0 || int(name.id) >= len(r.entries) || r.entries[name.id].since != name.since {
		return 0, true
	}
	switch e := &r.entries[name.id]; {
	case e.slot != 0:
		return name.id, r.isShown(name.id)
	case e.fate == frame.Destroyed:
		return name.id, true
	}
	return 0, true
}
