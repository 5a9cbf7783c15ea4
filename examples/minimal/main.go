// Minimal runs a server and a client in one process. A wolf walks past a scout, and only the scout's glimpse is sent.
package main

import (
	"fmt"
	"log"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/transport"
)

type Wolf struct{ Health int }

func main() {
	schema := sightline.NewSchema() // both sides share it; positions are always in it
	sightline.Replicate[Wolf](schema)

	server, err := sightline.NewServer(sightline.NewWorld(), schema, sightline.DefaultScope(sightline.ScopeSight))
	check(err)
	player := server.AddPlayer()
	scout := server.Spawn(nil)
	sightline.Set(server, scout, sightline.Position{})
	sightline.Set(server, scout, sightline.Owner{Player: player})
	sightline.Set(server, scout, sightline.Sight{Radius: 10})
	wolf := server.Spawn(nil)
	sightline.Set(server, wolf, sightline.Position{X: -32})
	sightline.Set(server, wolf, Wolf{Health: 80})
	server.AddSystem(func(sim *sightline.Sim) {
		sightline.Get[sightline.Position](sim, wolf).X += 8 // a plain write: there is nothing to mark
	})

	serverEnd, clientEnd := transport.Pipe() // or WebSocket, QUIC or WebTransport
	check(server.Connect(player, serverEnd))
	client, err := sightline.NewClient(sightline.NewWorld(), schema, clientEnd)
	check(err)

	for tick := 1; tick <= 8; tick++ {
		check(server.Tick())
		check(client.Update()) // the client's world now holds what this player may know, and no more
		for e, seen := range sightline.All[Wolf](client) {
			at := sightline.Get[sightline.Position](client, e)
			fmt.Printf("tick %d: a wolf at x=%v with health %d\n", tick, at.X, seen.Health)
		}
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
