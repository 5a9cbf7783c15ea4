package sightline

import (
	"fmt"
	"reflect"

	"github.com/sightline/sightline/ecs"
)

// Tell hands a message to the server that simulates an entity, so that one system works alone and across the borders
// of a cluster. If that is this server, the handlers run at once, or inside a query when it ends. For a ghost they run
// on its worker, before the systems of a later tick. It does nothing to a dead entity, or on a client.
func Tell[T any](side Side, to Entity, message T) error {
	s, typ := side.sim(), reflect.TypeFor[T]()
	if s.server == nil {
		return nil
	}
	switch unmade := s.scene.PlaceholderIn(typ, reflect.ValueOf(&message).UnsafePointer()); {
	case len(s.server.engine.Tells[typ]) == 0:
		return fmt.Errorf("nothing handles a %v: call OnTell first", typ)
	case ecs.IsPlaceholder(to):
		return s.scene.Await(to, func(to Entity) { _ = Tell(side, to, message) }) // a new entity is on this server
	case ecs.IsPlaceholder(unmade):
		return s.scene.Await(unmade, func(Entity) { s.misused(Tell(side, to, message)) })
	case s.elsewhere(to):
		return s.server.driver.Entities.Tell(to, reflect.ValueOf(&message))
	default:
		s.scene.Do(func() { s.server.engine.Deliver(to, reflect.ValueOf(&message)) })
	}
	return nil
}

// OnTell is called for each message of a type that [Tell] is given for an entity that this server simulates.
func OnTell[T any](s *Server, handle func(to Entity, message T)) {
	typ := reflect.TypeFor[T]()
	s.engine.Tells[typ] = append(s.engine.Tells[typ], func(to Entity, value reflect.Value) { handle(to, *value.Interface().(*T)) })
}
