// Package node has the parts that workers and gateways share: the clock, the members, the links, the mail and the players.
// All belong to the goroutine that ticks.
package node

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/cluster/internal/grid"
	"github.com/sightline/sightline/cluster/internal/letter"
	"github.com/sightline/sightline/cluster/internal/link"
	"github.com/sightline/sightline/cluster/internal/replica"
	"github.com/sightline/sightline/cluster/internal/store"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/engine"
)

const (
	// DefaultLease is also the longest that a call waits for JetStream.
	DefaultLease = 3 * time.Second
	// MaxSlack is the most ticks that a gateway may lag the workers.
	MaxSlack = 16
)

// Config is cluster.Config, checked and with its defaults.
type Config struct {
	Schema                 *sightline.Schema
	Options                []sightline.ServerOption
	Setup                  func(*sightline.Server) error
	Grid                   grid.Grid
	Band                   float64
	Carry, Leave, Volatile []reflect.Type
	Store                  store.Config
	Slack                  uint64
}

// Margin is how far past a border an entity goes before it is handed over.
func (c *Config) Margin() float64 { return c.Band / 4 }

// Role is a worker or a gateway, as its node sees it.
type Role interface {
	PlayerListener
	// Compose is called once the node has its parts, and makes the driver of its engine.
	Compose(*Node) engine.Driver
	// Greet is called for a peer that knows nothing of this node, and Part for one that is gone.
	Greet(*Peer)
	Part(*Peer)
	// TakePacket is called once its tick is due, and should Apply it.
	TakePacket(*Peer, *link.Packet)
	TakeLetter(*Peer, *letter.Letter) error
	// Holds reports a region that this node simulates.
	Holds(region uint16) bool
	RegionChanged(region uint16)
	// LoseInput has a client told that one of its inputs was passed over.
	LoseInput(ecs.PlayerID)
	// PolicyApplies reports whether a player's hides and acquisitions count on this node.
	PolicyApplies(ecs.PlayerID) bool
}

// Node is the parts, and passes what comes from NATS to them.
type Node struct {
	Config       Config
	Server       *sightline.Server
	Engine       *engine.Engine
	Store        *store.Store
	Clock        *Clock
	Members      *Members
	Network      *Network
	Arrivals     Arrivals
	Mailer       *Mailer
	Calm         *Calm
	Directory    *Directory
	Roster       *Roster
	Sessions     *Sessions
	SessionStore *SessionStore
	Settings     *Settings
	World        *replica.World
	// Busy is the time that ticks and exchanges have taken.
	Busy time.Duration

	role    Role
	builds  *builds
	sweptAt uint64
	layers  layers
	// renewal is one of this node's lease that the clock has yet to be set by.
	renewal store.Change
}

// driving is the option by which a node gives its server a driver.
type driving struct {
	sightline.ServerOption
	engine.Composer
}

// New makes a node that has not connected, and runs the game's Setup on its server.
func New(config Config, gateway bool, role Role) (n *Node, err error) {
	n = &Node{
		Config: config, role: role, Members: newMembers(gateway, config.Grid.Regions(), role.RegionChanged), Arrivals: Arrivals{newest: map[*Peer]uint64{}},
	}
	options := append(slices.Clip(config.Options), driving{Composer: n.compose})
	n.Server, err = sightline.NewServer(sightline.NewWorld(), config.Schema, options...)
	if err != nil {
		return nil, err
	}
	if config.Setup != nil {
		if err := config.Setup(n.Server); err != nil {
			return nil, fmt.Errorf("cluster: Setup: %w", err)
		}
	}
	if len(n.Engine.Scene.Spawner.Born()) > 0 || n.Sessions.addedEarly {
		return nil, errors.New("cluster: Setup runs on every node, so it must add no entities or players: use Populate")
	}
	if reach := n.Engine.Audiences.LongestReach(); reach > config.Band {
		return nil, fmt.Errorf("cluster: Band is %v, but must be at least %v, the Reach of a rule", config.Band, reach)
	}
	if err := n.World.Format.WriteCatalog(maps.Keys(n.Engine.Tells)); err != nil {
		return nil, fmt.Errorf("cluster: %w", err)
	}
	n.builds = newBuilds(n)
	n.World.Format.SetFounding(n.manifest().Types) // until the cluster's own are known
	return n, nil
}

func (n *Node) compose(e *engine.Engine) (driver engine.Driver, err error) {
	c, gateway := &n.Config, IsGateway(n.Members.Self)
	n.Engine, n.Store, n.Clock = e, store.New(c.Store, n.Report), newClock(e.Host.TickRate, c.Store.Lease)
	n.Network = &Network{Inbox: make(chan *nats.Msg, inboxSize), name: c.Store.Name, connection: n.Store.Connection, members: n.Members, clock: n.Clock, byID: map[uint64]*Peer{}}
	n.Mailer = &Mailer{
		network: n.Network, members: n.Members, clock: n.Clock, holds: n.role.Holds, loseInput: n.role.LoseInput, report: n.Report,
	}
	n.Calm = &Calm{clock: n.Clock, network: n.Network, members: n.Members, holds: n.role.Holds, announced: make([]uint64, c.Grid.Regions())}
	n.composePlayers(gateway)
	e.Cluster = inspection{n}
	carried, local := shareTypes(c, e.Snap.Schema)
	n.World, err = replica.New(replica.Config{
		Engine: e, Gateway: gateway, Carried: carried, Local: local, Volatile: c.Volatile,
		Now: &n.Clock.Tick, Timeout: n.Clock.Timeout, Transit: n.Clock.Second, Enrol: n.Roster.Enrol,
	}, n.role.PolicyApplies)
	if err != nil {
		return driver, fmt.Errorf("cluster: %w", err)
	}
	driver = n.role.Compose(n)
	n.layers = layers{n.Store, n.Store.Counter(layersKey), n.Clock}
	driver.Layers = n.layers
	return driver, nil
}

