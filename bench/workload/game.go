package workload

import (
	"github.com/sightline/sightline"
	"github.com/sightline/sightline/systems/audience"
)

// The replicated components, beside the position.
type (
	// Kind never changes.
	Kind struct{ ID uint8 }
	// Health falls now and then.
	Health struct{ Points uint8 }
	// Ammo is a pawn's, and only its owner receives it.
	Ammo struct{ Rounds uint16 }
)

// velocity is a mover's, in metres per tick. It stays on the server.
type velocity struct {
	number int32
	x, y   float32
}

// NewSchema registers the workload's components. A caller may register more.
func NewSchema() *sightline.Schema {
	schema := sightline.NewSchema(sightline.Precision(Unit))
	sightline.Replicate[Kind](schema)
	sightline.Replicate[Health](schema)
	sightline.Replicate[Ammo](schema, audience.Owner)
	return schema
}

// Game is a server that simulates a workload. Its players are not yet connected.
type Game struct {
	Workload
	Server *sightline.Server
	Schema *sightline.Schema
	// PlayerIDs and Numbered are by number. Entity i is the pawn of player i.
	PlayerIDs []sightline.PlayerID
	Numbered  []sightline.Entity

	seed                                     Seed
	position, kind, health, ammo, scope, vel sightline.ID
}

// New places the entities, and adds the simulation as a system. schema comes from NewSchema.
func New(w Workload, seed Seed, schema *sightline.Schema, options ...sightline.ServerOption) (*Game, error) {
	server, err := sightline.NewServer(sightline.NewWorld(), schema, options...)
	if err != nil {
		return nil, err
	}
	g := &Game{
		Workload: w, Server: server, Schema: schema, Numbered: make([]sightline.Entity, w.Entities), seed: seed,
		position: sightline.ComponentID[sightline.Position](server), scope: sightline.ComponentID[sightline.Scope](server),
		kind: sightline.ComponentID[Kind](server), health: sightline.ComponentID[Health](server),
		ammo: sightline.ComponentID[Ammo](server), vel: sightline.ComponentID[velocity](server),
	}
	for i := range g.Numbered {
		if g.place(i, 0); i < w.Players {
			player, pawn := server.AddPlayer(), g.Numbered[i]
			g.PlayerIDs = append(g.PlayerIDs, player)
			sightline.Set(server, pawn, sightline.Owner{Player: player})
			server.SetPawn(player, pawn)
			sightline.Set(server, pawn, sightline.Sight{Radius: float64(w.Sight)})
			sightline.Set(server, pawn, Ammo{1000})
		}
	}
	server.AddSystem(g.simulate)
	return g, nil
}

func (g *Game) place(i, t int) {
	world, mover := g.Server.World, i < g.Players || i%g.MoverEvery == 0
	components := []sightline.ID{g.position, g.kind, g.health, g.scope, g.vel}
	if !mover {
		components = components[:len(components)-1]
	}
	e, side := g.Server.Spawn(nil, components...), int(float64(g.Side)/Unit)
	*(*sightline.Position)(world.Get(e, g.position)) = sightline.Position{
		X: float64(g.seed.Below(side, i, t, 0)) * Unit, Y: float64(g.seed.Below(side, i, t, 1)) * Unit,
	}
	(*Kind)(world.Get(e, g.kind)).ID = uint8(g.seed.Below(8, i, t, 2))
	(*Health)(world.Get(e, g.health)).Points = 100
	*(*sightline.Scope)(world.Get(e, g.scope)) = sightline.ScopeSight
	if g.Numbered[i] = e; mover {
		*(*velocity)(world.Get(e, g.vel)) = g.steer(i, t)
	}
}

func (g *Game) steer(i, t int) velocity {
	return velocity{int32(i), float32(g.seed.Below(13, i, t, 3)-6) * Unit, float32(g.seed.Below(13, i, t, 4)-6) * Unit}
}

func bounce(at *float64, speed *float32, side float64) {
	next := *at + float64(*speed)
	if next < 0 || next >= side {
		*speed = -*speed
		next = *at + float64(*speed)
	}
	*at = next
}

func (g *Game) simulate(sim *sightline.Sim) {
	t, side := int(sim.Now()), float64(g.Side)
	movers := sim.Query(g.position, g.vel) // declared in the for statement, it would be copied for each entity
	for movers.Next() {
		at, v := (*sightline.Position)(movers.Get(g.position)), (*velocity)(movers.Get(g.vel))
		if uint(t+int(v.number))%64 == 0 {
			*v = g.steer(int(v.number), t)
		}
		bounce(&at.X, &v.x, side)
		bounce(&at.Y, &v.y, side)
	}
	for j := range g.Entities / 100 {
		health := (*Health)(sim.World.Get(g.Numbered[g.seed.Below(g.Entities, j, t, 5)], g.health))
		health.Points = uint8((int(health.Points) + 99) % 100)
	}
	for j := range max(1, g.Entities/1000) {
		i := g.Players + g.seed.Below(g.Entities-g.Players, j, t, 6)
		sim.Despawn(g.Numbered[i])
		g.place(i, t)
	}
	for i := (30 - t%30) % 30; i < g.Players; i += 30 {
		ammo := (*Ammo)(sim.World.Get(g.Numbered[i], g.ammo))
		ammo.Rounds = (ammo.Rounds + 999) % 1000
	}
}
