package sightline

import (
	"reflect"

	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/message"
	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/internal/server/events"
	"github.com/sightline/sightline/spatial"
)

// RegisterEvent registers a type that the server sends to clients: reliably, in order, and once.
func RegisterEvent[T any](s *Schema) {
	s.draft.AddMessage(&s.draft.Events, reflect.TypeFor[T](), schema.Message{})
}

// RegisterUnreliableEvent registers an event for effects. It goes in one frame if there is room, and is never sent again.
func RegisterUnreliableEvent[T any](s *Schema) {
	s.draft.AddMessage(&s.draft.Events, reflect.TypeFor[T](), schema.Message{Unreliable: true})
}

// RegisterCommand registers a type that clients send to the server: reliably, in order, and once.
func RegisterCommand[T any](s *Schema) {
	s.draft.AddMessage(&s.draft.Commands, reflect.TypeFor[T](), schema.Message{})
}

// Recipients says who gets an event. Make one with [Involving], [Near], [ToPlayers], [ToTeam] or [ToEveryone].
type Recipients = events.Recipients

// Involving addresses the players who receive all of these entities at this tick's commit. It takes from 1 to 64.
func Involving(entities ...Entity) Recipients { return events.Involving(entities...) }

// Near addresses the players whose pawns are on a layer and within radius of centre along the ground, and their
// spectators.
func Near(layer spatial.Layer, centre spatial.Point, radius float64) Recipients {
	return events.Near(layer, centre, radius)
}

// ToPlayers addresses these players. One who is named twice gets the event once.
func ToPlayers(players ...PlayerID) Recipients { return events.ToPlayers(players...) }

// ToTeam addresses a team's players and their spectators.
func ToTeam(team TeamID) Recipients { return events.ToTeam(team) }

// ToEveryone addresses every player.
func ToEveryone() Recipients { return events.ToEveryone() }

// Emit sends an event with this tick's frames. For a player who does not receive an entity in it, that field is the zero
// entity. If Emit fails, nobody gets the event. On a client it does nothing.
func Emit[T any](side Side, event T, to Recipients) error {
	s := side.sim()
	kind := s.schema.Events.Find(reflect.TypeFor[T]())
	if kind == nil {
		return unregistered[T]("RegisterEvent")
	}
	return s.side.emit(kind, reflect.ValueOf(&event), to)
}

// OnEvent adds a handler for a type of event. It runs after the spawns of the event's frame, and before its removals.
func OnEvent[T any](c *Client, handle func(T)) {
	if kind := c.schema.Events.Find(reflect.TypeFor[T]()); kind != nil {
		c.guest.OnEvent(kind, func(event codec.Pointer) { handle(*(*T)(event)) })
	} else {
		c.misused(unregistered[T]("RegisterEvent"))
	}
}

// ErrBacklog means that a queue is full, and the call may succeed later. The error of [Send] wraps it while too many
// commands are unacked, and those of [Tell] and [Emit] while too much waits for a cluster's other nodes.
var ErrBacklog = message.ErrBacklog

// Send queues a command for the next update to send. It arrives even if the connection breaks and the session is resumed.
func Send[T any](c *Client, command T) error {
	kind := c.schema.Commands.Find(reflect.TypeFor[T]())
	if kind == nil {
		return unregistered[T]("RegisterCommand")
	}
	return c.guest.Send(kind, codec.Pointer(&command))
}

// OnCommand adds a handler for a type of command. It runs before the tick's systems. An entity in the command is the zero
// entity unless the sender receives it, or did within the last 60 ticks. A panic in handle goes to [OnFault], and ends
// only the sender's session.
func OnCommand[T any](s *Server, handle func(from PlayerID, command T)) {
	if kind := s.schema.Commands.Find(reflect.TypeFor[T]()); kind != nil {
		s.driver.Commands.Add(kind, func(from PlayerID, value codec.Pointer) { handle(from, *(*T)(value)) })
	} else {
		s.misused(unregistered[T]("RegisterCommand"))
	}
}
