package mirror

import (
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/frame"
)

// Reason is why an entity left a client's world.
type Reason uint8

// The reasons.
const (
	// Hidden means that the player no longer receives it. It may live or not.
	Hidden Reason = iota
	// Destroyed means that it was despawned while the player received it.
	Destroyed
)

func (r Reason) String() string {
	if r == Destroyed {
		return "destroyed"
	}
	return "hidden"
}

// remover takes entities out of the world, and freezes those that are remembered.
type remover struct {
	parts
	writer    *Writer
	announcer *Announcer
	overdue   []overdue
	// released is the last tick whose removals need not wait for the drawn moment.
	released uint64
	ids      []LocalID
}

// overdue is an entity that has lost its id, but stays in the world for the sake of a child whose own removal or new
// link was put off. Guessing that child's fate would give the game a wrong reason, or remove what the player receives.
type overdue struct {
	entity ecs.Entity
	why    Reason
	// heldUntil is the tick that the drawn moment must reach first, or 0.
	heldUntil uint64
}

func (r *remover) remove() {
	state := r.state
	r.takeOutOverdue()
	if len(state.removals) == 0 {
		return
	}
	for _, gone := range state.removals {
		state.refs.unsettle(state.remotes[gone.id].net)
		if gone.op != frame.Stale {
			r.leaveFrom(gone.id)
			state.forget(gone.id)
		}
	}
	r.ids = r.ids[:0]
	for _, gone := range state.removals {
		remote := &state.remotes[gone.id]
		if gone.op == frame.Stale && remote.known && !remote.stale {
			r.freeze(gone.id)
			r.ids = append(r.ids, gone.id)
		}
		remote.leaving = frame.Change
	}
	r.takeOutOverdue()
	r.writer.writeChanges()
	r.writer.resolveAgain()
	if r.hooks.Recorder != nil {
		r.hooks.Recorder.Changed()
	}
	for _, id := range r.ids {
		r.announcer.announceStale(id, true)
	}
	r.announcer.announceChanges()
}

func (r *remover) freeze(id LocalID) {
	r.state.freeze(id)
	if r.entities.isOld(id) {
		r.writer.writeLink(id)
		if !r.hooks.Holding {
			r.scene.Ensure(r.entities.Held(id), r.scene.IDs.Stale)
		}
		if r.hooks.Recorder != nil {
			r.hooks.Recorder.Linked(r.entities.Held(id))
		}
	}
}

// leaveFrom takes out those of an id and all beneath it that the frame in hand removes.
func (r *remover) leaveFrom(top LocalID) {
	if r.entities.Held(top).IsZero() {
		return
	}
	r.ids = r.state.tree.AppendSubtree(r.ids[:0], top)
	for _, id := range slices.Backward(r.ids) {
		switch r.state.remotes[id].leaving {
		case frame.Hidden:
			r.leave(id, Hidden)
		case frame.Destroyed:
			r.leave(id, Destroyed)
		}
	}
}

// leave takes an entity out of the world, now or as soon as it can.
func (r *remover) leave(id LocalID, why Reason) {
	gone := overdue{entity: r.entities.Held(id), why: why}
	if gone.entity.IsZero() {
		return
	}
	if r.hooks.Recorder != nil {
		r.hooks.Recorder.Left(gone.entity)
	}
	if r.hooks.Holding && r.scene.Alive(gone.entity) {
		gone.heldUntil = r.state.tick
		r.entities.depart(id)
	}
	if !r.takeOutIfBare(gone) {
		r.scene.Drop(gone.entity, r.scene.IDs.Predicted)
		r.overdue = append(r.overdue, gone)
	}
	r.entities.bindings[id] = binding{}
}

func (r *remover) takeOutOverdue() {
	for before := 0; len(r.overdue) != before; {
		before = len(r.overdue)
		r.overdue = slices.DeleteFunc(r.overdue, r.takeOutIfBare)
	}
}

// takeOutIfBare reports false, and does nothing, while an entity of the server's hangs from the one that is gone.
func (r *remover) takeOutIfBare(gone overdue) bool {
	if gone.heldUntil > r.released {
		return false
	}
	if r.scene.Alive(gone.entity) && slices.ContainsFunc(r.scene.Hierarchy.AppendChildren(nil, gone.entity), func(child ecs.Entity) bool {
		return !r.scene.World.HasUnchecked(child, r.scene.IDs.Pending)
	}) {
		return false
	}
	r.takeOut(gone.entity, gone.why)
	return true
}

// takeOut calls the game while the entity can still be read.
func (r *remover) takeOut(e ecs.Entity, why Reason) {
	for _, callback := range r.hooks.Removed {
		if r.scene.Alive(e) {
			callback(e, why)
		}
	}
	r.entities.forgetDeparture(e)
	r.scene.Spawner.Despawn(e)
}

// takeOutAll goes by the world's links, since a bad frame may have spoilt the state's.
func (r *remover) takeOutAll() {
	var beneath []ecs.Entity
	for _, top := range r.entities.bindings {
		if !r.scene.Alive(top.entity) {
			continue
		}
		beneath = append(beneath[:0], top.entity)
		for i := 0; i < len(beneath); i++ {
			beneath = r.scene.Hierarchy.AppendChildren(beneath, beneath[i])
		}
		for _, e := range slices.Backward(beneath) {
			r.takeOut(e, Hidden)
		}
	}
	r.takeOutOverdue()
}
