package sightline_test

import (
	"fmt"
	"log"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/systems/audience"
)

func ExampleServer_Explain() {
	server := newSightStage(sightline.NewSchema())
	player := server.AddPlayer()
	server.scout(player)
	horse, rider := server.put(6), server.put(0)
	if err := server.Attach(rider, horse); err != nil {
		log.Fatal(err)
	}
	server.wall(server.Walls, 2)
	server.Step(1)

	why := server.Explain(player, rider)
	fmt.Println(why)
	fmt.Println(why.Received, why.Denial, why.Sight.Top == horse, why.Sight.Wall)
	fmt.Println(why.Components[0])
	// Output:
	// hidden: attached under 2, which is behind wall 1
	// false out of sight true 1
	// Position is hidden: its entity is not received
}

func ExampleSim_SightOutline() {
	schema := sightline.NewSchema()
	sightline.Replicate[sightline.Sight](schema, audience.Team)
	server := newSightStage(schema)
	client := server.join()
	sightline.Get[sightline.Sight](server, server.scout(client.ID)).Angle = 1.57
	server.wall(client.Walls, 9)
	server.Step(2)

	for source := range sightline.All[sightline.Sight](client) {
		fmt.Printf("%.0f\n", client.SightOutline(nil, source))
	}
	// Output: [{0 0 0} {3 -3 0} {3 3 0}]
}

func ExampleSim_HideFrom() {
	server := newSightStage(sightline.NewSchema())
	player, spy := server.AddPlayer(), server.Spawn(nil)

	fmt.Println(server.HideFrom(player, spy), server.HideFrom(player, spy))
	server.Step(1)
	fmt.Println(server.Explain(player, spy))
	server.ResetVisibility(player, spy)
	server.Step(1)
	fmt.Println(server.Explain(player, spy))
	// Output:
	// true false
	// hidden: kept from player 1 by HideFrom
	// received: for everyone
}

func ExampleSim_ShowTo() {
	server := newSightStage(sightline.NewSchema())
	alice, bob, card := server.AddPlayer(), server.AddPlayer(), server.Spawn(nil)

	sightline.Set(server, card, sightline.ScopeListed)
	server.ShowTo(alice, card)
	server.Step(1)
	fmt.Println(server.Receives(alice, card), server.Receives(bob, card))
	// Output: true false
}

func ExampleSim_ResetVisibility() {
	server := newSightStage(sightline.NewSchema(), sightline.DefaultScope(sightline.ScopeListed))
	player, card := server.AddPlayer(), server.Spawn(nil)

	server.ShowTo(player, card)
	server.ResetVisibility(player, card)
	server.Step(1)
	fmt.Println(server.Explain(player, card))
	// Output: hidden: not shown to player 1
}

func ExampleSim_AcquireVisibility() {
	server := newSightStage(sightline.NewSchema())
	player, spy := server.AddPlayer(), server.put(500)

	flare := server.AcquireVisibility(player, spy)
	server.Step(1)
	fmt.Println(server.Explain(player, spy))
	server.Release(flare)
	server.Step(1)
	fmt.Println(server.Explain(player, spy))
	// Output:
	// received: acquired by player 1
	// hidden: out of sight, since the player has no source of sight
}

func ExampleServer_OnGained() {
	server := newSightStage(sightline.NewSchema())
	player, orc := server.AddPlayer(), server.put(5)
	server.OnGained(func(player sightline.PlayerID, root sightline.Entity) { fmt.Println(player, "gained", root.ID()) })
	server.OnLost(func(player sightline.PlayerID, root sightline.Entity) { fmt.Println(player, "lost", root.ID()) })

	server.scout(player)
	server.Step(1)
	sightline.Get[sightline.Position](server, orc).X = 50
	server.Step(1)
	// Output:
	// 1 gained 1
	// 1 gained 2
	// 1 lost 1
}

func ExampleServer_Spectate() {
	server := newSightStage(sightline.NewSchema())
	player, spectator := server.AddPlayer(), server.AddPlayer()
	near, far := server.put(5), server.put(50)
	server.scout(player)

	server.Spectate(spectator, sightline.Watch{Player: player})
	server.Step(1)
	fmt.Println(server.Receives(spectator, near), server.Receives(spectator, far))
	// Output: true false
}

func ExampleSight() {
	server := newSightStage(sightline.NewSchema())
	player, orc, tower := server.AddPlayer(), server.put(20), server.put(0)

	server.SetTeam(player, 1)
	sightline.Set(server, tower, sightline.Sight{Radius: 30, Team: 1, EyeHeight: 8})
	server.Step(1)
	fmt.Println(server.Explain(player, orc))
	// Output: received: in sight of 2
}

func ExampleTuneSight() {
	var stealthy sightline.Entity
	soft := sightline.TuneSight(sightline.SightOptions{
		Margin:      1,
		LingerTicks: 15,
		LookAhead:   0.6, // 6 m/s for a round trip of 100 ms
		Test: func(s sightline.Sighting) bool {
			return s.Target != stealthy || s.From.GroundDistanceSquared(s.To) <= 3*3
		},
	})
	server := newSightStage(sightline.NewSchema(), soft)
	player := server.AddPlayer()
	server.scout(player)
	stealthy = server.put(2)

	server.Step(1)
	sightline.Get[sightline.Position](server, stealthy).X = 4
	server.Step(15)
	fmt.Println(server.Explain(player, stealthy))
	server.Step(1)
	fmt.Println(server.Explain(player, stealthy))
	// Output:
	// received: lingering, though refused to 1 by the game's own test
	// hidden: refused to 1 by the game's own test
}

func ExampleRemembered() {
	server := newSightStage(sightline.NewSchema())
	client := server.join()
	scout, barracks := server.scout(client.ID), server.put(5)
	walkTo := func(x float64) {
		fmt.Println("the scout walks to", x)
		sightline.Get[sightline.Position](server, scout).X = x
		server.Step(3)
	}

	sightline.Set(server, barracks, sightline.Remembered{})
	client.OnStale(func(_ sightline.Entity, stale bool) { fmt.Println("stale:", stale) })
	client.OnRemoved(func(_ sightline.Entity, why sightline.Reason) { fmt.Println("removed:", why) })
	walkTo(1)
	walkTo(50)
	server.Despawn(barracks)
	walkTo(40)
	walkTo(10)
	// Output:
	// the scout walks to 1
	// the scout walks to 50
	// stale: true
	// the scout walks to 40
	// the scout walks to 10
	// removed: destroyed
}
