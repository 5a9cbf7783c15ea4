package sightline_test

import (
	"fmt"
	"math/rand/v2"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/sightlinetest"
	"github.com/sightline/sightline/systems/audience"
	"github.com/sightline/sightline/transport"
)

func ExampleToTeam() {
	type Chat struct{ Text string }
	schema := sightline.NewSchema()
	sightline.RegisterEvent[Chat](schema)
	server, client, step := linkedPair(schema)
	sightline.OnEvent(client, func(chat Chat) { fmt.Println(chat.Text) })
	step()
	server.SetTeam(client.Player(), 1)

	orExit(sightline.Emit(server, Chat{"to all"}, sightline.ToEveryone()))
	orExit(sightline.Emit(server, Chat{"to team 1"}, sightline.ToTeam(1)))
	orExit(sightline.Emit(server, Chat{"to team 2"}, sightline.ToTeam(2)))
	orExit(sightline.Emit(server, Chat{"to you"}, sightline.ToPlayers(client.Player())))
	step()
	// Output:
	// to all
	// to team 1
	// to you
}

func ExampleSetRule_cap() {
	type Stock struct{ Loaves int }
	schema := sightline.NewSchema()
	sightline.Replicate[Stock](schema, audience.Custom)
	server := sightlinetest.New(sightStage{}, schema)
	anyone := func(sightline.Entity, sightline.PlayerID, sightline.Entity) bool { return true }
	orExit(sightline.SetRule[Stock](server.Server, anyone, audience.Cap(2)))
	for range 3 {
		server.SetPawn(server.Join(transport.Faults{}).ID, server.Spawn(nil))
	}
	sightline.Set(server, server.Spawn(nil), Stock{12})
	server.Step(1)

	for _, client := range server.Clients {
		for _, stock := range sightline.All[Stock](client) {
			fmt.Println("player", client.ID, "sees", stock.Loaves)
		}
	}
	fmt.Println("faults:", len(server.TakeFaults()))
	// Output:
	// player 1 sees 12
	// player 2 sees 12
	// faults: 1
}

func ExampleServer_RemovePlayer() {
	server, client, step := linkedPair(sightline.NewSchema())
	step()
	tower := server.Spawn(nil)
	sightline.Set(server, tower, sightline.Owner{Player: client.Player()})
	step()

	server.OnLeave(func(player sightline.PlayerID) {
		fmt.Println("player", player, "leaves, and owns the tower:", server.Owner(tower) == player)
	})
	fmt.Println(server.RemovePlayer(client.Player(), "be kind"))
	orExit(server.Tick())
	fmt.Println(server.Alive(tower), server.Owner(tower))
	fmt.Println(client.Update())
	// Output:
	// player 1 leaves, and owns the tower: true
	// true
	// true 0
	// connection closed (kicked): "be kind"
}

func ExampleServer_SetBudget() {
	server, client, step := linkedPair(sightline.NewSchema())
	step()
	server.SetBudget(client.Player(), 6000)
	for i := range 5000 {
		sightline.Set(server, server.Spawn(nil), sightline.Position{X: float64(i)})
	}
	for range server.TickRate() {
		step()
	}
	player := server.Stats().Players[0]
	fmt.Println("within the budget:", player.BytesSent < 6000+transport.MaxPacket, "more to come:", player.Backlog > 0)
	// Output: within the budget: true more to come: true
}

func ExampleServer_LastTick() {
	server, _, step := linkedPair(sightline.NewSchema())
	step()
	took := server.LastTick()
	fmt.Println(took.Sum() == took.Receive+took.Simulate+took.Commit+took.Serialize)
	// Output: true
}

func ExampleTokenSource() {
	firstToken := func() sightline.Token {
		server := sightlinetest.New(sightStage{}, sightline.NewSchema(), sightline.TokenSource(rand.NewChaCha8([32]byte{7})))
		client := server.Join(transport.Faults{})
		server.Step(1)
		return client.Token()
	}
	first, second := firstToken(), firstToken()
	fmt.Println(first == second)
	// Output: true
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

func ExampleOnTell() {
	type Health struct{ Points int }
	type Damage struct{ Points int }
	server, _, _ := linkedPair(sightline.NewSchema())
	sightline.OnTell(server, func(to sightline.Entity, damage Damage) {
		sightline.Get[Health](server, to).Points -= damage.Points
	})
	orc := server.Spawn(nil)
	sightline.Set(server, orc, Health{30})

	orExit(sightline.Tell(server, orc, Damage{12})) // for a ghost, the handler would run on another worker
	fmt.Println(server.IsGhost(orc), sightline.Get[Health](server, orc).Points)
	// Output: false 18
}
