package cluster

import (
	"context"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/cluster/internal/gateway"
)

// Gateway holds connections. It mirrors what its players could receive, and sends each of them exactly what a single
// server would. It runs none of the game's systems.
type Gateway struct {
	// Server is for Accept, Connect, Do, Stats and the inspector. Its clients may resume a session that began at any
	// gateway. Only the Gateway may tick it, and its world is read-only.
	Server *sightline.Server
	g      *gateway.Gateway
}

// NewGateway joins the cluster. ctx bounds only that.
func NewGateway(ctx context.Context, config Config) (*Gateway, error) {
	g, err := newGateway(config)
	if err == nil {
		err = g.Connect(ctx)
	}
	if err != nil {
		return nil, err
	}
	return &Gateway{g.Server, g}, nil
}

func newGateway(config Config) (*gateway.Gateway, error) {
	config, err := config.withDefaults()
	if err != nil {
		return nil, err
	}
	return gateway.New(config.forNode(), config.local)
}

// Stats costs little. From another goroutine, call it inside Server.Do.
func (g *Gateway) Stats() Stats { return statsOf(g.g.Node) }

// Run ticks until a tick fails or ctx ends. It then lets its clients go, so that they resume at another gateway, and
// leaves the cluster. Nobody is admitted until every region has a worker.
func (g *Gateway) Run(ctx context.Context) error { return g.g.Run(ctx) }
