package rooms_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/rooms"
	"github.com/sightline/sightline/transport"
)

func orExit(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func Example() {
	schema, characters := sightline.NewSchema(), map[string][]byte{"ada": []byte("a saved knight")}
	newServer := func() *sightline.Server {
		server, err := sightline.NewServer(sightline.NewWorld(), schema)
		orExit(err)
		server.OnJoin(func(player sightline.PlayerID, name string) {
			fmt.Printf("%s joins with %s\n", name, server.JoinData(player))
		})
		return server
	}
	admit := func(_ context.Context, ticket []byte) (sightline.Login, error) {
		name := string(ticket) // a real game checks a signature
		if characters[name] == nil {
			return sightline.Login{}, sightline.Refuse("make a character first")
		}
		return sightline.Login{Identity: name, Data: characters[name], Room: "lobby"}, nil
	}

	hub, err := rooms.New(rooms.Config{Admit: admit})
	orExit(err)
	lobby, err := hub.Open("lobby", newServer())
	orExit(err)
	defer hub.Shutdown("the example is over")

	lobby.Server().Do(func() {
		lobby.Server().OnJoin(func(player sightline.PlayerID, name string) {
			match, err := hub.Open("match of "+name, newServer())
			orExit(err)
			orExit(lobby.Move(player, match, []byte("a loadout")))
		})
	})

	serverEnd, clientEnd := transport.Pipe()
	hub.Accept(serverEnd)
	client, err := sightline.NewClient(sightline.NewWorld(), schema, clientEnd, sightline.Credential([]byte("ada")))
	orExit(err)
	defer client.Close()
	for !client.Connected() {
		time.Sleep(time.Second / 60) // the hook runs on a goroutine of its own
		hub.Tick()
		orExit(client.Update())
	}
	fmt.Println("the client is in the", client.Room())
	// Output:
	// ada joins with a saved knight
	// ada joins with a loadout
	// the client is in the match of ada
}
