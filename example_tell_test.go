package sightline_test

import (
	"fmt"
	"log"

	"github.com/sightline/sightline"
)

func ExampleTell() {
	type Life struct{ Points int }
	type Bite struct{ Points int }
	server, err := sightline.NewServer(sightline.NewWorld(), sightline.NewSchema())
	if err != nil {
		log.Fatal(err)
	}
	sheep := server.Spawn(func(e sightline.Entity) { sightline.Set(server, e, Life{10}) })

	sightline.OnTell(server, func(victim sightline.Entity, bite Bite) { // on the victim's own worker
		sightline.Get[Life](server, victim).Points -= bite.Points
	})
	err = sightline.Tell(server, sheep, Bite{3}) // whether or not it is a ghost here

	fmt.Println(sightline.Get[Life](server, sheep).Points, server.IsGhost(sheep), err)
	fmt.Println(sightline.Tell(server, sheep, "boo"))
	// Output:
	// 7 false <nil>
	// nothing handles a string: call OnTell first
}
