package sightline_test

import (
	"fmt"
	"math"
	"time"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/spatial"
	"github.com/sightline/sightline/transport"
)

// Controls is what a player does in one tick.
type Controls struct {
	X     float64 `sightline:"min=-1,max=1,step=0.125"`
	Plant bool
}

// predictionStage is a server and a client 100 ms apart. The player owns one entity.
type predictionStage struct {
	server *sightline.Server
	client *sightline.Client
	link   *transport.Link
	player sightline.PlayerID
	pawn   sightline.Entity
}

func newPredictionStage(schema *sightline.Schema, options ...sightline.ServerOption) (s predictionStage) {
	var err error
	s.server, err = sightline.NewServer(sightline.NewWorld(), schema, options...)
	orExit(err)
	s.player, s.link = s.server.AddPlayer(), transport.NewLink(1, transport.Faults{Delay: 3})
	s.pawn = s.server.Spawn(nil, sightline.ComponentID[sightline.Position](s.server))
	sightline.Set(s.server, s.pawn, sightline.Owner{Player: s.player})
	orExit(s.server.Connect(s.player, s.link.ServerEnd()))
	s.client, err = sightline.NewClient(sightline.NewWorld(), schema, s.link.ClientEnd())
	orExit(err)
	return s
}

func (s predictionStage) step(ticks int) {
	for range ticks {
		orExit(s.server.Tick())
		orExit(s.client.Update())
		s.link.Advance()
	}
}

// press gives the pawn these controls for one tick.
func (s predictionStage) press(controls Controls) {
	pressed := true
	sightline.ProvideInput(s.client, func(e sightline.Entity) (Controls, bool) {
		return controls, pressed && sightline.Get[sightline.Prefab](s.client, e) == nil
	})
	s.step(1)
	pressed = false
}

// onlyWith returns the one entity that has a component.
func onlyWith[T any](side sightline.Side) (only sightline.Entity) {
	for e := range sightline.All[T](side) {
		only = e
	}
	return only
}

func walkByControls(sim *sightline.Sim) {
	for in := range sightline.Inputs[Controls](sim) {
		sightline.Get[sightline.Position](sim, in.Entity).X += in.Value.X
	}
}

// The same system runs on both sides. The client is ahead, and the server has the last word.
func ExampleProvideInput() {
	schema := sightline.NewSchema(sightline.Precision(0.01))
	sightline.RegisterInput[Controls](schema)
	stage := newPredictionStage(schema)
	server, client := stage.server, stage.client

	var held Controls
	server.AddSystem(walkByControls)
	client.AddSystem(walkByControls)
	sightline.ProvideInput(client, func(sightline.Entity) (Controls, bool) { return held, true })

	show := func() {
		fmt.Println("client", sightline.Get[sightline.Position](client, onlyWith[sightline.Predicted](client)).X,
			"server", sightline.Get[sightline.Position](server, stage.pawn).X, "rollbacks", client.Stats().Rollbacks)
	}
	stage.step(120)
	held.X = 1
	stage.step(3)
	show()
	held.X = 0
	sightline.Get[sightline.Position](server, stage.pawn).X -= 10 // a push that the client could not foresee
	stage.step(20)
	show()
	// Output:
	// client 3 server 0 rollbacks 0
	// client -7 server -7 rollbacks 1
}

func ExampleSim_SpawnPredicted() {
	type Bombs struct{ Left int }
	type Fuse struct{ Ticks int }
	schema := sightline.NewSchema()
	sightline.RegisterInput[Controls](schema)
	sightline.Replicate[Bombs](schema)
	sightline.Replicate[Fuse](schema)

	bomb := schema.Prefab("bomb")
	plant := func(sim *sightline.Sim) {
		for in := range sightline.Inputs[Controls](sim) {
			if !in.Value.Plant {
				continue
			}
			key, bombs := in.NextKey(), sightline.Get[Bombs](sim, in.Entity)
			if bombs.Left == 0 {
				orExit(sim.RejectSpawn(in.Player, key))
				continue
			}
			bombs.Left--
			here := *sightline.Get[sightline.Position](sim, in.Entity)
			_, err := sim.SpawnPredicted(in.Player, key, bomb, func(e sightline.Entity) {
				sightline.Set(sim, e, here)
				sightline.Set(sim, e, Fuse{Ticks: 120})
				sightline.Set(sim, e, sightline.Owner{Player: in.Player})
			})
			orExit(err)
		}
	}

	stage := newPredictionStage(schema)
	server, client := stage.server, stage.client
	server.AddSystem(plant)
	client.AddSystem(plant)
	sightline.Set(server, stage.pawn, Bombs{Left: 2})
	stage.step(120)
	client.OnSpawned(func(sightline.Entity) { fmt.Println("spawned") })
	client.OnConfirmed(func(sightline.Entity) { fmt.Println("confirmed") })
	client.OnDropped(func(_ sightline.Entity, why sightline.Drop) { fmt.Println("dropped:", why) })

	stage.press(Controls{Plant: true})
	stage.step(20)
	sightline.Set(server, stage.pawn, Bombs{}) // the client has not heard yet that its last bomb was stolen
	stage.press(Controls{Plant: true})
	stage.step(20)
	// Output:
	// spawned
	// confirmed
	// spawned
	// dropped: rejected
}

