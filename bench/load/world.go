package main

import (
	"fmt"
	"math"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/bench/workload"
	"github.com/sightline/sightline/systems/audience"
)

const (
	tickRate = 30
	sight    = 64
	// inSight is about how many entities a player sees. Half are pawns and half are monsters.
	inSight = 40
	// lifeTicks is how long a monster lives, before another takes its number.
	lifeTicks = 300
)

type (
	// Walker says where an entity is at any tick, so a client can check itself with no word from the server.
	Walker struct {
		// Number is a monster's, from 0, or for a pawn its player's id, negated.
		Number, Life int32
	}
	// Purse is on every pawn, and only its owner receives it.
	Purse struct{ Coins uint32 }
)

func newSchema() *sightline.Schema {
	schema := sightline.NewSchema(sightline.Precision(workload.Unit))
	sightline.Replicate[Walker](schema)
	sightline.Replicate[Purse](schema, audience.Owner)
	return schema
}

type world struct{ monsters, side int }

func newWorld(clients int) world {
	return world{clients, int(math.Sqrt(math.Pi*sight*sight*2*float64(clients)/inSight) / workload.Unit)}
}

func monster(number int, tick uint64) Walker {
	return Walker{int32(number), int32((int(tick) + number) / lifeTicks)}
}

func pawn(player sightline.PlayerID) Walker { return Walker{Number: -int32(player)} }

func purse(tick uint64) Purse { return Purse{uint32(tick / tickRate)} }

// place has each walker go straight, and bounce off the edges.
func (w world) place(walker Walker, tick uint64) sightline.Position {
	along := func(axis int) float64 {
		draw := func(limit, k int) int { return workload.Seed(1).Below(limit, int(walker.Number), int(walker.Life), k) }
		at := (draw(2*w.side, axis) + int(tick)*(1+draw(6, 2+axis))) % (2 * w.side)
		return float64(min(at, 2*w.side-at)) * workload.Unit
	}
	return sightline.Position{X: along(0), Y: along(1)}
}

func (w world) simulateOn(server *sightline.Server) {
	spawn := func(walker Walker) sightline.Entity {
		return server.Spawn(func(e sightline.Entity) { sightline.Set(server, e, walker) }, sightline.ComponentID[sightline.Position](server))
	}
	monsters, pawns := make([]sightline.Entity, w.monsters), map[sightline.PlayerID]sightline.Entity{}
	server.OnJoin(func(player sightline.PlayerID, _ string) {
		e := spawn(pawn(player))
		pawns[player] = e
		sightline.Set(server, e, sightline.Owner{Player: player})
		sightline.Set(server, e, sightline.Sight{Radius: sight})
		sightline.Set(server, e, Purse{})
	})
	server.OnLeave(func(player sightline.PlayerID) {
		server.Despawn(pawns[player])
		delete(pawns, player)
	})
	server.AddSystem(func(sim *sightline.Sim) {
		for number, e := range monsters {
			if now, old := monster(number, sim.Now()), sightline.Get[Walker](sim, e); old == nil || *old != now {
				sim.Despawn(e)
				monsters[number] = spawn(now)
			}
		}
		for e, walker := range sightline.All[Walker](sim) {
			*sightline.Get[sightline.Position](sim, e) = w.place(*walker, sim.Now())
		}
		for _, held := range sightline.All[Purse](sim) {
			*held = purse(sim.Now())
		}
	})
}

// check compares all that a client holds with the rules. It cannot know which other players should be there.
func (w world) check(c *sightline.Client) error {
	tick, self := c.Stats().ServerTick, pawn(c.Player())
	eye := w.place(self, tick)
	sees := func(walker Walker) bool {
		at := w.place(walker, tick)
		return (at.X-eye.X)*(at.X-eye.X)+(at.Y-eye.Y)*(at.Y-eye.Y) <= sight*sight
	}
	missing := map[Walker]bool{self: true}
	for number := range w.monsters {
		if walker := monster(number, tick); sees(walker) {
			missing[walker] = true
		}
	}
	for e, walker := range sightline.All[Walker](c) {
		at, coins := sightline.Get[sightline.Position](c, e), sightline.Get[Purse](c, e)
		switch {
		case !sees(*walker) || walker.Number >= 0 && !missing[*walker]:
			return fmt.Errorf("at tick %d, %v holds %v, which it may not", tick, self, *walker)
		case at == nil || *at != w.place(*walker, tick):
			return fmt.Errorf("at tick %d, %v has %v at %v", tick, self, *walker, at)
		case (coins != nil) != (*walker == self) || coins != nil && *coins != purse(tick):
			return fmt.Errorf("at tick %d, %v has the purse %v on %v", tick, self, coins, *walker)
		}
		delete(missing, *walker)
	}
	if len(missing) > 0 {
		return fmt.Errorf("at tick %d, %v lacks %v", tick, self, missing)
	}
	return nil
}
