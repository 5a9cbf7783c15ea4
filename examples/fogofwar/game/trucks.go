package game

import "github.com/sightline/sightline"

// Truck drives round the middle of a district. Its passengers are attached to it: they are safe from bombs, they see
// from where it is, and whoever receives one of them receives the truck.
type Truck struct{ Step uint16 }

const (
	truckStride = 0.25
	stepsASide  = 2 * blockTiles * TileSize / truckStride
	restSteps   = 2 * TickRate // at each corner
	legSteps    = stepsASide + restSteps
	roundSteps  = 4 * legSteps

	// boardingTicks is how long ago a player may have seen a truck pass: the slowest round trip, and time to react.
	boardingTicks = 3 * TickRate / 2
)

var seats = [...]sightline.Position{{X: -0.375, Y: -0.375}, {X: 0.375, Y: 0.375}, {X: 0.375, Y: -0.375}, {X: -0.375, Y: 0.375}}

// spawnTrucks starts one at the north-west corner of a tile, and one at the opposite corner of their round.
func spawnTrucks(sim *sightline.Sim, corner Tile) {
	for half := range 2 {
		along := float64(half) * stepsASide * truckStride
		at := sightline.Position{X: float64(corner.Column)*TileSize + along, Y: float64(corner.Row)*TileSize + along}
		spawn(sim, Look{Kind: KindTruck}, at, func(e sightline.Entity) { sightline.Set(sim, e, Truck{uint16(half * 2 * legSteps)}) })
	}
}

func driveTrucks(sim *sightline.Sim) {
	for e, truck := range sightline.Simulated[Truck](sim) {
		at := sightline.Get[sightline.Position](sim, e)
		dx, dy := truck.stride()
		at.X, at.Y = at.X+dx, at.Y+dy
		truck.Step = (truck.Step + 1) % roundSteps
	}
}

// stride is how far the truck goes in its next step.
func (t Truck) stride() (dx, dy float64) {
	if t.Step%legSteps < restSteps {
		return 0, 0
	}
	heading := compass[t.Step/legSteps*2]
	return heading[0] * truckStride, heading[1] * truckStride
}

// wasInReach drives a truck backwards, since its player saw it where it was a round trip ago.
func wasInReach(sim *sightline.Sim, hero, e sightline.Entity) bool {
	if sightline.Get[Truck](sim, e) == nil {
		return false
	}
	truck, at := *sightline.Get[Truck](sim, e), Place(sim, e)
	for range boardingTicks {
		if reaches(sim, Place(sim, hero), at, UseReach+leeway) {
			return true
		}
		truck.Step = (truck.Step + roundSteps - 1) % roundSteps
		dx, dy := truck.stride()
		at.X, at.Y = at.X-dx, at.Y-dy
	}
	return false
}

func freeSeat(sim *sightline.Sim, truck sightline.Entity) (seat sightline.Position, found bool) {
	taken := map[sightline.Position]bool{}
	for other := range sightline.All[Hero](sim) {
		if sim.Parent(other) == truck {
			taken[*sightline.Get[sightline.Position](sim, other)] = true
		}
	}
	for _, seat := range seats {
		if !taken[seat] {
			return seat, true
		}
	}
	return seat, false
}

func board(sim *sightline.Sim, hero, truck sightline.Entity) {
	if seat, found := freeSeat(sim, truck); found {
		move(sim, hero, truck, seat)
	} else {
		refuse(sim, sim.Owner(hero), TruckFull)
	}
}

func alight(sim *sightline.Sim, hero sightline.Entity) {
	move(sim, hero, sightline.Entity{}, Place(sim, hero))
}

func move(sim *sightline.Sim, hero, parent sightline.Entity, to sightline.Position) {
	must(sim.Attach(hero, parent))
	sightline.Set(sim, hero, to)
	sim.Teleport(hero)
}
