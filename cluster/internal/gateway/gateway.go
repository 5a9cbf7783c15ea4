// Package gateway drives the engine for a node that holds connections. Its world is filled from the network, so it runs none
// of the game's systems, and then commits and sends as a single server does.
package gateway

import (
	"context"
	"time"

	"github.com/sightline/sightline/cluster/internal/node"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/engine"
	"github.com/sightline/sightline/internal/message"
	"github.com/sightline/sightline/internal/server/host"
	"github.com/sightline/sightline/internal/snapshot"
)

// Gateway composes the parts, and runs them in order.
type Gateway struct {
	*node.Node
	Walls   *walls
	Joins   *joins
	Horizon *horizon

	interest  *interest
	forwarder *forwarder
	players   *players
	owed      *owedEvents
	names     *namesLog
	died      []snapshot.Slot
	// changed is set once a packet has brought anything.
	changed bool
}

// New makes a gateway that has not connected. inStep is for one whose workers tick in turn with it.
func New(config node.Config, inStep bool) (*Gateway, error) {
	g := &Gateway{}
	if _, err := node.New(config, true, g); err != nil {
		return nil, err
	}
	g.Walls, g.Joins.InStep = newWalls(g.Engine.Walls, config.Grid.Regions()), inStep
	if !inStep {
		g.Horizon.Delay = 2*config.Slack + 1
	}
	return g, nil
}

// Compose makes the parts. The game's callbacks and commands run on workers, so here they are only kept.
func (g *Gateway) Compose(n *node.Node) engine.Driver {
	e, game := n.Engine, &host.Callbacks{}
	g.Node = n
	g.Horizon = &horizon{grid: &n.Config.Grid, clock: n.Clock, asked: map[request]span{}}
	g.interest = &interest{
		config: &n.Config, engine: e, world: n.World, directory: n.Directory, network: n.Network, clock: n.Clock, self: n.Members.Self,
		until: make([]uint64, n.Config.Grid.Regions()), horizon: g.Horizon,
	}
	g.forwarder = newForwarder(n, game)
	g.Joins = &joins{
		game: game, host: e.Host, network: n.Network, mailer: n.Mailer, directory: n.Directory, sessions: n.Sessions, clock: n.Clock,
		stored: n.SessionStore, waiting: map[ecs.PlayerID]*join{}, engine: e, forwarder: g.forwarder,
	}
	g.players = &players{
		engine: e, directory: n.Directory, roster: n.Roster, sessions: n.Sessions, self: n.Members.Self, unloaded: map[ecs.PlayerID]bool{},
	}
	g.names = newNamesLog(n)
	e.Host.Registry = &registry{n.Store, n.Members, n.Directory, n.Sessions, n.SessionStore, g.Joins, g.names}
	g.players.commands = g.forwarder.commands
	g.owed = &owedEvents{
		engine: e, index: n.World.Index, network: n.Network, clock: n.Clock, report: n.Report, joins: g.Joins, expected: g.expects,
		debts: map[ecs.PlayerID]*debts{}, heard: map[uint64]map[uint64][]ecs.PlayerID{}, paid: map[payment]uint64{},
	}
	e.Host.Relay = g.owed
	e.Host.Left = append(e.Host.Left, g.players.endSession)
	return engine.Driver{
		Stages: stages{g}, Players: playerCalls{n.Sessions, n.Settings}, Entities: readOnly{e, n.World.Index},
		Callbacks: game, Commands: &message.Handlers{}, Observe: g.players.observe,
	}
}

// expects reports a player who is joining here, or whose session is here though its client has yet to be seated.
func (g *Gateway) expects(id ecs.PlayerID) bool {
	p := g.Directory.Players[id]
	return g.Joins.waiting[id] != nil || p != nil && p.Accepted && p.Gateway == g.Members.Self
}

// Run ticks until a tick fails or ctx ends. It then lets its clients go, and leaves the cluster.
func (g *Gateway) Run(ctx context.Context) error {
	defer g.Leave()
	defer g.Server.Shutdown("the gateway is stopping")
	defer g.players.evictAll()
	defer g.names.flush()
	return g.RunTicks(g.Config.Slack, g.Step, func() bool { return ctx.Err() != nil })
}

// Step is one tick. Nobody is served until every region has been heard of, since a door might be missing.
func (g *Gateway) Step() (err error) {
	defer g.Timed(time.Now())
	g.Members.Lease.Term()
	g.Receive()
	g.interest.update()
	g.World.Copies.Bury()
	g.Joins.finish()
	g.Clock.Tick++
	g.interest.current = false
	if g.Walls.Unheard == 0 {
		err = g.Server.Tick()
	}
	g.forwarder.commands.resend()
	g.Flush()
	return err
}

// Exchange is a step between ticks.
func (g *Gateway) Exchange() {
	defer g.Timed(time.Now())
	g.changed = false
	g.Receive()
	if g.changed {
		g.interest.update()
	}
	g.Engine.Host.Lobby.Prepare()
	g.Flush()
}

// Flush sends all that waits. A worker that asks for a full packet may have begun a new link, and is silent until it knows
// which regions the gateway needs.
func (g *Gateway) Flush() {
	for _, p := range g.Network.Peers {
		if p.Full() {
			g.Greet(p)
		}
	}
	g.Node.Flush()
}

// stages are a gateway's tick.
type stages struct{ *Gateway }

func (g stages) Next() uint64 { return g.Clock.Tick }

func (g stages) Receive() { g.forwarder.sendInputs(g.Engine.Receive()) }

func (g stages) Simulate(func() error) error { return nil }

func (g stages) Commit() error {
	if len(g.players.unloaded) > 0 {
		g.World.PolicyRecords.Load(g.players.unloaded)
		clear(g.players.unloaded)
	}
	if g.Sweep() {
		g.owed.sweep()
	}
	g.owed.update()
	g.died = g.Engine.CaptureChanges().Died
	err := g.Engine.Commit()
	g.Engine.Events.Commit()
	return err
}

func (g stages) Output() {
	g.Engine.Host.Send()
	g.names.record()
	g.World.Copies.Committed(g.died)
}
