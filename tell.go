package sightline

import "reflect"

// Tell hands a message to the server that simulates an entity, so that one system works alone and across the borders
// of a cluster. If that is this server, the handlers run at once, or inside a query when it ends. For a ghost they run
// on its worker, before the systems of a later tick. It does nothing to a dead entity, or on a client.
//
// Across a border it counts once and in order, whatever crashes. It fails with [ErrBacklog] while too many messages wait.
func Tell[T any](side Side, to Entity, message T) error {
	return side.sim().side.tell(to, reflect.ValueOf(&message))
}

// OnTell is called for each message of a type that [Tell] is given for an entity that this server simulates.
func OnTell[T any](s *Server, handle func(to Entity, message T)) {
	typ := reflect.TypeFor[T]()
	s.engine.Tells[typ] = append(s.engine.Tells[typ], func(to Entity, value reflect.Value) { handle(to, *value.Interface().(*T)) })
}

// OnTellJointly is [OnTell] for a message that changes several entities together, as in a trade. The handler may write to
// every entity that the message names, as well as to the one that it is for. On one server it runs at once. A cluster
// first brings them to one worker, and one that has died meanwhile reads as empty.
func OnTellJointly[T any](s *Server, handle func(to Entity, message T)) {
	s.engine.Joint[reflect.TypeFor[T]()] = true
	OnTell(s, handle)
}