// A game may predict outside its systems, with keys of its own.
func ExampleClient_Discard() {
	schema := sightline.NewSchema()
	tower := schema.Prefab("tower")
	_, client, step := linkedPair(schema)
	step()
	client.OnDropped(func(_ sightline.Entity, why sightline.Drop) { fmt.Println(why) })

	e, err := client.SpawnPredicted(client.Player(), 1, tower, nil)
	orExit(err)
	fmt.Println("pending:", sightline.Get[sightline.Pending](client, e) != nil, "id:", client.NetID(e))
	orExit(client.Discard(e))
	// Output:
	// pending: true id: 0
	// discarded
}

func ExampleSim_Resimulating() {
	schema := sightline.NewSchema()
	sightline.RegisterInput[Controls](schema)
	stage := newPredictionStage(schema)
	stage.client.AddSystem(func(sim *sightline.Sim) {
		if _, pressed := sightline.InputOf[Controls](sim, onlyWith[sightline.Predicted](sim)); pressed && !sim.Resimulating() {
			fmt.Println("click")
		}
	})
	stage.step(120)
	stage.press(Controls{})
	sightline.Set(stage.server, stage.pawn, sightline.Position{X: 5})
	stage.step(20)
	fmt.Println(stage.client.Stats().Rollbacks, "rollback")
	// Output:
	// click
	// 1 rollback
}

func ExampleClient_Predict() {
	type Clock struct{ Ticks uint64 }
	schema := sightline.NewSchema()
	sightline.Replicate[Clock](schema)
	count := func(sim *sightline.Sim) {
		for _, clock := range sightline.Simulated[Clock](sim) {
			clock.Ticks++
		}
	}
	stage := newPredictionStage(schema)
	server, client := stage.server, stage.client
	server.Spawn(nil, sightline.ComponentID[Clock](server))
	server.AddSystem(count)
	client.AddSystem(count)
	stage.step(60)

	clock := onlyWith[Clock](client)
	fmt.Println("at the last frame:", sightline.Get[Clock](client, clock).Ticks == client.Stats().ServerTick)
	client.Predict(clock, true)
	stage.step(1)
	fmt.Println("ahead:", sightline.Get[Clock](client, clock).Ticks == client.Now())
	// Output:
	// at the last frame: true
	// ahead: true
}

func ExampleRegisterRelayedInput() {
	schema := sightline.NewSchema()
	sightline.RegisterRelayedInput[Controls](schema)
	stage := newPredictionStage(schema)
	serverEnd, clientEnd := transport.Pipe()
	orExit(stage.server.Connect(stage.server.AddPlayer(), serverEnd))
	watcher, err := sightline.NewClient(sightline.NewWorld(), schema, clientEnd)
	orExit(err)

	sightline.ProvideInput(stage.client, func(sightline.Entity) (Controls, bool) { return Controls{X: 0.5}, true })
	for range 60 {
		stage.step(1)
		orExit(watcher.Update())
	}
	for _, controls := range sightline.All[Controls](watcher) {
		fmt.Printf("%+v\n", *controls)
	}
	// Output: {X:0.5 Plant:false}
}

// The display runs faster than the server, and draws between two frames.
func ExampleClient_DrawAt() {
	server, err := sightline.NewServer(sightline.NewWorld(), sightline.NewSchema(), sightline.TickRate(25))
	orExit(err)
	runner := server.Spawn(nil, sightline.ComponentID[sightline.Position](server))
	server.AddSystem(func(sim *sightline.Sim) { sightline.Get[sightline.Position](sim, runner).X++ })
	serverEnd, clientEnd := transport.Pipe()
	orExit(server.Connect(server.AddPlayer(), serverEnd))
	client, err := sightline.NewClient(sightline.NewWorld(), sightline.NewSchema(), clientEnd)
	orExit(err)
	orExit(server.Tick())
	orExit(client.Update())

	var drawn []float64
	draw := func(at spatial.Point) { drawn = append(drawn, at.X) }
	for frame := range 400 {
		if frame%4 == 3 {
			orExit(server.Tick())
		}
		elapsed := 10 * time.Millisecond
		orExit(client.Advance(elapsed))
		for e := range sightline.All[sightline.Position](client) {
			if at, visible := client.DrawAt(e); visible {
				draw(at)
			}
		}
	}
	fmt.Println(drawn[len(drawn)-5:])
	// Output: [99 99.25 99.5 99.75 100]
}

