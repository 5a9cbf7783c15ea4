// Package engine has the stages of a tick: receive, simulate, capture, commit and output. A [Driver] composes them. The one
// for a single server is here, and those for a cluster's workers and gateways are in cluster/internal.
package engine

import (
	"reflect"
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/capture"
	"github.com/sightline/sightline/internal/input"
	"github.com/sightline/sightline/internal/parallel"
	"github.com/sightline/sightline/internal/scenes"
	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/internal/server/commands"
	"github.com/sightline/sightline/internal/server/events"
	"github.com/sightline/sightline/internal/server/host"
	"github.com/sightline/sightline/internal/server/inputqueue"
	"github.com/sightline/sightline/internal/server/replication"
	"github.com/sightline/sightline/internal/server/rewind"
	"github.com/sightline/sightline/internal/server/spawnkeys"
	"github.com/sightline/sightline/internal/snapshot"
	"github.com/sightline/sightline/spatial"
	"github.com/sightline/sightline/systems/audience"
	"github.com/sightline/sightline/systems/visibility"
)

// Config is a server's options, and what it shares with the game.
type Config struct {
	Scene        *scenes.Scene
	Schema       *schema.Schema
	Walls        *spatial.Walls
	Host         host.Config
	DefaultScope ecs.Scope
	Threads      int
	Sight        visibility.SightOptions
	Intervals    replication.Intervals
	// RewindTicks counts only with LagCompensation.
	LagCompensation bool
	RewindTicks     int
	// Misuse has the tick return an error, unless that is nil.
	Misuse func(error)
}

// Engine is the parts that the stages run. It belongs to the goroutine that ticks.
type Engine struct {
	// Tick is the one being simulated, or the last that was.
	Tick uint64

	Scene     *scenes.Scene
	Walls     *spatial.Walls
	Snap      *snapshot.Snapshot
	Capture   *capture.Capture
	Viewers   *visibility.System
	Audiences *audience.System
	Events    *events.Events
	Keys      *spawnkeys.Keys
	Inputs    *input.Inputs
	Cluster   Cluster          // nil on a single server
	Rewinder  *rewind.Rewinder // nil without lag compensation
	Host      *host.Host
	Sight     visibility.SightOptions
	// Tells are the game's handlers of messages between entities, by type. Each is given a pointer to the message.
	Tells map[reflect.Type][]func(to ecs.Entity, message reflect.Value)
	// Joint are those types whose handlers need authority over every entity that the message names.
	Joint  map[reflect.Type]bool
	Misuse func(error)
	// Begun are called at the start of each tick, also on a node that runs no systems.
	Begun []func()
	// Identified are called when this node learns a player's identity, before the game's OnJoin.
	Identified []func(player ecs.PlayerID, identity string)

	readers []func() (done bool)
}

// New makes an engine at tick 0.
func New(c Config) *Engine {
	snap, pool := snapshot.New(c.Schema, c.DefaultScope, c.Scene.Faults.Report), parallel.NewPool(c.Threads)
	e := &Engine{Scene: c.Scene, Walls: c.Walls, Snap: snap, Sight: c.Sight, Misuse: c.Misuse}
	e.Joint = map[reflect.Type]bool{}
	e.Tells, e.Inputs = map[reflect.Type][]func(ecs.Entity, reflect.Value){}, input.NewInputs(c.Schema)
	e.Capture = capture.New(c.Scene, snap, pool)
	e.Viewers = visibility.New(c.Scene, snap, pool, c.Walls, c.Sight)
	e.Audiences = audience.New(snap, e.Viewers)
	e.Events = events.New(&c.Scene.Placeholders, snap, e.Viewers, &e.Audiences.Pawns)
	e.Keys = spawnkeys.New(c.Scene, snap, e.Events)
	replicator := &replication.System{Snap: snap, Audiences: e.Audiences, Intervals: c.Intervals}
	if c.LagCompensation {
		e.Rewinder, replicator.RewindDepth = rewind.New(snap, c.RewindTicks), rewind.Depth(c.RewindTicks)
	}
	e.Host = host.New(c.Host, host.Systems{
		Deferred: &c.Scene.Deferred, Snap: snap, Pool: pool, Viewers: e.Viewers, Events: e.Events, Keys: e.Keys,
		Replication: replicator,
		Dispatcher:  &commands.Dispatcher{Scene: c.Scene, Schema: c.Schema, TickRate: c.Host.TickRate},
		Feeder:      &inputqueue.Feeder{Scene: c.Scene, Schema: c.Schema, Inputs: e.Inputs, RewindTicks: c.RewindTicks},
	})
	e.Host.Identified = e.Identify
	return e
}

// Identify calls Identified.
func (e *Engine) Identify(player ecs.PlayerID, identity string) {
	for _, callback := range e.Identified {
		callback(player, identity)
	}
}

// AfterTicks has read called at the end of each tick, until it reports that it is done.
func (e *Engine) AfterTicks(read func() (done bool)) { e.readers = append(e.readers, read) }

// EndTick follows the output, and shows the tick to the recorders and the inspector.
func (e *Engine) EndTick() {
	for i := 0; i < len(e.readers); { // one may add another
		done := e.readers[i]()
		if done {
			e.readers = slices.Delete(e.readers, i, i+1)
		} else {
			i++
		}
	}
}

// Receive reads what clients have sent, runs the handlers of their commands, and returns their inputs.
func (e *Engine) Receive() *input.Inputs {
	e.Host.Receive(e.Tick)
	return e.Inputs
}

// CaptureChanges brings the snapshot up to date with the world, in one scan, and returns what that changed.
func (e *Engine) CaptureChanges() *snapshot.Changes {
	e.Snap.Advance(e.Tick)
	e.Capture.Run()
	return &e.Snap.Changes
}

// Commit works out each player's gains, losses and private components from the snapshot's changes, and leaves them with
// the player's viewer. It fails for a mistake in the game's rules.
func (e *Engine) Commit() error {
	e.Viewers.Commit()
	err := e.Audiences.Commit()
	e.Keys.Commit(e.Viewers)
	if e.Rewinder != nil {
		e.Rewinder.Commit()
	}
	return err
}