func (n *Node) composePlayers(gateway bool) {
	e := n.Engine
	n.Directory = newDirectory(n.Clock)
	n.SessionStore = &SessionStore{n.Store.Values, n.Store.Counter("players")}
	n.Settings = &Settings{
		directory: n.Directory, values: n.Store.Values, network: n.Network, clock: n.Clock, onGateway: gateway,
		Log: func(_ letter.Letter, then func(bool)) { then(true) }, // a gateway's ticks are not stored
	}
	n.Sessions = &Sessions{
		directory: n.Directory, store: n.Store, stored: n.SessionStore, settings: n.Settings, network: n.Network, clock: n.Clock,
		report: n.Report, removals: map[ecs.PlayerID]uint64{},
	}
	if gateway {
		n.Sessions.gateway = n.Members.Self
	}
	n.Roster = &Roster{Enrolled: map[ecs.PlayerID]bool{}, directory: n.Directory, roster: &e.Snap.Roster, scene: e.Scene, sessions: n.Sessions}
	n.Directory.identified, n.Directory.reteamed, n.Directory.listener = e.Identify, n.Roster.followTeam, n.role
	n.Settings.lookUp, e.Snap.Roster.Missing = n.Sessions.LookUp, n.Roster.EnrolKnown
}

// Report tells the game of a fault.
func (n *Node) Report(err error) { n.Engine.Snap.Report(fmt.Errorf("cluster: %w", err)) }

// Timed adds to Busy.
func (n *Node) Timed(since time.Time) { n.Busy += time.Since(since) }

// Connect joins the cluster.
func (n *Node) Connect(ctx context.Context) error {
	if n.Store.URL == "" && len(n.Store.Options) == 0 {
		return errors.New("cluster: the URL of NATS is empty: give one, or use NewLocal or Embed")
	}
	if err := n.Store.Open(ctx); err != nil {
		return fmt.Errorf("cluster: %w", err)
	}
	founding, err := n.manifest().agree(ctx, n.Store.Values)
	if err == nil {
		err = inspection{n}.listen()
	}
	if err == nil {
		_, err = n.Store.Connection.NATS.ChanSubscribe(n.Network.Subject(n.Members.Self), n.Network.Inbox)
	}
	if err == nil {
		err = n.Store.Watch(ctx, n.followLease, n.followValue)
	}
	if err == nil {
		n.World.Format.SetFounding(founding.Types)
		err = n.builds.join(ctx)
	}
	if err == nil {
		n.Members.Lease, err = n.Store.Leases.Hold(ctx, LeaseKey(n.Members.Self), n.builds.own.Number)
	}
	if err == nil {
		err = n.Store.Tasks.Await(ctx, func() bool {
			n.setClock()
			return !n.Clock.ours.IsZero()
		})
	}
	if err != nil {
		n.Store.Close()
		return fmt.Errorf("cluster: %w", err)
	}
	return nil
}

// KeepInStep follows Connect. From then on the node hears nothing from JetStream but in Tasks.Await, and nothing from other
// nodes but after Network.Admit.
func (n *Node) KeepInStep() {
	n.Store.Tasks.InStep = true
	n.Network.unadmitted, n.Network.Inbox = n.Network.Inbox, make(chan *nats.Msg, inboxSize)
}

// RunTicks calls step for each tick of the cluster's clock, lag ticks late, until it or NATS fails, or done says so.
func (n *Node) RunTicks(lag uint64, step func() error, done func() bool) error {
	err := n.Clock.run(lag, step, func() bool { return n.Store.Tasks.Err() != nil || done() })
	if failure := n.Store.Tasks.Err(); failure != nil {
		return fmt.Errorf("cluster: %w", failure)
	}
	return err
}

// Leave gives up the lease, and closes the connection.
func (n *Node) Leave() {
	ctx, cancel := context.WithTimeout(context.Background(), min(n.Store.Lease, DefaultLease))
	defer cancel()
	if n.Store.Connection.Connected() {
		_ = n.Store.Tasks.Await(ctx, n.Store.Tasks.Idle) // whatever is cut short counts as a crash, which the cluster survives
		_ = n.Members.Lease.Drop(ctx)
	}
	n.Store.Close()
}

// Flush sends all that waits, for a node that keeps no log.
func (n *Node) Flush() {
	n.Mailer.Reroute()
	n.Network.Hold(0)
	n.Network.Release(0)
}

// Sweep frees what is no longer needed, and reports whether it was time to. It must come just before a capture.
func (n *Node) Sweep() bool {
	if n.Clock.Tick < n.sweptAt+2*n.Clock.Second {
		return false
	}
	n.sweptAt = n.Clock.Tick
	n.Roster.sweep(n.Members.Self, n.World.Sweep())
	n.Sessions.sweep()
	return true
}
