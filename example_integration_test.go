package sightline_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math"

	"github.com/mlange-42/arche/ecs"
	"github.com/mlange-42/arche/generic"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/systems/audience"
	"github.com/sightline/sightline/transport"
)

// A game keeps its own world, transform, queries and loop.
func Example_existingGame() {
	type Vec3 struct{ X, Y, Z float32 }
	type Transform struct {
		Pos Vec3
		Yaw float32
	}
	type Health struct{ Points int }
	type Brain struct{ Anger int }

	world := ecs.NewWorld()
	units := generic.NewMap3[Transform, Health, Brain](&world)
	hero := units.NewWith(&Transform{}, &Health{100}, &Brain{})
	orc := units.NewWith(&Transform{Pos: Vec3{Z: 40}}, &Health{30}, &Brain{Anger: 9})
	runEngineSystems := func() {
		for q := generic.NewFilter2[Transform, Brain]().Query(&world); q.Next(); {
			transform, brain := q.Get()
			transform.Pos.Z -= float32(brain.Anger)
		}
	}

	schema := sightline.NewSchema(
		sightline.Transform[Transform]("Pos.X", "Pos.Z", "Pos.Y"), // the two ground axes, then up
		sightline.Precision(0.01),
	)
	sightline.Replicate[Health](schema) // Brain is not registered, so it never leaves the server

	server, err := sightline.NewServer(&world, schema, sightline.DefaultScope(sightline.ScopeSight))
	if err != nil {
		log.Fatal(err)
	}
	server.Adopt(hero)
	server.Adopt(orc)

	player := server.AddPlayer()
	sightline.Set(server, hero, sightline.Owner{Player: player})
	sightline.Set(server, hero, sightline.Sight{Radius: 20})

	serverEnd, clientEnd := transport.Pipe()
	if err := server.Connect(player, serverEnd); err != nil {
		log.Fatal(err)
	}
	clientWorld := ecs.NewWorld()
	client, err := sightline.NewClient(&clientWorld, schema, clientEnd)
	if err != nil {
		log.Fatal(err)
	}
	client.OnSpawned(func(e sightline.Entity) {
		fmt.Println(server.Now(), sightline.Get[Transform](client, e).Pos, sightline.Get[Health](client, e), sightline.Get[Brain](client, e))
	})

	for range 4 {
		if err := server.BeginTick(); err != nil {
			log.Fatal(err)
		}
		runEngineSystems()
		if err := server.EndTick(); err != nil {
			log.Fatal(err)
		}
		orExit(client.Update())
	}
	// Output:
	// 1 {0 0 0} &{100} <nil>
	// 3 {0 0 13} &{30} <nil>
}

// A command asks for a coin, an event tells those who saw it, and only the owner learns what is in the purse.
func Example_privateStateAndMessages() {
	type Coin struct{ Gold int }
	type Purse struct{ Gold int }
	type Take struct{ Coin sightline.Entity }
	type Taken struct{ By sightline.Entity }
	schema := sightline.NewSchema()
	sightline.Replicate[Coin](schema)
	sightline.Replicate[Purse](schema, audience.Owner) // others receive the hero without it
	sightline.RegisterCommand[Take](schema)            // from a client to the server
	sightline.RegisterEvent[Taken](schema)             // from the server to clients
	server, client, step := linkedPair(schema)

	player, hero := server.Players()[0], server.Spawn(nil)
	sightline.Set(server, hero, sightline.Owner{Player: player})
	sightline.Set(server, hero, Purse{})
	server.SetPawn(player, hero)
	sightline.Set(server, server.Spawn(nil), Coin{Gold: 7})
	sightline.OnCommand(server, func(from sightline.PlayerID, take Take) {
		hero, coin := server.Pawn(from), sightline.Get[Coin](server, take.Coin)
		if hero.IsZero() || coin == nil { // a client may name anything that it receives, or nothing
			return
		}
		sightline.Get[Purse](server, hero).Gold += coin.Gold
		orExit(sightline.Emit(server, Taken{By: hero}, sightline.Involving(take.Coin)))
		server.Despawn(take.Coin)
	})
	step()

	sightline.OnEvent(client, func(taken Taken) { fmt.Println("taken by player", client.Owner(taken.By)) })
	for coin := range sightline.All[Coin](client) {
		orExit(sightline.Send(client, Take{Coin: coin}))
	}
	step()
	step()
	for _, purse := range sightline.All[Purse](client) {
		fmt.Println("gold:", purse.Gold)
	}
	// Output:
	// taken by player 1
	// gold: 7
}

