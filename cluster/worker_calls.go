package cluster

import (
	"fmt"
	"reflect"
	"unsafe"

	"github.com/sightline/sightline/cluster/internal/exact"
	"github.com/sightline/sightline/cluster/internal/replica"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/bridge"
	"github.com/sightline/sightline/spatial"
)

// rootOf returns the entity's own entry if that is too far away to know its root.
func (w *worker) rootOf(entity ecs.Entity) *replica.Entry {
	if w.Absent(entity) {
		return w.world.Of(entity)
	}
	return w.world.Of(w.inner.Scene.Root(entity))
}

func isWish(verb bridge.Verb) bool { return verb <= bridge.Reset }

// Call answers for a ghost from the ghost's own copy of the policy.
func (w *worker) Call(verb bridge.Verb, id ecs.PlayerID, entity ecs.Entity) bool {
	if (isWish(verb) || verb == bridge.MakePawn) && !w.inner.Snap.Roster.Known(id) {
		return false
	}
	e := w.world.Of(entity)
	if isWish(verb) {
		if e = w.rootOf(entity); e == nil {
			w.callWhenAdopted(verb, id, entity)
		}
	} else if verb == bridge.MakePawn {
		pawn := w.world.RefID(entity)
		w.broadcast(letter{kind: resignLetter, player: id, body: seal(&w.node, pawn)}, false)
		w.inner.Scene.Do(func() { w.resign(id, pawn) })
	}
	switch {
	case e == nil:
		return verb == bridge.MakePawn
	case w.atOnce(e):
		return w.do(verb, id, e)
	}
	w.mailTo(e, letter{kind: callLetter, player: id, body: seal(&w.node, verb)})
	return !isWish(verb) || e.Shown && w.do(verb, id, e)
}

func (w *worker) callWhenAdopted(verb bridge.Verb, id ecs.PlayerID, entity ecs.Entity) {
	w.inner.Scene.WhenAdopted(entity, id, func() { w.Call(verb, id, entity) })
}

// takeCall passes a wish on to the root, if its sender knew only a piece.
func (w *worker) takeCall(verb bridge.Verb, id ecs.PlayerID, e *replica.Entry) {
	if isWish(verb) && w.rootOf(e.Entity) != e {
		w.Call(verb, id, e.Entity)
	} else {
		w.do(verb, id, e)
	}
}

func (w *worker) do(verb bridge.Verb, id ecs.PlayerID, e *replica.Entry) (changed bool) {
	viewers := w.inner.Viewers
	switch verb {
	case bridge.Hide:
		changed = viewers.HideFrom(id, e.Entity)
	case bridge.Show:
		changed = viewers.ShowTo(id, e.Entity)
	case bridge.Reset:
		changed = viewers.Reset(id, e.Entity)
	case bridge.Despawn:
		w.inner.Scene.Despawn(e.Entity)
	case bridge.MarkDirty:
		w.inner.Audiences.MarkDirty(e.Entity)
	case bridge.Teleport:
		w.inner.Capture.Teleport(e.Entity)
		w.world.NoteTeleport(e, w.tick)
	case bridge.MakePawn:
		return ecs.Set(w.inner.Scene, e.Entity, ecs.Pawn{Player: id}) == nil
	default:
	}
	if isWish(verb) {
		w.world.NoteWish(e, id)
	}
	return changed
}

func (w *worker) Tell(to ecs.Entity, typ reflect.Type, value unsafe.Pointer) error {
	data, err := exact.For(typ).Append(nil, value, w.world)
	if err != nil {
		return fmt.Errorf("a %v cannot go to another worker: %w", typ, err)
	}
	w.mailTo(w.world.Of(to), letter{kind: tellLetter, body: seal(&w.node, tellBody{nameOf(typ), data})})
	return nil
}

// SeenAt goes by whether the player receives the entity now, as far as this worker can tell from what it has.
func (w *worker) SeenAt(id ecs.PlayerID, e ecs.Entity, tick float64) (spatial.Point, bool) {
	return w.inner.Rewinder.PlaceIf(e, tick, func(uint64) bool { return w.server.Receives(id, e) })
}
