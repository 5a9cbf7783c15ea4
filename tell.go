package sightline

import "reflect"

// Tell delivers a message to the [OnTell] handlers of whichever server simulates an entity. So a system that uses it works
// the same on one server and in a cluster. If this server simulates the entity, the handlers run at once, or when the open
// query ends. For a ghost they run on its worker, before the systems of a later tick. It does nothing for a dead entity,
// or on a client.
//
// Between workers, messages arrive in order and exactly once, even if nodes crash. It fails if the type has no handler,
// and with [ErrBacklog] while too many messages are waiting.
func Tell[T any](side Side, to Entity, message T) error {
	return side.sim().side.tell(to, reflect.ValueOf(&message))
}

// OnTell adds a handler for a type of message. It is called when [Tell] addresses an entity that this server simulates.
func OnTell[T any](s *Server, handle func(to Entity, message T)) {
	typ := reflect.TypeFor[T]()
	s.engine.Tells[typ] = append(s.engine.Tells[typ], func(to Entity, value reflect.Value) { handle(to, *value.Interface().(*T)) })
}

// OnTellJointly is [OnTell] for a message that changes several entities together, as in a trade. The handler may write to
// every entity that the message names, as well as to the one that it is addressed to. On a single server it runs at once.
// A cluster first moves them all to one worker, and any that has died meanwhile reads as the zero entity.
func OnTellJointly[T any](s *Server, handle func(to Entity, message T)) {
	s.engine.Joint[reflect.TypeFor[T]()] = true
	OnTell(s, handle)
}
