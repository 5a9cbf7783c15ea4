package workload

import (
	"slices"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/systems/audience"
)

// The replicated components that both forms have.
type (
	// Kind never changes.
	Kind struct{ ID uint8 }
	// Health falls now and then.
	Health struct{ Points uint8 }
	// Ammo is a pawn's, and only its owner receives it.
	Ammo struct{ Rounds uint16 }
)

func newSchema(options ...sightline.SchemaOption) *sightline.Schema {
	schema := sightline.NewSchema(options...)
	sightline.Replicate[Kind](schema)
	sightline.Replicate[Health](schema)
	sightline.Replicate[Ammo](schema, audience.Owner)
	return schema
}

// form is the part of the simulation that differs between flat and 3d.
type form interface {
	// components lists those that every entity has, and those that only a mover has.
	components() (all, movers []sightline.ID)
	// place fills them in for a new entity with the number i, at tick t.
	place(e sightline.Entity, i, t int, mover bool)
	move(sim *sightline.Sim, t int)
}

// Game is a server that simulates a workload. Its players are not yet connected.
type Game struct {
	Workload
	Server *sightline.Server
	Schema *sightline.Schema
	// PlayerIDs and Numbered are by number. Entity i is the pawn of player i.
	PlayerIDs []sightline.PlayerID
	Numbered  []sightline.Entity

	seed                      Seed
	form                      form
	kind, health, ammo, scope sightline.ID
	ofFixture, ofMover        []sightline.ID
}

// New places the entities, and adds the simulation as a system. schema comes from w.NewSchema.
func New(w Workload, seed Seed, schema *sightline.Schema, options ...sightline.ServerOption) (*Game, error) {
	if w.Layout != nil {
		options = append([]sightline.ServerOption{sightline.TickRate(tickRate3D)}, options...)
	}
	server, err := sightline.NewServer(sightline.NewWorld(), schema, options...)
	if err != nil {
		return nil, err
	}
	g := &Game{
		Workload: w, Server: server, Schema: schema, Numbered: make([]sightline.Entity, w.Entities), seed: seed,
		kind: sightline.ComponentID[Kind](server), health: sightline.ComponentID[Health](server),
		ammo: sightline.ComponentID[Ammo](server), scope: sightline.ComponentID[sightline.Scope](server),
	}
	if w.Layout == nil {
		g.form = newFlatForm(g)
	} else {
		g.form = w.Layout.newForm(g)
	}
	all, movers := g.form.components()
	g.ofFixture = append(all, g.kind, g.health, g.scope)
	g.ofMover = slices.Concat(g.ofFixture, movers)
	for i := range g.Numbered {
		g.place(i, 0)
		if i < w.Players {
			g.addPlayer(g.Numbered[i])
		}
	}
	server.AddSystem(g.simulate)
	return g, nil
}

func (g *Game) addPlayer(pawn sightline.Entity) {
	player := g.Server.AddPlayer()
	g.PlayerIDs = append(g.PlayerIDs, player)
	sightline.Set(g.Server, pawn, sightline.Owner{Player: player})
	g.Server.SetPawn(player, pawn)
	sightline.Set(g.Server, pawn, sightline.Sight{Radius: float64(g.Sight)})
	sightline.Set(g.Server, pawn, Ammo{1000})
}

func (g *Game) place(i, t int) {
	components, mover := g.ofFixture, i < g.Players || i%g.MoverEvery == 0
	if mover {
		components = g.ofMover
	}
	world, e := g.Server.World, g.Server.Spawn(nil, components...)
	(*Kind)(world.GetUnchecked(e, g.kind)).ID = uint8(g.seed.Below(8, i, t, 2))
	(*Health)(world.GetUnchecked(e, g.health)).Points = 100
	*(*sightline.Scope)(world.GetUnchecked(e, g.scope)) = sightline.ScopeSight
	g.form.place(e, i, t, mover)
	g.Numbered[i] = e
}

// simulate can use GetUnchecked because every entity in Numbered is alive.
func (g *Game) simulate(sim *sightline.Sim) {
	t := int(sim.Now())
	g.form.move(sim, t)
	for j := range g.Entities / 100 {
		health := (*Health)(sim.World.GetUnchecked(g.Numbered[g.seed.Below(g.Entities, j, t, 5)], g.health))
		health.Points = uint8((uint(health.Points) + 99) % 100)
	}
	for j := range max(1, g.Entities/1000) {
		i := g.Players + g.seed.Below(g.Entities-g.Players, j, t, 6)
		sim.Despawn(g.Numbered[i])
		g.place(i, t)
	}
	for i := (30 - t%30) % 30; i < g.Players; i += 30 {
		ammo := (*Ammo)(sim.World.GetUnchecked(g.Numbered[i], g.ammo))
		ammo.Rounds = (ammo.Rounds + 999) % 1000
	}
}

// steers reports whether mover i chooses a new course at tick t.
func steers(i int32, t int) bool { return (int32(t)+i)&63 == 0 }