// Posture is drawn and rewound with the position.
type Posture struct {
	Crouched bool
	Yaw      float32 `sightline:"angle=degrees,precision=0.5"`
}

// Shot is a ray along Y.
type Shot struct{ X, Height float64 }

func hitScan(sim *sightline.Sim) {
	for in := range sightline.Inputs[Shot](sim) {
		for target := range sightline.All[Posture](sim) {
			at, seen := sim.SeenInWorld(in.Player, target, in.ViewTick)
			posture, _ := sightline.Seen[Posture](sim, in.Player, target, in.ViewTick)
			if seen && math.Abs(at.X-in.Value.X) < 0.1 && (in.Value.Height < 1 || !posture.Crouched) {
				fmt.Println("hit")
			}
		}
	}
}

// The server judges a shot by what the player saw, though the target has moved on and crouched.
func ExampleSeen() {
	schema := sightline.NewSchema()
	sightline.RegisterInput[Shot](schema)
	sightline.Replicate[Posture](schema, sightline.Compensated)
	stage := newPredictionStage(schema, sightline.LagCompensation(300*time.Millisecond))
	server, client := stage.server, stage.client
	duck := server.Spawn(nil, sightline.ComponentID[Posture](server), sightline.ComponentID[sightline.Position](server))

	server.AddSystem(hitScan)
	server.AddSystem(func(sim *sightline.Sim) {
		sightline.Get[sightline.Position](sim, duck).X++
		sightline.Get[Posture](sim, duck).Crouched = sim.Now() > 95
	})
	sightline.ProvideInput(client, func(sightline.Entity) (Shot, bool) {
		at, _ := client.DrawInWorld(onlyWith[Posture](client))
		return Shot{X: at.X, Height: 1.6}, client.Now() == 100
	})
	stage.step(120)
	// Output: hit
}

// Rocket flies along X to a wall.
type Rocket struct{ Speed float64 }

// Blast is where a rocket ends.
type Blast struct{ Rocket sightline.Entity }

func flyRockets(sim *sightline.Sim) {
	const wall = 30
	for e, rocket := range sightline.Simulated[Rocket](sim) {
		if at := sightline.Get[sightline.Position](sim, e); at.X < wall {
			at.X += rocket.Speed
		} else {
			orExit(sightline.Emit(sim, Blast{e}, sightline.Involving(e)))
			sim.Despawn(e)
		}
	}
}

// The blast is heard when the rocket is drawn at the wall, and not when its frame comes.
func ExampleAllDrawn() {
	schema := sightline.NewSchema()
	sightline.Replicate[Rocket](schema)
	sightline.RegisterEvent[Blast](schema)
	stage := newPredictionStage(schema)
	server, client := stage.server, stage.client
	server.AddSystem(flyRockets)
	server.Spawn(func(e sightline.Entity) { sightline.Set(server, e, Rocket{0.5}) }, sightline.ComponentID[sightline.Position](server))

	var farthest float64
	sightline.OnEvent(client, func(blast Blast) {
		at, _ := client.DrawInWorld(blast.Rocket)
		fmt.Println("drawn as far as", farthest, "and blown up at", at.X)
	})
	for range 100 {
		stage.step(1)
		for _, position := range sightline.AllDrawn[sightline.Position](client) {
			farthest = max(farthest, position.X)
		}
	}
	// Output: drawn as far as 30 and blown up at 30
}

func ExampleSupplyInputs() {
	schema := sightline.NewSchema()
	sightline.RegisterInput[Controls](schema)
	stage := newPredictionStage(schema)
	server, bot := stage.server, stage.pawn
	server.AddSystem(walkByControls)
	sightline.SupplyInputs(server, func(give func(sightline.Entity, Controls)) {
		give(bot, Controls{X: 1})
	})
	stage.step(10)
	fmt.Println(sightline.Get[sightline.Position](server, bot).X)
	// Output: 10
}

func ExampleReplicate_unpredicted() {
	type Health struct{ Points int }
	schema := sightline.NewSchema()
	sightline.Replicate[Health](schema, sightline.Unpredicted)
	sightline.RegisterInput[Controls](schema)
	stage := newPredictionStage(schema)
	stage.client.AddSystem(func(*sightline.Sim) {})
	stage.step(20)

	for _, points := range []int{100, 70} {
		sightline.Set(stage.server, stage.pawn, Health{points})
		stage.step(20)
		for _, health := range sightline.Simulated[Health](stage.client) {
			fmt.Println("health:", health.Points, "rollbacks:", stage.client.Stats().Rollbacks)
		}
	}
	// Output:
	// health: 100 rollbacks: 0
	// health: 70 rollbacks: 0
}
