package sightline

import (
	"errors"
	"iter"
	"reflect"

	arche "github.com/mlange-42/arche/ecs"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/scenes"
)

// Get returns e's component, or nil if e is dead or lacks it. You may write through the pointer, and need not mark the
// change. The pointer is valid until any entity or component is added or removed.
func Get[T any](side Side, e Entity) *T {
	s := side.sim()
	s.scene.Deferred.Flush()
	if s.absent(e) {
		return nil
	}
	return scenes.Get[T](s.scene, e)
}

// Set writes e's component, adding it if it is missing. It does nothing to a dead entity. If the type holds a pointer, it
// is not set, and the next Tick or Update fails: keep such a value in [StoreOf].
func Set[T any](side Side, e Entity, value T) {
	if s := side.sim(); s.isDistant(e) {
		s.scene.Faults.Report(&ecs.EntityError{Entity: e, Err: errDistant})
	} else if err := scenes.Set(s.scene, e, value); err != nil && !errors.Is(err, ecs.ErrDead) {
		s.misused(err)
	}
}

// Remove takes a component off e, if it is there.
func Remove[T any](side Side, e Entity) {
	if ecs.IsPlaceholder(e) {
		side.sim().await(e, func(e Entity) { Remove[T](side, e) })
		return
	}
	scenes.Remove[T](side.sim().scene, e)
}

// ComponentID returns arche's id for a component. The first call for a type must be made outside any query.
func ComponentID[T any](side Side) ID { return arche.ComponentID[T](side.sim().World) }

// All visits every entity that has a component, in arche's order. The loop is an open query.
func All[T any](side Side) iter.Seq2[Entity, *T] {
	return func(yield func(Entity, *T) bool) { each(side.sim(), false, yield) }
}

// Simulated is [All] for systems. It visits only what this side simulates, so it skips a cluster's ghosts, and on a client
// every entity that is not predicted.
func Simulated[T any](side Side) iter.Seq2[Entity, *T] {
	return func(yield func(Entity, *T) bool) { each(side.sim(), true, yield) }
}

func each[T any](s *Sim, simulated bool, yield func(Entity, *T) bool) {
	s.scene.Deferred.Flush()
	id, known := s.scene.Types.LookUp(reflect.TypeFor[T]())
	if !known {
		return
	}
	var q Query
	if simulated {
		q = s.Query(id)
	} else {
		q = s.scene.Query(arche.All(id), arche.Mask{})
	}
	visit(s, &q, id, yield)
	s.scene.Deferred.Flush()
}

// visit closes the query however the loop ends: at its last entity, by a break, or by a panic.
func visit[T any](s *Sim, q *Query, id ID, yield func(Entity, *T) bool) {
	open := true
	defer func() {
		if open {
			q.Close()
		}
	}()
	for q.Next() {
		if e := q.Entity(); !s.absent(e) && !s.unannounced(e) && !yield(e, (*T)(q.Get(id))) {
			return
		}
	}
	open = false
}

// StoreOf returns the store for a type that may hold slices, strings, maps and pointers. Its values are sent if the
// type was given to [ReplicateStored], and otherwise stay on this side.
func StoreOf[T any](side Side) Store[T] { return scenes.StoreOf[T](side.sim().scene) }

// MarkChanged makes the next commit send e's component or stored value, for a type that was registered with [Manual]. On a
// client it does nothing.
func MarkChanged[T any](side Side, e Entity) {
	s := side.sim()
	if s.schema.Column(reflect.TypeFor[T]()) == nil {
		s.misused(unregistered[T]("Replicate or ReplicateStored"))
	} else {
		s.side.markChanged(reflect.TypeFor[T](), e)
	}
}
