package sightline

import "reflect"

// Tell hands a message to the server that simulates an entity, so that one system works alone and across the borders
// of a cluster. If that is this server, the handlers run at once, or inside a query when it ends. For a ghost they run
// on its worker, before the systems of a later tick. It does nothing to a dead entity, or on a client.
func Tell[T any](side Side, to Entity, message T) error {
	return side.sim().side.tell(to, reflect.ValueOf(&message))
}

// OnTell is called for each message of a type that [Tell] is given for an entity that this server simulates.
func OnTell[T any](s *Server, handle func(to Entity, message T)) {
	typ := reflect.TypeFor[T]()
	s.engine.Tells[typ] = append(s.engine.Tells[typ], func(to Entity, value reflect.Value) { handle(to, *value.Interface().(*T)) })
}
