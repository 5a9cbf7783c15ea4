package sightline_test

import (
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/sightline/sightline"
)

func ExampleSim_Spawn() {
	server := newSightStage(sightline.NewSchema())
	client := server.join()

	server.Spawn(func(e sightline.Entity) { sightline.Set(server, e, sightline.Position{X: 3}) })
	server.Step(2)
	for _, at := range sightline.All[sightline.Position](client) {
		fmt.Println(*at)
	}
	// Output: {3 0 0}
}

func ExampleSim_SpawnPiece() {
	server := newSightStage(sightline.NewSchema())
	driver, gunner := server.AddPlayer(), server.AddPlayer()
	tank := server.scout(driver)

	turret, err := server.SpawnPiece(tank, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(server.Root(turret) == tank, server.Owner(turret) == driver)
	sightline.Set(server, turret, sightline.Owner{Player: gunner})
	server.Step(1)
	fmt.Println(server.Explain(gunner, tank))
	// Output:
	// true true
	// received: above 2, which is owned by player 2
}

func ExampleSim_Adopt() {
	server := newSightStage(sightline.NewSchema())
	player, rock := server.AddPlayer(), server.World.NewEntity()

	server.Step(1)
	fmt.Println(server.Explain(player, rock))
	server.Adopt(rock)
	server.Step(1)
	fmt.Println(server.Explain(player, rock))
	// Output:
	// hidden: dead, or not replicated at the last commit
	// received: for everyone
}

func ExampleSim_Attach() {
	server := newSightStage(sightline.NewSchema())
	player, horse, rider := server.AddPlayer(), server.Spawn(nil), server.Spawn(nil)

	fmt.Println(server.Attach(rider, horse), server.Parent(rider) == horse)
	fmt.Println(server.Attach(horse, rider))
	server.HideFrom(player, horse)
	server.Step(1)
	fmt.Println(server.Explain(player, rider))
	// Output:
	// <nil> true
	// entity 1: under entity 2: attaching it there would make a cycle
	// hidden: attached under 1, which is kept from player 1 by HideFrom
}

func ExampleSim_Despawn() {
	server := newSightStage(sightline.NewSchema())
	ship, sailor := server.Spawn(nil), server.Spawn(nil)
	if err := server.Attach(sailor, ship); err != nil {
		log.Fatal(err)
	}

	server.Despawn(ship)
	fmt.Println(server.Alive(ship), server.Alive(sailor))
	// Output: false false
}

func ExampleSim_Teleport() {
	server := newSightStage(sightline.NewSchema())
	client := server.join()
	mage := server.scout(server.AddPlayer())
	sightline.Set(server, mage, sightline.ScopeEveryone)
	server.Step(10)

	drawn := map[float64]bool{}
	for tick := range 30 {
		if tick == 10 {
			sightline.Get[sightline.Position](server, mage).X = 8
			server.Teleport(mage)
		}
		err := server.Tick()
		for range 2 { // frames are drawn at twice the rate of ticks
			if err = errors.Join(err, client.Advance(time.Second/120)); err != nil {
				log.Fatal(err)
			}
			for e := range sightline.All[sightline.Position](client) {
				at, _ := client.DrawAt(e)
				drawn[at.X] = true
			}
		}
	}
	fmt.Println(drawn)
	// Output: map[0:true 8:true]
}

func ExampleSim_Place() {
	server := newSightStage(sightline.NewSchema())
	horse, rider := server.Spawn(nil), server.Spawn(nil)
	sightline.Set(server, horse, sightline.Position{X: 40, Y: 7})
	sightline.Set(server, horse, sightline.Layer{ID: 2})
	sightline.Set(server, rider, sightline.Position{Z: 1.5}) // the saddle
	orExit(server.Attach(rider, horse))

	fmt.Println(server.Place(rider))
	fmt.Println(server.Place(server.Spawn(nil)))
	// Output:
	// {40 7 0} 2 true
	// {0 0 0} 0 false
}

func ExampleSim_Pawn() {
	server := newSightStage(sightline.NewSchema())
	player := server.AddPlayer()
	server.SetTeam(player, 2)
	server.AddSystem(func(sim *sightline.Sim) {
		for _, player := range sim.Players() {
			if sim.Pawn(player).IsZero() {
				fmt.Println("player", player, "of team", sim.Team(player), "gets a pawn")
				sim.SetPawn(player, sim.Spawn(nil))
			}
		}
	})

	server.Step(3)
	server.Despawn(server.Pawn(player))
	server.Step(3)
	// Output:
	// player 1 of team 2 gets a pawn
	// player 1 of team 2 gets a pawn
}

func ExampleTell() {
	type Life struct{ Points int }
	type Bite struct{ Points int }
	server, _, _ := linkedPair(sightline.NewSchema())
	sheep := server.Spawn(func(e sightline.Entity) { sightline.Set(server, e, Life{10}) })

	sightline.OnTell(server, func(victim sightline.Entity, bite Bite) { // on the victim's own worker
		sightline.Get[Life](server, victim).Points -= bite.Points
	})
	err := sightline.Tell(server, sheep, Bite{3}) // whether or not it is a ghost here

	fmt.Println(sightline.Get[Life](server, sheep).Points, server.IsGhost(sheep), err)
	fmt.Println(sightline.Tell(server, sheep, "boo"))
	// Output:
	// 7 false <nil>
	// nothing handles a string: call OnTell first
}
