package sightline

import (
	"reflect"

	"github.com/sightline/sightline/internal/client/mirror"
)

// Reason is why an entity left a client's world.
type Reason = mirror.Reason

// The reasons for a removal.
const (
	Hidden    = mirror.Hidden    // the player no longer receives it; it may live or not
	Destroyed = mirror.Destroyed // it was despawned while the player received it
)

// OnSpawned is called for each entity that comes into the world, parents first, once its whole frame is written.
// For a predicted spawn that is when it is predicted.
func (c *Client) OnSpawned(callback func(Entity)) {
	c.guest.Mirror.Spawned = append(c.guest.Mirror.Spawned, guarded1(c.Sim, callback))
}

// OnRemoved is called for each entity that leaves the world, children first, while it can still be read.
func (c *Client) OnRemoved(callback func(Entity, Reason)) {
	c.guest.Mirror.Removed = append(c.guest.Mirror.Removed, guarded2(c.Sim, callback))
}

// OnStale is called when a [Remembered] entity goes out of sight and is frozen, and when it is seen again.
func (c *Client) OnStale(callback func(e Entity, stale bool)) {
	c.guest.Mirror.Stale = append(c.guest.Mirror.Stale, guarded2(c.Sim, callback))
}

// OnChanged is called when a component or a stored value comes to, or changes on, an entity that the client held already.
func OnChanged[T any](c *Client, callback func(Entity)) {
	listen[T](c, c.guest.Mirror.Changed, callback)
}

// OnCleared is called when the client loses a component or a stored value, but keeps its entity.
func OnCleared[T any](c *Client, callback func(Entity)) {
	listen[T](c, c.guest.Mirror.Cleared, callback)
}

func listen[T any](c *Client, byColumn [][]func(Entity), callback func(Entity)) {
	if column := c.schema.Column(reflect.TypeFor[T]()); column == nil {
		c.misused(unregistered[T]("Replicate"))
	} else {
		c.guest.Listen(byColumn, column, callback)
	}
}

// OnConnect is called with the first frame of each connection and of each room, before that frame's other callbacks.
func (c *Client) OnConnect(callback func()) {
	c.guest.OnConnected = append(c.guest.OnConnected, func() { c.scene.Faults.Guard(callback) })
}

// OnDisconnect is called when a connection ends, whether or not the client will resume.
func (c *Client) OnDisconnect(callback func(cause error)) {
	c.guest.OnDisconnected = append(c.guest.OnDisconnected, guarded1(c.Sim, callback))
}
