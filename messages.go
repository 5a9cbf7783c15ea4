package sightline

import (
	"reflect"
	"unsafe"

	"github.com/sightline/sightline/internal/message"
	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/internal/server/events"
	"github.com/sightline/sightline/spatial"
)

// RegisterEvent registers a type that the server sends to clients: reliably, in order, and once.
func RegisterEvent[T any](s *Schema) {
	s.draft.AddMessage(&s.draft.Events, reflect.TypeFor[T](), schema.Message{})
}

// RegisterUnreliableEvent is for effects: an event that goes in one frame, and is lost with it.
func RegisterUnreliableEvent[T any](s *Schema) {
	s.draft.AddMessage(&s.draft.Events, reflect.TypeFor[T](), schema.Message{Unreliable: true})
}

// RegisterCommand registers a type that clients send to the server: reliably, in order, and once.
func RegisterCommand[T any](s *Schema) {
	s.draft.AddMessage(&s.draft.Commands, reflect.TypeFor[T](), schema.Message{})
}

// Recipients says who gets an event.
type Recipients = events.Recipients

// Involving is the players who receive all of these entities at this tick's commit.
func Involving(entities ...Entity) Recipients { return events.Involving(entities...) }

// Near is the players whose pawns are on a layer, within a ground distance of a place.
func Near(layer spatial.Layer, centre spatial.Point, radius float64) Recipients {
	return events.Near(layer, centre, radius)
}

// ToPlayers is these players. One who is named twice gets the event once.
func ToPlayers(players ...PlayerID) Recipients { return events.ToPlayers(players...) }

// ToTeam is a team's players.
func ToTeam(team TeamID) Recipients { return events.ToTeam(team) }

// ToEveryone is every player.
func ToEveryone() Recipients { return events.ToEveryone() }

// Emit sends an event with this tick's frames. An entity in it reads as empty for a player who does not receive it.
// If Emit fails, nobody gets the event. On a client it does nothing.
func Emit[T any](side Side, event T, to Recipients) error {
	s := side.sim()
	kind := s.schema.Events.Find(reflect.TypeFor[T]())
	if kind == nil {
		return unregistered[T]("RegisterEvent")
	}
	return s.side.emit(kind, reflect.ValueOf(&event), to)
}

// OnEvent is called for each event of a type, after its frame's spawns and before its removals.
func OnEvent[T any](c *Client, handle func(T)) {
	if typ := reflect.TypeFor[T](); c.schema.Events.Find(typ) != nil {
		erasedClient{c}.OnEvent(typ, func(event unsafe.Pointer) { handle(*(*T)(event)) })
	} else {
		c.misused(unregistered[T]("RegisterEvent"))
	}
}

// ErrBacklog is wrapped by the error of a [Send] that must wait until the server has acked earlier commands, and of a
// [Tell] or an [Emit] that must wait for a cluster's other nodes.
var ErrBacklog = message.ErrBacklog

// Send queues a command, which leaves with the next update and outlasts a resume.
func Send[T any](c *Client, command T) error {
	if c.schema.Commands.Find(reflect.TypeFor[T]()) == nil {
		return unregistered[T]("RegisterCommand")
	}
	return erasedClient{c}.Send(reflect.TypeFor[T](), unsafe.Pointer(&command))
}

// OnCommand is called for each command of a type, before the tick's systems. An entity in it is empty unless the sender
// receives it, or did within the last 60 ticks. A panic in handle goes to [OnFault], and ends the sender's session alone.
func OnCommand[T any](s *Server, handle func(from PlayerID, command T)) {
	if kind := s.schema.Commands.Find(reflect.TypeFor[T]()); kind != nil {
		s.driver.Commands.Add(kind, func(from PlayerID, value unsafe.Pointer) { handle(from, *(*T)(value)) })
	} else {
		s.misused(unregistered[T]("RegisterCommand"))
	}
}
