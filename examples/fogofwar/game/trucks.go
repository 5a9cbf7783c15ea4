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
		if truck.Step%legSteps >= restSteps {
			at, heading := sightline.Get[sightline.Position](sim, e), compass[truck.Step/legSteps*2]
			at.X, at.Y = at.X+heading[0]*truckStride, at.Y+heading[1]*truckStride
		}
		truck.Step = (truck.Step + 1) % (4 * legSteps)
	}
}

func board(sim *sightline.Sim, hero, truck sightline.Entity) {
	taken := map[sightline.Position]bool{}
	for other := range sightline.All[Hero](sim) {
		if sim.Parent(other) == truck {
			taken[*sightline.Get[sightline.Position](sim, other)] = true
		}
	}
	for _, seat := range seats {
		if !taken[seat] {
			move(sim, hero, truck, seat)
			return
		}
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
