// Cards is a game with hidden hands and no positions. Three bots play it, and it prints what the first of them knows.
package main

import (
	"fmt"
	"math/rand/v2"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/transport"
)

func main() {
	deck := rand.Perm(13)
	for i := range deck {
		deck[i]++
	}
	run(deck)
}

func run(deck []int) {
	schema := newSchema()
	server, err := sightline.NewServer(sightline.NewWorld(), schema)
	check(err)
	var clients []*sightline.Client
	for range 3 {
		serverEnd, clientEnd := transport.Pipe()
		check(server.Connect(server.AddPlayer(), serverEnd))
		client, err := sightline.NewClient(sightline.NewWorld(), schema, clientEnd)
		check(err)
		clients = append(clients, client)
	}
	deal(server, deck)
	narrate(clients[0])

	for playing := true; playing; {
		check(server.Tick())
		for _, client := range clients {
			check(client.Update())
			playing = takeTurn(client)
		}
	}
}

// takeTurn plays the first card in the hand if it is this client's turn. It returns false once the game is over.
func takeTurn(client *sightline.Client) bool {
	for _, turn := range sightline.All[Turn](client) {
		if turn.Player != client.Player() {
			return turn.Player != 0
		}
		for e := range sightline.All[Face](client) {
			if sightline.Get[Card](client, e).Shown == 0 {
				check(sightline.Send(client, Play{e}))
				break
			}
		}
	}
	return true
}

func narrate(client *sightline.Client) {
	client.OnSpawned(func(e sightline.Entity) {
		if face := sightline.Get[Face](client, e); face != nil {
			fmt.Println("I am dealt", face.Rank)
		} else if sightline.Get[Card](client, e) != nil {
			fmt.Println("player", client.Owner(e), "is dealt a card")
		}
	})
	sightline.OnChanged[Card](client, func(e sightline.Entity) {
		fmt.Println("player", client.Owner(e), "shows", sightline.Get[Card](client, e).Shown)
	})
	sightline.OnEvent(client, func(trick Trick) { fmt.Println("player", trick.Winner, "takes the trick with", trick.Rank) })
}
