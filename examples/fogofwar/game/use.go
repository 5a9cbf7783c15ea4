package game

import "github.com/sightline/sightline"

// UseReach is how near a hero must be to use something, in metres.
const UseReach = 3

// Use opens or shuts a door, opens or empties a crate, or boards or leaves a truck.
// The server reads Target as empty if the sender does not receive it.
type Use struct{ Target sightline.Entity }

type (
	swing   struct{}
	rummage struct{ Hero sightline.Entity }
)

func use(sim *sightline.Sim, player sightline.PlayerID, target sightline.Entity) {
	hero := HeroOf(sim, player)
	switch {
	case hero.IsZero():
	case !sim.Parent(hero).IsZero():
		alight(sim, hero)
	case !sim.Alive(target) || !reaches(sim, hero, target, UseReach+1): // a truck may have moved on
	case sightline.Get[Door](sim, target) != nil:
		must(sightline.Tell(sim, target, swing{}))
	case sightline.Get[Crate](sim, target) != nil:
		must(sightline.Tell(sim, target, rummage{hero}))
	case sightline.Get[Truck](sim, target) != nil:
		board(sim, hero, target)
	}
}

// Usable returns what a hero would use: the truck that it rides, or the nearest thing in reach, or the zero entity.
func Usable(sim *sightline.Sim, hero sightline.Entity) (nearest sightline.Entity) {
	if truck := sim.Parent(hero); !truck.IsZero() {
		return truck
	}
	least := float64(UseReach)
	for e, look := range sightline.All[Look](sim) {
		if (look.Kind == KindDoor || look.Kind == KindCrate || look.Kind == KindTruck) && reaches(sim, hero, e, least) {
			nearest, least = e, Distance(Place(sim, hero), Place(sim, e))
		}
	}
	return nearest
}

// reaches reports whether two entities are within a distance, with none of this side's walls between them.
func reaches(sim *sightline.Sim, from, to sightline.Entity, distance float64) bool {
	a, b := Place(sim, from), Place(sim, to)
	if Distance(a, b) > distance {
		return false
	}
	_, blocked := sim.Walls.Blocker(0, point(a), point(b))
	return !blocked
}
