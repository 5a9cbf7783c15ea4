package sightline_test

import (
	"fmt"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/transport"
)

// addWalkers makes entities a metre apart, which move in every tick.
func addWalkers(server *sightline.Server, count int) (walkers []sightline.Entity) {
	for i := range count {
		walkers = append(walkers, server.Spawn(func(e sightline.Entity) { sightline.Set(server, e, sightline.Position{X: float64(i)}) }))
	}
	server.AddSystem(func(sim *sightline.Sim) {
		for _, at := range sightline.All[sightline.Position](sim) {
			at.Y += 0.05
		}
	})
	return walkers
}

func ExampleBudget() {
	server, client := pipedGame(sightline.TickRate(30), sightline.Budget(6000))
	boss := addWalkers(server, 500)[0]
	sightline.Set(server, boss, sightline.Priority{Weight: 4})

	before := client.Stats().BytesReceived
	orExit(playUntil(afterTicks(server, 30), server, client))
	fmt.Println(client.Stats().BytesReceived-before <= 6000, server.Stats().Players[0].Backlog > 0)
	// Output: true true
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

func ExampleSlowBeyond() {
	server, client := pipedGame(sightline.SlowBeyond(1.5, 2), sightline.SlowBeyond(2.5, 10))
	server.SetPawn(client.Player(), addWalkers(server, 4)[0])
	orExit(playUntil(afterTicks(server, 10), server, client))

	var updates [4]int
	sightline.OnChanged[sightline.Position](client, func(e sightline.Entity) {
		updates[int(sightline.Get[sightline.Position](client, e).X)]++
	})
	orExit(playUntil(afterTicks(server, 20), server, client))
	fmt.Println(updates)
	// Output: [20 20 10 2]
}

func ExampleServer_Stats() {
	server, client := pipedGame(sightline.TickRate(50), sightline.CountEveryFrame())
	addWalkers(server, 10)
	orExit(playUntil(afterTicks(server, 5), server, client))

	stats := server.Stats()
	fmt.Println(stats.Pairs, "pairs, round trip", stats.Players[0].RoundTrip)
	for _, component := range stats.Components {
		fmt.Println(component.Name, component.BytesSent > 0)
	}
	// Output:
	// 10 pairs, round trip 20ms
	// Position true
	// Owner false
}

func ExampleServer_LastTick() {
	server, _, step := linkedPair(sightline.NewSchema())
	step()
	took := server.LastTick()
	fmt.Println(took.Sum() == took.Receive+took.Simulate+took.Commit+took.Serialize)
	// Output: true
}
