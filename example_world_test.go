package sightline_test

import (
	"fmt"

	"github.com/sightline/sightline"
)

func ExampleGet() {
	server, client, step := linkedPair(sightline.NewSchema())
	e := server.Spawn(nil, sightline.ComponentID[sightline.Position](server))
	step()

	sightline.Get[sightline.Position](server, e).X = 7 // there is nothing to mark
	step()
	for _, at := range sightline.All[sightline.Position](client) {
		fmt.Println(*at)
	}
	fmt.Println(sightline.Get[sightline.Sight](server, e))
	// Output:
	// {7 0 0}
	// <nil>
}

func ExampleSet() {
	type Health struct{ Points int }
	type Path struct{ Steps []int }
	server, _, _ := linkedPair(sightline.NewSchema())
	e := server.Spawn(nil)

	sightline.Set(server, e, Health{80})
	fmt.Println(*sightline.Get[Health](server, e))

	sightline.Set(server, e, Path{})
	fmt.Println(server.Tick())
	// Output:
	// {80}
	// entity 1: field Path.Steps is a []int, and arche corrupts components that hold pointers: keep Path in the typed store (StoreOf, ReplicateStored) instead
}

func ExampleRemove() {
	type Burning struct{}
	schema := sightline.NewSchema()
	sightline.Replicate[Burning](schema)
	server, client, step := linkedPair(schema)
	sightline.OnCleared[Burning](client, func(sightline.Entity) { fmt.Println("the fire is out") })
	e := server.Spawn(nil, sightline.ComponentID[Burning](server))
	step()

	sightline.Remove[Burning](server, e)
	step()
	// Output: the fire is out
}

func ExampleAll() {
	type Health struct{ Points int }
	type Wreck struct{}
	server, _, step := linkedPair(sightline.NewSchema())
	sightline.Set(server, server.Spawn(nil), Health{0})
	sightline.Set(server, server.Spawn(nil), Health{50})

	server.AddSystem(func(sim *sightline.Sim) {
		for e, health := range sightline.All[Health](sim) {
			if health.Points <= 0 {
				sim.Despawn(e)
				sim.Spawn(func(wreck sightline.Entity) { // called once the query has ended
					sightline.Set(sim, wreck, Wreck{})
				})
			}
		}
	})
	step()
	for range sightline.All[Wreck](server) {
		fmt.Println("a wreck")
	}
	for _, health := range sightline.All[Health](server) {
		fmt.Println("a unit with", health.Points)
	}
	// Output:
	// a wreck
	// a unit with 50
}

func ExampleSimulated() {
	server, client, step := linkedPair(sightline.NewSchema())
	sightline.Set(server, server.Spawn(nil), sightline.Position{X: 1})
	mine := server.Spawn(nil)
	sightline.Set(server, mine, sightline.Position{X: 2})
	sightline.Set(server, mine, sightline.Owner{Player: server.Players()[0]})
	client.AddSystem(func(*sightline.Sim) {}) // a client with systems predicts what its player owns
	step()

	for _, at := range sightline.Simulated[sightline.Position](client) {
		fmt.Println(at.X)
	}
	// Output: 2
}

func ExampleSim_Query() {
	type Velocity struct{ X float64 }
	server, _, step := linkedPair(sightline.NewSchema())
	position, velocity := sightline.ComponentID[sightline.Position](server), sightline.ComponentID[Velocity](server)
	cart := server.Spawn(nil, position)
	sightline.Set(server, cart, Velocity{X: 30})

	server.AddSystem(func(sim *sightline.Sim) {
		for q := sim.Query(position, velocity); q.Next(); {
			(*sightline.Position)(q.Get(position)).X += (*Velocity)(q.Get(velocity)).X / float64(sim.TickRate())
		}
	})
	step()
	fmt.Println(sightline.Get[sightline.Position](server, cart).X)
	// Output: 0.5
}

func ExampleSim_IsServer() {
	server, client, step := linkedPair(sightline.NewSchema())
	step()
	step()
	fmt.Println(server.IsServer(), client.IsServer())
	fmt.Println(server.Now(), client.TickRate(), client.Resimulating())
	// Output:
	// true false
	// 2 60 false
}

func ExampleStoreOf() {
	type Route struct{ Stops []string }
	server, _, _ := linkedPair(sightline.NewSchema())
	cart := server.Spawn(nil)

	routes := sightline.StoreOf[Route](server)
	orExit(routes.Set(cart, Route{Stops: []string{"mill"}}))
	orExit(routes.Edit(cart, func(route *Route) { route.Stops = append(route.Stops, "market") }))
	fmt.Println(routes.Get(cart))

	server.Despawn(cart)
	fmt.Println(routes.Get(cart))
	// Output:
	// {[mill market]} true
	// {[]} false
}

func ExampleNewSchema() {
	type Health struct {
		Points float32 `sightline:"min=0,max=100,step=0.5"`
		Regen  float32 `sightline:"-"`
	}
	schema := sightline.NewSchema(sightline.Precision(0.25))
	sightline.Replicate[Health](schema)

	server, client, step := linkedPair(schema)
	e := server.Spawn(nil)
	sightline.Set(server, e, sightline.Position{X: 1.3})
	sightline.Set(server, e, Health{Points: 61.4, Regen: 2})
	step()
	for e, health := range sightline.All[Health](client) {
		fmt.Printf("%+v %+v\n", *sightline.Get[sightline.Position](client, e), *health)
	}
	// Output: {X:1.25 Y:0 Z:0} {Points:61.5 Regen:0}
}

func ExampleTransform() {
	type Body struct{ Left, Top, Spin float32 }
	server, client, step := linkedPair(sightline.NewSchema(sightline.Transform[Body]("Left", "Top", "")))
	sightline.Set(server, server.Spawn(nil), Body{3, 4, 0.5})
	step()
	for _, body := range sightline.All[Body](client) {
		fmt.Println(*body)
	}
	// Output: {3 4 0.5}
}
