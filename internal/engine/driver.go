package engine

import (
	"reflect"

	arche "github.com/mlange-42/arche/ecs"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/message"
	"github.com/sightline/sightline/internal/server/host"
	"github.com/sightline/sightline/internal/server/rewind"
	"github.com/sightline/sightline/systems/visibility"
	"github.com/sightline/sightline/transport"
)

// Driver is all that differs between a single server, a worker and a gateway. A server gets its own when it is made.
type Driver struct {
	Stages   Stages
	Players  Players
	Entities Entities
	Layers   Layers
	// Callbacks and Commands are where the game's go.
	Callbacks *host.Callbacks
	Commands  *message.Handlers
	// Observe adds one of the game's observers to a list of the engine's.
	Observe func(*[]visibility.Observer, visibility.Observer)
	// Drain, if it is set, brings the clients up to the last tick before a shutdown.
	Drain func(reason string)
}

// Stages are one tick. A server calls them in this order.
type Stages interface {
	// Next returns the tick's number.
	Next() uint64
	Receive()
	// Simulate is given the game's systems. If they fail, the tick ends there.
	Simulate(systems func() error) error
	// Commit begins with the capture.
	Commit() error
	Output()
}

// Players answers the game's calls on players.
type Players interface {
	Players() []ecs.PlayerID
	AddPlayer() ecs.PlayerID
	AddPlayerAs(identity string) ecs.PlayerID
	Identity(player ecs.PlayerID) string
	FindPlayer(identity string) ecs.PlayerID
	// PlayersOf lists those who are in the game with an identity, oldest first.
	PlayersOf(identity string) []ecs.PlayerID
	RemovePlayer(player ecs.PlayerID, why transport.Closed) bool
	SetBudget(player ecs.PlayerID, bytesPerSecond int) bool
	SetTeam(player ecs.PlayerID, team ecs.TeamID) bool
	Spectate(player ecs.PlayerID, watch visibility.Watch)
}

// Entities answers the game's calls on entities.
type Entities interface {
	Borders
	Call(verb Verb, player ecs.PlayerID, e ecs.Entity) bool
	Acquire(player ecs.PlayerID, e ecs.Entity) visibility.Handle
	Release(handle visibility.Handle)
	Attach(e, parent ecs.Entity) error
	// Tell is given a pointer to the message.
	Tell(to ecs.Entity, message reflect.Value) error
	LookBack(player ecs.PlayerID, e ecs.Entity, tick float64) (rewind.View, bool)
}

// Borders says which entities other servers simulate.
type Borders interface {
	// IsGhost reports a copy of one, and IsDistant an entity that only stands for one that is too far away to have a copy.
	IsGhost(e ecs.Entity) bool
	IsDistant(e ecs.Entity) bool
	// GhostTag has the component that ghosts have.
	GhostTag() arche.Mask
}

// Composer makes the driver of a new engine. A cluster embeds one in an option that it gives to sightline.NewServer.
type Composer func(*Engine) (Driver, error)

// Compose calls c.
func (c Composer) Compose(e *Engine) (Driver, error) { return c(e) }
