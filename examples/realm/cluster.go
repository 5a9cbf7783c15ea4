package main

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/sightline/sightline/cluster"
)

const regions = 4

// openCluster runs the game on workers and a gateway, each of which could be a process on a machine of its own.
// There is nothing to save or load: NATS keeps the world in the folder.
func openCluster(g game, folder string, workers int) (host, error) {
	nats, err := cluster.Embed(0, filepath.Join(folder, "nats"))
	if err != nil {
		return host{}, err
	}
	config := cluster.Config{
		URL:     nats.URL(),
		Schema:  g.schema,
		Options: g.options,
		Setup:   g.setUp,
		Grid:    cluster.Grid{Size: 100, Columns: regions, Rows: 1},
	}
	gateway, err := cluster.NewGateway(context.Background(), config)
	if err != nil {
		nats.Close()
		return host{}, err
	}
	return host{gateway.Server.Accept, func(ctx context.Context) (err error) {
		defer nats.Close()
		ctx, stop := context.WithCancel(ctx)
		defer stop()
		ended := make(chan error)
		go func() { ended <- gateway.Run(ctx) }()
		for range workers {
			go func() { ended <- runWorker(ctx, config) }()
		}
		for range 1 + workers {
			err = errors.Join(err, <-ended)
			stop() // when one node ends, so do the others
		}
		return err
	}}, nil
}

func runWorker(ctx context.Context, config cluster.Config) error {
	worker, err := cluster.NewWorker(ctx, config)
	if err != nil {
		return err
	}
	return worker.Run(ctx)
}