// A client keeps its own components and stored values on the entities that it receives.
func Example_clientComponents() {
	type Flash struct{ Frames int }
	type Sprite struct{ File string }
	server, client, step := linkedPair(sightline.NewSchema())

	sprites := sightline.StoreOf[Sprite](client)
	client.OnSpawned(func(e sightline.Entity) {
		sightline.Set(client, e, Flash{Frames: 10})
		orExit(sprites.Set(e, Sprite{File: "orc.png"}))
	})
	client.OnRemoved(func(e sightline.Entity, why sightline.Reason) {
		sprite, _ := sprites.Get(e) // the entity can still be read
		fmt.Println("unload", sprite.File, why)
	})

	orc := server.Spawn(nil)
	step()
	server.World.RemoveEntity(orc)
	step()
	// Output: unload orc.png destroyed
}

func ExampleNewServer() {
	server, err := sightline.NewServer(sightline.NewWorld(), sightline.NewSchema(), sightline.TickRate(30))
	orExit(err)
	fmt.Println(server.TickRate())

	_, err = sightline.NewServer(sightline.NewWorld(), sightline.NewSchema(), sightline.Threads(0))
	fmt.Println(err)
	// Output:
	// 30
	// sightline: Threads is 0, but must be from 1 to 1024
}

func ExampleServer_BeginTick() {
	server, _, _ := linkedPair(sightline.NewSchema())
	server.AddSystem(func(*sightline.Sim) { fmt.Println("systems given to AddSystem") })

	orExit(server.BeginTick())
	fmt.Println("the engine's own systems, in tick", server.Now())
	orExit(server.EndTick())
	// Output:
	// the engine's own systems, in tick 1
	// systems given to AddSystem
}

func ExampleServer_Run() {
	server, client, _ := linkedPair(sightline.NewSchema())
	ctx, stop := context.WithCancel(context.Background()) // or signal.NotifyContext
	server.AddSystem(func(sim *sightline.Sim) {
		if sim.Now() == 3 {
			stop()
		}
	})
	fmt.Println(server.Run(ctx), server.Now())
	fmt.Println(client.Update())
	// Output:
	// <nil> 3
	// connection closed (shutting down): "the server is stopping"
}

func ExampleServer_Do() {
	server, _, _ := linkedPair(sightline.NewSchema())
	ctx, stop := context.WithCancel(context.Background())
	go func() {
		defer stop()
		count := make(chan int, 1)
		server.Do(func() { count <- len(server.Players()) })
		fmt.Println("players:", <-count)
	}()
	orExit(server.Run(ctx))
	// Output: players: 1
}

func ExampleOnFault() {
	var server *sightline.Server
	onFault := sightline.OnFault(func(fault error) {
		fmt.Println(fault)
		if about, ok := errors.AsType[*sightline.EntityError](fault); ok {
			server.Despawn(about.Entity)
		}
	})
	server, err := sightline.NewServer(sightline.NewWorld(), sightline.NewSchema(), onFault)
	orExit(err)

	lost := server.Spawn(nil)
	sightline.Set(server, lost, sightline.Position{X: math.NaN()})
	fmt.Println(server.Tick(), server.Alive(lost))
	// Output:
	// entity 1: its position is not finite, so it neither sees nor is seen: {NaN 0 0}
	// <nil> false
}
