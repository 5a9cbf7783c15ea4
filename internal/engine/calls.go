package engine

import (
	"iter"
	"reflect"

	arche "github.com/mlange-42/arche/ecs"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/scenes"
	"github.com/sightline/sightline/internal/server/rewind"
)

// Verb is one of the game's calls that name an entity. A cluster sends its number.
type Verb uint8

// The verbs.
const (
	Hide Verb = iota
	Show
	Reset
	Despawn
	MarkDirty
	Teleport
	MakePawn
	Relist
)

// OnPolicy reports a verb that changes whether a player receives an object.
func (v Verb) OnPolicy() bool { return v <= Reset || v == Relist }

// Call makes a call on this engine's own world, and returns what the game's call does.
func (e *Engine) Call(verb Verb, player ecs.PlayerID, target ecs.Entity) bool {
	switch verb {
	case Hide:
		return e.Viewers.Policies.HideFrom(player, target)
	case Show:
		return e.Viewers.Policies.ShowTo(player, target)
	case Relist:
		return e.Viewers.Policies.Relist(player, target)
	case Reset:
		return e.Viewers.Policies.Reset(player, target)
	case Despawn:
		e.Scene.Spawner.Despawn(target)
	case MarkDirty:
		e.Audiences.MarkDirty(target)
	case Teleport:
		e.Capture.Teleport(target)
	case MakePawn:
		if e.Snap.Roster.Known(player) {
			e.Audiences.Pawns.Assign(e.Scene, player, target)
			return true
		}
	}
	return false
}

// Tell delivers a message to an entity of this engine's own: at once, or when the open query ends.
func (e *Engine) Tell(to ecs.Entity, message reflect.Value) error {
	e.Scene.Deferred.Do(func() { e.Deliver(to, message) })
	return nil
}

// Deliver runs the game's handlers of a message, for as long as its entity lives.
func (e *Engine) Deliver(to ecs.Entity, message reflect.Value) {
	for _, handle := range e.Tells[message.Type().Elem()] {
		if e.Scene.Alive(to) {
			handle(to, message)
		}
	}
}

// Receives reports whether a player received an entity at the last commit.
func (e *Engine) Receives(player ecs.PlayerID, target ecs.Entity) bool {
	p := e.Snap.Roster.Find(player)
	return p != nil && e.Viewers.Viewer(p).Holds(e.Snap.SlotOf(target))
}

// LookBack answers from the frames that this engine has sent the player. It needs lag compensation.
func (e *Engine) LookBack(player ecs.PlayerID, target ecs.Entity, tick float64) (rewind.View, bool) {
	if receiver := e.Host.Receiver(player); e.Rewinder.HasFrames(player, receiver) {
		return e.Rewinder.Drawn(receiver, target, tick)
	}
	return e.LookBackWithoutFrames(player, target, tick)
}

// LookBackWithoutFrames goes by whether the player receives the entity now. Player 0 is the server, which sees all.
func (e *Engine) LookBackWithoutFrames(player ecs.PlayerID, target ecs.Entity, tick float64) (rewind.View, bool) {
	view, alive := e.Rewinder.Everything(target, tick)
	return view, alive && (player == 0 || e.Receives(player, target))
}

// Each visits the entities that have a component, and then makes the changes that the loop has held up.
func Each[T any](scene *scenes.Scene, id ecs.ID) iter.Seq2[ecs.Entity, *T] {
	return func(yield func(ecs.Entity, *T) bool) {
		for q := scene.Query(arche.All(id), arche.Mask{}); q.Next(); {
			if !yield(q.Entity(), (*T)(q.Get(id))) {
				q.Close()
				break
			}
		}
		scene.Deferred.Flush()
	}
}
