package guest

import (
	"errors"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/schema"
)

// This file has the part of the game's calls that needs no type argument, which the bindings for other languages share.

// Holder lets this module's packages reach the guest of a client that embeds it, which games cannot.
type Holder interface{ held() *Guest }

// Of takes a *sightline.Client.
func Of(client Holder) *Guest { return client.held() }

func (g *Guest) held() *Guest { return g }

// Listen adds a callback to the mirror's Changed or Cleared.
func (g *Guest) Listen(byColumn [][]func(ecs.Entity), column *schema.Column, callback func(ecs.Entity)) {
	if column.Audience != schema.Server { // which never comes
		byColumn[column.Index] = append(byColumn[column.Index], func(e ecs.Entity) { g.Scene.Faults.Guard(func() { callback(e) }) })
	}
}

// OnEvent adds a handler.
func (g *Guest) OnEvent(kind *schema.Message, handle func(event codec.Pointer)) {
	g.Inbox.Handlers.Add(kind, func(_ ecs.PlayerID, event codec.Pointer) { g.Scene.Faults.Guard(func() { handle(event) }) })
}

// Send queues a command.
func (g *Guest) Send(kind *schema.Message, command codec.Pointer) error {
	if g.Ended != nil {
		return errors.Join(errors.New("the command was not sent"), g.Ended)
	}
	return g.Commands.Send(kind, command, g.Mirror)
}

// Unannounced reports that e is in the world, though the drawn moment has not reached its spawn. Systems find it.
func (g *Guest) Unannounced(e ecs.Entity) bool {
	return g.Mirror.Announcer.IsEarly(e) && !g.Predictor.Simulating()
}
