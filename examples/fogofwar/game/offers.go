package game

import "github.com/sightline/sightline"

// An Offer is what a hero could use, and what stands in the way as far as its client can tell.
type Offer struct {
	Use
	Obstacle Obstacle
}

// OfferTo picks the truck that a hero rides, or else the nearest thing in reach. One with no obstacle comes first.
func OfferTo(sim *sightline.Sim, hero sightline.Entity) Offer {
	if truck := sim.Parent(hero); !truck.IsZero() {
		return Offer{Use: Use{Action: GetOff, Target: truck}}
	}
	best, least, at := Offer{Obstacle: NothingNear}, 2.0*UseReach, Place(sim, hero)
	for e, look := range sightline.All[Look](sim) {
		if look.Kind != KindDoor && look.Kind != KindCrate && look.Kind != KindTruck || !reaches(sim, at, Place(sim, e), UseReach) {
			continue
		}
		offer, cost := offerOf(sim, hero, e), Distance(at, Place(sim, e))
		if offer.Obstacle != NoObstacle {
			cost += UseReach
		}
		if cost <= least {
			best, least = offer, cost
		}
	}
	return best
}

func offerOf(sim *sightline.Sim, hero, target sightline.Entity) Offer {
	offer := Offer{Use: Use{Target: target}}
	switch sightline.Get[Look](sim, target).Kind {
	case KindDoor:
		offer.Action, offer.Doorway = OpenDoor, TileAt(Place(sim, target))
		if sightline.Get[Door](sim, target).Open {
			offer.Action, offer.Obstacle = ShutDoor, obstacleToShutting(sim, offer.Doorway)
		}
	case KindCrate:
		offer.Action = OpenCrate
		if loot, shown := sightline.StoreOf[Loot](sim).Get(target); shown {
			offer.Action, offer.Obstacle = Take, obstacleToTaking(sim, hero, loot)
		}
	case KindTruck:
		offer.Action = Board
		if _, found := freeSeat(sim, target); !found {
			offer.Obstacle = TruckFull
		}
	}
	return offer
}
