package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"reflect"
	"time"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/cluster"
	"github.com/sightline/sightline/examples/fogofwar/check"
	"github.com/sightline/sightline/examples/fogofwar/game"
)

const regionsASide = 4

// clusterConfig is all that changes when the game outgrows one server.
func clusterConfig(o options, more ...sightline.ServerOption) cluster.Config {
	town := o.town()
	return cluster.Config{
		URL:     o.nats,
		Schema:  game.Schema(),
		Options: serverOptions(more...),
		Setup:   func(server *sightline.Server) error { return game.Setup(server, town) },
		Populate: func(sim *sightline.Sim, region cluster.Region) {
			if region.Number == 0 { // what it spawns elsewhere is handed over
				game.Populate(sim, town, o.entities, o.seed)
			}
		},
		Grid:  cluster.Grid{Size: float64(town.Tiles()) * game.TileSize / regionsASide, Columns: regionsASide, Rows: regionsASide},
		Band:  game.FlareRadius + 1,
		Carry: []reflect.Type{reflect.TypeFor[game.Lit]()},
	}
}

// runCluster runs a whole cluster or one node of one, until ctx ends.
func runCluster(ctx context.Context, o options, out, progress io.Writer) error {
	joining, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	switch o.role {
	case "nats":
		nats, err := cluster.Embed(0, "")
		if err != nil {
			return err
		}
		defer nats.Close()
		fmt.Fprintln(out, "Add nodes with: fogofwar -role worker|gateway -nats", nats.URL())
		<-ctx.Done()
		return nil
	case "worker":
		worker, err := cluster.NewWorker(joining, clusterConfig(o))
		if err != nil {
			return err
		}
		fmt.Fprintln(out, "The worker has joined (Ctrl-C hands its regions over)")
		return worker.Run(ctx)
	case "gateway":
		gateway, err := cluster.NewGateway(joining, clusterConfig(o))
		if err != nil {
			return err
		}
		return host(ctx, o, gateway.Server, gateway.Run, out, progress)
	}
	local, err := cluster.NewLocal(joining, clusterConfig(o), o.workers, 1)
	if err != nil {
		return err
	}
	defer local.Close()
	return host(ctx, o, local.Gateways[0].Server, local.Run, out, progress)
}

// A checkedCluster is that of a headless match.
type checkedCluster struct {
	*cluster.Local
	whole *check.Merger
	// settled is what the workers had done before the match began.
	settled cluster.Stats
	ticks   int
}

// newCheckedCluster returns once the town has spread from the first region to the others.
func newCheckedCluster(ctx context.Context, o options) (c *checkedCluster, err error) {
	c = &checkedCluster{}
	c.Local, err = cluster.NewLocal(ctx, clusterConfig(o, sightline.Timeout(0)), o.workers, 1)
	if err != nil {
		return nil, err
	}
	c.whole, err = check.NewMerger(c.Workers, o.town())
	for spreading := true; spreading && err == nil; {
		err = c.tick()
		spreading = c.total().Leaving > o.entities/100
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	c.settled, c.ticks = c.total(), 0
	return c, nil
}

func (c *checkedCluster) tick() error {
	c.ticks++
	return errors.Join(c.Tick(), c.whole.Finish())
}

func (c *checkedCluster) total() (total cluster.Stats) {
	for _, w := range c.Workers {
		stats := w.Stats()
		total.Leaving += stats.Leaving
		total.Handovers += stats.Handovers
		total.BytesSent += stats.BytesSent
	}
	return total
}

func (c *checkedCluster) summarize(out io.Writer) {
	total := c.total()
	fmt.Fprintf(out, "cluster: %d workers, %d handovers, %d bytes a tick from each worker; the times below are the gateway's\n",
		len(c.Workers), total.Handovers-c.settled.Handovers, (total.BytesSent-c.settled.BytesSent)/uint64(c.ticks*len(c.Workers)))
}
