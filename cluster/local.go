package cluster

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"github.com/sightline/sightline/cluster/internal/node"
	"github.com/sightline/sightline/ecs"
)

// Local is a whole cluster in one process, for development and tests. Its nodes talk over NATS as any do, but they
// tick in turn on one goroutine, and wait for every message to settle, so the game's calls may be made on any
// node's Server between ticks. What a node hears, and in which order, does not depend on how fast NATS is.
type Local struct {
	Workers  []*Worker
	Gateways []*Gateway

	nodes    []*node.Node
	embedded *Embedded
	// flushed has how many messages each node had published when all were last known to be delivered.
	flushed []uint64
}

const (
	// localLease never runs out, so that a Local may be stepped at any pace.
	localLease = 1000 * time.Hour
	// localPatience is how long one settling may take.
	localPatience = time.Minute
)

// NewLocal starts so many workers and gateways. Without a URL it embeds a NATS server that opens no socket and keeps
// all in memory. With one, it stores as any cluster does, and the Name must be new to that NATS. The first Tick populates
// the world.
func NewLocal(ctx context.Context, config Config, workers, gateways int) (*Local, error) {
	config.Lease, config.local = localLease, true
	if _, err := config.withDefaults(); err != nil {
		return nil, err
	}
	if workers < 1 || gateways < 1 || workers > config.Grid.Columns*config.Grid.Rows {
		return nil, fmt.Errorf("cluster: %d workers and %d gateways: it needs one of each, and a region for each worker, of which the Grid has %d",
			workers, gateways, config.Grid.Columns*config.Grid.Rows)
	}
	l := &Local{}
	if err := l.start(ctx, config, workers, gateways); err != nil {
		l.Close()
		return nil, err
	}
	return l, nil
}

func (l *Local) start(ctx context.Context, config Config, workers, gateways int) (err error) {
	if config.URL == "" && len(config.NATS) == 0 {
		l.embedded, err = embed(&server.Options{DontListen: true})
		if err != nil {
			return err
		}
		config.NATS = []nats.Option{nats.InProcessServer(l.embedded.server)}
	}
	for range workers {
		w, err := NewWorker(ctx, config)
		if err != nil {
			return err
		}
		l.Workers, l.nodes = append(l.Workers, w), append(l.nodes, w.w.Node)
	}
	for range gateways {
		g, err := NewGateway(ctx, config)
		if err != nil {
			return err
		}
		l.Gateways, l.nodes = append(l.Gateways, g), append(l.nodes, g.g.Node)
	}
	l.flushed = make([]uint64, len(l.nodes))
	ctx, cancel := context.WithTimeout(ctx, localPatience)
	defer cancel()
	for _, n := range l.nodes {
		n.KeepInStep()
		if err := n.Store.Tasks.Await(ctx, func() bool { return len(n.Members.Leases) >= len(l.nodes) }); err != nil {
			return fmt.Errorf("cluster: %w", err)
		}
		if len(n.Members.Leases) > len(l.nodes) || n.Members.EverClaimed() {
			return fmt.Errorf("cluster: the name %q has been used on this NATS, and a Local needs a new one", n.Store.Name)
		}
	}
	return l.settle()
}

// Tick ticks the workers and then the gateways. Before each, every message has arrived and been answered.
func (l *Local) Tick() error {
	errs := []error{l.settle()}
	for _, w := range l.Workers {
		errs = append(errs, w.w.Advance()) // without listening, or it might hear this very tick from those before it
	}
	errs = append(errs, l.settle())
	for _, g := range l.Gateways {
		errs = append(errs, g.g.Step())
	}
	return errors.Join(errs...)
}

// Settle lets the other nodes hear of the calls made since the last tick, which would otherwise wait for the end of the
// next. It simulates nothing, and sends clients nothing. It reads every entity, so it costs more than a tick.
func (l *Local) Settle() error {
	var errs []error
	for _, w := range l.Workers {
		errs = append(errs, w.w.ReadWorld())
	}
	return errors.Join(append(errs, l.settle())...)
}

// settle passes messages until there are none.
func (l *Local) settle() error {
	for deadline := time.Now().Add(localPatience); time.Now().Before(deadline); {
		if err := l.deliver(); err != nil {
			return fmt.Errorf("cluster: %w", err)
		}
		for _, w := range l.Workers {
			w.w.Exchange()
		}
		for _, g := range l.Gateways {
			g.g.Exchange()
		}
		if l.settled() {
			return nil
		}
	}
	return errors.New("cluster: the nodes' messages never settled")
}

func (l *Local) settled() bool {
	written := l.written()
	for i, n := range l.nodes {
		if n.Network.Published != l.flushed[i] || !n.Store.Tasks.Idle() || n.Store.Values.Seen() < written {
			return false
		}
	}
	return true
}

func (l *Local) written() (revision uint64) {
	for _, n := range l.nodes {
		revision = max(revision, n.Store.Values.Written())
	}
	return revision
}

// deliver waits until JetStream has answered every node, and all that was published is in an inbox.
func (l *Local) deliver() (err error) {
	ctx, cancel := context.WithTimeout(context.Background(), localPatience)
	defer cancel()
	var published bool
	for i, n := range l.nodes {
		err = errors.Join(err, n.Store.Tasks.Await(ctx, n.Store.Tasks.Idle))
		if err == nil && n.Network.Published != l.flushed[i] {
			published, l.flushed[i], err = true, n.Network.Published, n.Store.Connection.Flush(ctx)
		}
	}
	written := l.written()
	for _, n := range l.nodes {
		err = errors.Join(err, n.Store.Tasks.Await(ctx, func() bool { return n.Store.Values.Seen() >= written }))
		if err == nil && published {
			err = n.Store.Connection.Flush(ctx)
		}
		n.Network.Admit()
	}
	return err
}

// Run ticks at the tick rate until a tick fails or ctx ends, and then calls Close.
func (l *Local) Run(ctx context.Context) error {
	defer l.Close()
	return ecs.RunAtRate(ctx, int(l.nodes[0].Clock.Second), l.Tick)
}

// Close ends every connection, and the cluster. A second call does nothing.
func (l *Local) Close() {
	for _, g := range l.Gateways {
		g.Server.Shutdown("the server is stopping")
	}
	for _, n := range l.nodes {
		n.Store.Close()
	}
	if l.embedded != nil {
		l.embedded.Close()
	}
	*l = Local{}
}
