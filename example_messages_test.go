package sightline_test

import (
	"fmt"
	"log"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/spatial"
)

func ExampleEmit() {
	type Shot struct{ Shooter sightline.Entity }

	schema := sightline.NewSchema()
	sightline.RegisterEvent[Shot](schema)

	d := newDuel(schema)
	server, client, shooter := d.Server, d.ann.Client, d.bobsHero
	server.HideFrom(d.ann.ID, shooter)

	sightline.OnEvent(client, func(shot Shot) {
		if shot.Shooter.IsZero() {
			fmt.Println("a shot from the fog")
		}
	})
	if err := sightline.Emit(server, Shot{shooter}, sightline.Near(0, spatial.Point{X: 10}, 50)); err != nil {
		log.Fatal(err)
	}
	d.Step(1)
	// Output: a shot from the fog
}

func ExampleInvolving() {
	type Bump struct{ A, B sightline.Entity }
	schema := sightline.NewSchema()
	sightline.RegisterUnreliableEvent[Bump](schema)
	d := newDuel(schema)
	sightline.OnEvent(d.ann.Client, func(Bump) { fmt.Println("Ann saw it") })
	sightline.OnEvent(d.bob.Client, func(Bump) { fmt.Println("Bob saw it") })

	d.HideFrom(d.ann.ID, d.bobsHero)
	if err := sightline.Emit(d, Bump{d.annsHero, d.bobsHero}, sightline.Involving(d.annsHero, d.bobsHero)); err != nil {
		log.Fatal(err)
	}
	d.Step(1)
	// Output: Bob saw it
}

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

func ExampleSend() {
	type Attack struct{ Target sightline.Entity }

	schema := sightline.NewSchema()
	sightline.RegisterCommand[Attack](schema)

	d := newDuel(schema)
	server, client := d.Server, d.ann.Client
	var enemy sightline.Entity
	for e, owner := range sightline.All[sightline.Owner](client) {
		if owner.Player != client.Player() {
			enemy = e
		}
	}

	sightline.OnCommand(server, func(from sightline.PlayerID, attack Attack) {
		if !attack.Target.IsZero() {
			fmt.Println("player", from, "attacks player", server.Owner(attack.Target))
		}
	})
	if err := sightline.Send(client, Attack{enemy}); err != nil {
		log.Fatal(err)
	}
	d.Step(2)
	// Output: player 1 attacks player 2
}
