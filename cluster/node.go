package cluster

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/cluster/internal/exact"
	"github.com/sightline/sightline/cluster/internal/link"
	"github.com/sightline/sightline/cluster/internal/replica"
	"github.com/sightline/sightline/cluster/internal/store"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/bridge"
	"github.com/sightline/sightline/internal/host"
)

// A node is what workers and gateways have in common. All of it belongs to the goroutine that ticks.
type node struct {
	config Config
	// id is odd for a gateway. Later nodes have higher ones, as far as their clocks agree.
	id        uint64
	role      role
	server    *sightline.Server
	inner     *bridge.Server
	world     *replica.World
	store     *store.Store
	lease     *store.Lease
	playerIDs *store.Counter
	// game are the callbacks that Setup added. They run on workers.
	game host.Callbacks

	// tick is the last that was begun. The rest are spans, in ticks.
	tick                        uint64
	second, heartbeat, patience uint64
	sweptAt                     uint64
	fingerprint                 uint32
	stats                       Stats

	clock
	network
	directory
	postOffice
}

// A role is what a worker and a gateway each do their own way.
type role interface {
	bridge.Node
	// greet is called for a peer that knows nothing of this node, and part for one that is gone.
	greet(*peer)
	part(*peer)
	takePacket(*peer, *link.Packet)
	takeLetter(*peer, *letter) error
	takeParcel(data []byte) error
	// holds reports a region that this node simulates.
	holds(region uint16) bool
	regionChanged(region uint16)
	// loseInput has a client told that one of its inputs was passed over.
	loseInput(ecs.PlayerID)
	playerChanged(now, before *player)
	playerLeft(*player, leaving)
}

func (n *node) gateway() bool { return isGateway(n.id) }

func isGateway(id uint64) bool { return id&1 == 1 }

// prepare makes the server, and runs the game's Setup.
func (n *node) prepare(config Config, r role, replicas replica.Config) (err error) {
	if n.config, err = config.withDefaults(); err != nil {
		return err
	}
	if n.server, err = sightline.NewServer(sightline.NewWorld(), config.Schema, config.Options...); err != nil {
		return err
	}
	n.id, n.role, n.inner = uint64(time.Now().UnixMicro())<<12|rand.Uint64N(1<<11)<<1, r, bridge.Open(n.server)
	if replicas.Gateway {
		n.id |= 1
	}
	n.second = uint64(n.inner.TickRate)
	n.heartbeat, n.patience = n.ticks(250*time.Millisecond), n.ticks(3*min(n.config.Lease, time.Minute)+time.Second)
	n.initDirectory()
	n.peers, n.members, n.chains = map[uint64]*peer{}, map[uint64]store.Change{}, map[uint64]chain{}
	n.holders = make([]holder, n.config.Grid.regions())
	if err := n.setUp(); err != nil {
		return err
	}
	if reach := n.inner.Audiences.LongestReach(); reach > n.config.Band {
		return fmt.Errorf("cluster: Band is %v, but must be at least %v, the Reach of a rule", n.config.Band, reach)
	}
	replicas.Server, replicas.Carried, replicas.Local = n.inner, config.Carry, config.Leave
	replicas.Patience, replicas.Now, replicas.Meet = n.patience, &n.tick, n.meet
	if n.world, err = replica.New(replicas); err != nil {
		return fmt.Errorf("cluster: %w", err)
	}
	n.fingerprint = crc32.ChecksumIEEE(exact.Marshal(nil, new(n.world.Describe()), nil))
	n.inner.Snap.Roster.Summon = n.summon
	n.inner.Join(r)
	return nil
}

// setUp parts the game's callbacks from those that the server had already.
func (n *node) setUp() error {
	h, before := n.inner.Host, n.inner.Callbacks
	h.Callbacks = host.Callbacks{}
	if n.config.Setup != nil {
		if err := n.config.Setup(n.server); err != nil {
			return fmt.Errorf("cluster: Setup: %w", err)
		}
	}
	if n.game, h.Callbacks = h.Callbacks, before; len(n.inner.Scene.Born())+len(h.Players()) > 0 {
		return errors.New("cluster: Setup runs on every node, so it must add no entities or players: use Populate")
	}
	return nil
}

func (n *node) report(err error) { n.inner.Snap.Report(fmt.Errorf("cluster: %w", err)) }

// inboxSize is how many messages may wait for the next tick. More are lost, and repaired.
const inboxSize = 1 << 14

// connect joins the cluster.
func (n *node) connect(ctx context.Context) (err error) {
	c := &n.config
	if c.URL == "" && len(c.NATS) == 0 {
		return errors.New("cluster: the URL of NATS is empty: give one, or use NewLocal or Embed")
	}
	n.store, err = store.Open(ctx, store.Config{
		Name: c.Name, URL: c.URL, Options: c.NATS, Replicas: c.Replicas, Memory: c.local, Lease: c.Lease, Report: n.report,
	})
	if err != nil {
		return fmt.Errorf("cluster: %w", err)
	}
	n.inbox, n.playerIDs = make(chan *nats.Msg, inboxSize), n.store.Counter("players")
	if err = n.agree(ctx); err == nil {
		_, err = n.store.Conn.ChanSubscribe(n.subject(n.id), n.inbox)
	}
	if err == nil {
		n.lease, err = n.store.Hold(ctx, leaseKey(n.id))
	}
	if err == nil {
		err = n.store.Watch(ctx, n.followLease, n.followValue)
	}
	if err != nil {
		n.store.Close()
		return fmt.Errorf("cluster: %w", err)
	}
	return nil
}

// receive takes in all that has come.
func (n *node) receive() {
	n.store.Drain()
	n.followMembers()
	for range len(n.inbox) {
		n.takeMessage((<-n.inbox).Data)
	}
}

// commit runs the server's own tick.
func (n *node) commit() error {
	n.inner.SkipTo(n.tick - 1)
	err := n.server.Tick()
	if !n.inner.Scene.World.IsLocked() {
		n.world.Committed()
	}
	return err
}

// sweep frees what is no longer needed, and reports whether it was time to. It must come just before a commit.
func (n *node) sweep() bool {
	if n.tick < n.sweptAt+2*n.second {
		return false
	}
	n.sweptAt = n.tick
	named := map[ecs.PlayerID]bool{}
	n.world.Sweep(func(id ecs.PlayerID) { named[id] = true })
	n.sweepPlayers(named)
	n.confirmRemovals()
	n.sweepChains()
	return true
}

// leave gives up the lease, and closes the connection.
func (n *node) leave() {
	ctx, cancel := context.WithTimeout(context.Background(), min(n.config.Lease, defaultLease))
	defer cancel()
	if n.store.Conn.IsConnected() {
		_ = n.store.Await(ctx, n.store.Idle) // whatever is cut short counts as a crash, which the cluster survives
		_ = n.lease.Drop(ctx)
	}
	n.store.Close()
}

func (n *node) Absent(e ecs.Entity) bool {
	entry := n.world.Of(e)
	return entry != nil && !entry.Shown
}
