package game

import "github.com/sightline/sightline"

// How bombs behave, in ticks and metres.
const (
	FuseTicks   = 3 * TickRate / 2
	BlastTicks  = TickRate / 3
	ReloadTicks = TickRate
	BlastRadius = 3.5
	earshot     = 35
)

// Bomb hurts the heroes and towers of all but its own team, unless a wall shields them.
type Bomb struct{ BlowsAt uint64 }

// Reload is the tick from which a hero may plant again.
type Reload struct{ Ends uint64 }

// Boom is heard through the fog. Bomb is empty for a player who does not see it.
type Boom struct {
	At   sightline.Position
	Bomb sightline.Entity
}

// ObstacleToBombing says why a hero cannot plant a bomb now.
func ObstacleToBombing(sim *sightline.Sim, hero sightline.Entity) Obstacle {
	switch reload := sightline.Get[Reload](sim, hero); {
	case !sim.Parent(hero).IsZero():
		return Riding
	case reload == nil || sim.Now() < reload.Ends:
		return Reloading
	}
	return NoObstacle
}

// plantBombs runs on both sides. On a client the bomb is there at once, pending, and then becomes the server's.
func plantBombs(sim *sightline.Sim) {
	for input := range sightline.Inputs[Controls](sim) {
		if !input.Value.Bomb || ObstacleToBombing(sim, input.Entity) != NoObstacle {
			continue
		}
		at := Place(sim, input.Entity)
		_, err := sim.SpawnPredicted(input.Player, input.NextKey(), bombPrefab, func(e sightline.Entity) {
			sightline.Set(sim, e, Look{KindBomb, TeamOf(input.Player)})
			sightline.Set(sim, e, at)
			sightline.Set(sim, e, Bomb{BlowsAt: sim.Now() + FuseTicks})
			sightline.Set(sim, e, sightline.Owner{Player: input.Player})
		})
		if err == nil {
			sightline.Set(sim, input.Entity, Reload{Ends: sim.Now() + ReloadTicks})
		}
	}
}

// clearBombs runs on both sides too, so that the end of a bomb is no surprise to its client, and costs no rollback.
func clearBombs(sim *sightline.Sim) {
	for e, bomb := range sightline.Simulated[Bomb](sim) {
		if sim.Now() >= bomb.BlowsAt+BlastTicks {
			sim.Despawn(e)
		}
	}
}

func explode(sim *sightline.Sim) {
	for e, bomb := range sightline.All[Bomb](sim) {
		if sim.Now() == bomb.BlowsAt {
			blast(sim, e)
		}
	}
	for e, bomb := range sightline.Simulated[Bomb](sim) {
		if at := Place(sim, e); sim.Now() == bomb.BlowsAt {
			must(sightline.Emit(sim, Boom{at, e}, sightline.Near(0, point(at), earshot)))
		}
	}
}

func blast(sim *sightline.Sim, bomb sightline.Entity) {
	team := sightline.Get[Look](sim, bomb).Team
	hits := func(e sightline.Entity) bool {
		return sightline.Get[Look](sim, e).Team != team && reaches(sim, Place(sim, bomb), Place(sim, e), BlastRadius)
	}
	for e := range sightline.Simulated[Hero](sim) {
		if sim.Parent(e).IsZero() && hits(e) {
			hurt(sim, e, sim.Owner(bomb))
		}
	}
	for e := range sightline.Simulated[Tower](sim) {
		if sim.Alive(e) && hits(e) {
			damageTower(sim, e, team)
		}
	}
}
