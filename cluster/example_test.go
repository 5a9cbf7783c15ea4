package cluster_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/nats-io/nats.go"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/cluster"
	"github.com/sightline/sightline/transport"
)

type Wolf struct{ Health int }

func wolfConfig() cluster.Config {
	schema := sightline.NewSchema()
	sightline.Replicate[Wolf](schema)
	config := cluster.Config{
		Schema: schema,
		Grid:   cluster.Grid{Size: 100, Columns: 2, Rows: 1},
		Setup: func(server *sightline.Server) error { // on every node
			server.AddSystem(func(sim *sightline.Sim) {
				for e := range sightline.Simulated[Wolf](sim) { // it skips ghosts
					sightline.Get[sightline.Position](sim, e).X += 10
				}
			})
			return nil
		},
		Populate: func(sim *sightline.Sim, region cluster.Region) { // once for each region
			wolf := sim.Spawn(nil)
			sightline.Set(sim, wolf, Wolf{Health: 10})
			sightline.Set(sim, wolf, sightline.Position{X: region.X + 50})
		},
	}
	return config
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func ExampleNewLocal() {
	config := wolfConfig()
	local, err := cluster.NewLocal(context.Background(), config, 2, 1)
	check(err)
	defer local.Close()

	gateway := local.Gateways[0].Server
	serverEnd, clientEnd := transport.Pipe()
	check(gateway.Connect(gateway.AddPlayer(), serverEnd))
	client, err := sightline.NewClient(sightline.NewWorld(), config.Schema, clientEnd)
	check(err)
	client.OnSpawned(func(sightline.Entity) { fmt.Println("a wolf appears") })

	for range 10 {
		check(local.Tick())
		check(client.Update())
	}
	for i, worker := range local.Workers {
		fmt.Printf("worker %d simulates %d, and has handed over %d\n", i, worker.Stats().Simulated, worker.Stats().Handovers)
	}
	// Output:
	// a wolf appears
	// a wolf appears
	// worker 0 simulates 0, and has handed over 1
	// worker 1 simulates 2, and has handed over 0
}

func ExampleWorker_ID() {
	local, err := cluster.NewLocal(context.Background(), wolfConfig(), 2, 1)
	check(err)
	defer local.Close()
	west, east := local.Workers[0], local.Workers[1]

	rock := west.Server.Spawn(func(e sightline.Entity) { sightline.Set(west.Server, e, sightline.Position{X: 95}) })
	check(local.Settle())
	fmt.Println(west.Server.IsGhost(rock), east.Server.IsGhost(east.Entity(west.ID(rock))))
	// Output: false true
}

func ExampleNewWorker() {
	server, err := cluster.Embed(0, "")
	check(err)
	defer server.Close()
	config := wolfConfig()
	config.URL = server.URL()
	ctx, stop := context.WithCancel(context.Background())

	worker, err := cluster.NewWorker(ctx, config)
	check(err)
	worker.Server.AddSystem(func(*sightline.Sim) {
		if worker.Stats().Regions == 2 {
			stop()
		}
	})
	check(worker.Run(ctx)) // when ctx ends, it hands its regions over
	fmt.Println("regions left:", worker.Stats().Regions)
	// Output: regions left: 0
}

func ExampleNewGateway() {
	server, err := cluster.Embed(0, "")
	check(err)
	defer server.Close()
	config := wolfConfig()
	config.URL = server.URL()
	ctx, stop := context.WithCancel(context.Background())
	worker, err := cluster.NewWorker(ctx, config)
	check(err)
	stopped := make(chan error)
	go func() { stopped <- worker.Run(ctx) }()

	gateway, err := cluster.NewGateway(ctx, config)
	check(err)
	// A listener takes gateway.Server.Accept. Do waits for the first tick.
	gateway.Server.Do(func() {
		fmt.Println("the gateway mirrors", gateway.Stats().Known, "wolves")
		stop()
	})
	check(gateway.Run(ctx))
	check(<-stopped)
	// Output: the gateway mirrors 2 wolves
}

func ExampleConfig_credentials() {
	config := wolfConfig()
	config.URL, config.Replicas = os.Getenv("NATS_URL"), 3
	config.NATS = []nats.Option{
		nats.UserCredentials("node.creds"),
		nats.RootCAs("ca.pem"),
		nats.ClientCert("node.pem", "node.key"),
	}
}
