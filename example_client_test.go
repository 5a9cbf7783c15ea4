package sightline_test

import (
	"context"
	"fmt"
	"time"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/transport"
)

func ExampleNewClient() {
	schema := sightline.NewSchema()
	server, err := sightline.NewServer(sightline.NewWorld(), schema)
	orExit(err)
	server.Spawn(func(e sightline.Entity) { sightline.Set(server, e, sightline.Position{X: 3}) })
	serverEnd, clientEnd := transport.Pipe()
	orExit(server.Connect(server.AddPlayer(), serverEnd))

	client, err := sightline.NewClient(sightline.NewWorld(), schema, clientEnd)
	orExit(err)
	client.OnConnect(func() { fmt.Println("connected as player", client.Player()) })
	client.OnDisconnect(func(cause error) { fmt.Println(cause) })
	orExit(server.Tick())
	orExit(client.Update())
	for _, at := range sightline.All[sightline.Position](client) {
		fmt.Println(*at)
	}

	server.Shutdown("time for bed")
	fmt.Println(client.Update() != nil, client.Connected())
	// Output:
	// connected as player 1
	// {3 0 0}
	// connection closed (shutting down): "time for bed"
	// true false
}

// A real game passes the dialer of a transport, such as ws.Dialer.
func ExampleDial() {
	schema := sightline.NewSchema()
	server, err := sightline.NewServer(sightline.NewWorld(), schema, sightline.Timeout(0),
		sightline.Authenticate(func(_ context.Context, credential []byte) (string, error) { return string(credential), nil }))
	orExit(err)
	server.OnJoin(func(_ sightline.PlayerID, identity string) { fmt.Println(identity, "joined") })
	server.OnLeave(func(sightline.PlayerID) { fmt.Println("and left") })
	dialer := func(context.Context) (transport.Conn, error) {
		serverEnd, clientEnd := transport.Pipe()
		server.Accept(serverEnd)
		return clientEnd, nil
	}

	client, err := sightline.Dial(sightline.NewWorld(), schema, dialer, sightline.Credential([]byte("guest")))
	orExit(err)
	for !client.Connected() {
		time.Sleep(time.Millisecond)
		orExit(server.Tick())
		orExit(client.Update())
	}
	client.Close()
	orExit(server.Tick())
	// Output:
	// guest joined
	// and left
}

func ExampleClient_OnSpawned() {
	type Shield struct{ Points int }
	schema := sightline.NewSchema()
	sightline.Replicate[Shield](schema)
	server, client, step := linkedPair(schema)
	client.OnSpawned(func(e sightline.Entity) { fmt.Println("spawned", *sightline.Get[Shield](client, e)) })
	sightline.OnChanged[Shield](client, func(e sightline.Entity) { fmt.Println("changed", *sightline.Get[Shield](client, e)) })
	sightline.OnCleared[Shield](client, func(sightline.Entity) { fmt.Println("cleared") })
	client.OnRemoved(func(_ sightline.Entity, why sightline.Reason) { fmt.Println(why) })

	e := server.Spawn(func(e sightline.Entity) { sightline.Set(server, e, Shield{5}) })
	step()
	sightline.Get[Shield](server, e).Points--
	step()
	sightline.Remove[Shield](server, e)
	step()
	server.Despawn(e)
	step()
	// Output:
	// spawned {5}
	// changed {4}
	// cleared
	// destroyed
}

func ExampleClientOption() {
	_, clientEnd := transport.Pipe()
	_, err := sightline.NewClient(sightline.NewWorld(), sightline.NewSchema(), clientEnd,
		sightline.InputMargin(4),    // inputs reach the server four ticks early
		sightline.PendingExpiry(90), // a predicted spawn waits 90 updates at most
		sightline.TeleportSpeed(0),  // a mistake
	)
	fmt.Println(err)
	// Output: sightline: TeleportSpeed is 0, but must be above 0
}
