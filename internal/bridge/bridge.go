// Package bridge joins a server to a cluster or the inspector, without showing the joint to games, and without the root package
// linking NATS.
package bridge

import (
	"reflect"
	"unsafe"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/capture"
	"github.com/sightline/sightline/internal/host"
	"github.com/sightline/sightline/spatial"
	"github.com/sightline/sightline/systems/audience"
	"github.com/sightline/sightline/systems/predict"
	"github.com/sightline/sightline/systems/visibility"
	"github.com/sightline/sightline/transport"
)

// Open returns the inside of a *sightline.Server. The root package sets it, since it cannot be imported here.
var Open func(server any) *Server

// Server is what a cluster or the inspector may reach of one. The host leads to most of its systems.
type Server struct {
	*host.Host
	Scene     *ecs.Scene
	Walls     *spatial.Walls
	Capture   *capture.Capture
	Audiences *audience.System
	Rewinder  *predict.Rewinder
	Sight     visibility.SightOptions
	Tells     map[reflect.Type][]TellHandler

	// Join has the server pass the game's calls to node from then on.
	Join func(node Node)
	// SkipTo makes tick the last one that was simulated.
	SkipTo func(tick uint64)
	// Misuse has the tick return err.
	Misuse func(err error)
}

// TellHandler is the game's, for one type of message between entities.
type TellHandler func(to ecs.Entity, message unsafe.Pointer)

// Verb is a call that names an entity.
type Verb uint8

// The verbs.
const (
	Hide Verb = iota
	Show
	Reset
	Despawn
	MarkDirty
	Teleport
	MakePawn
)

// Node is a worker or a gateway, as the calls of a game see it.
type Node interface {
	// Simulates is false where the game's systems do not run.
	Simulates() bool
	// BeforeCommit is called once they have.
	BeforeCommit()

	// Absent reports an entity that only stands for one that is too far away.
	Absent(e ecs.Entity) bool
	Call(verb Verb, player ecs.PlayerID, e ecs.Entity) bool
	Acquire(player ecs.PlayerID, e ecs.Entity) visibility.Handle
	Release(handle visibility.Handle)
	// Tell is for a ghost, or an entity that is Absent.
	Tell(to ecs.Entity, typ reflect.Type, message unsafe.Pointer) error
	SeenAt(player ecs.PlayerID, e ecs.Entity, tick float64) (spatial.Point, bool)

	Roster
	SetTeam(player ecs.PlayerID, team ecs.TeamID) bool
	Spectate(player ecs.PlayerID, watch visibility.Watch)
}

// Roster is the calls on players that a server's host answers, unless it has joined a cluster.
type Roster interface {
	Players() []ecs.PlayerID
	AddPlayer() ecs.PlayerID
	RemovePlayer(player ecs.PlayerID, why transport.Closed) bool
	SetBudget(player ecs.PlayerID, bytesPerSecond int) bool
}
