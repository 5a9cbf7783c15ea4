package game

import "github.com/sightline/sightline"

// Critter is a harmless animal. They are there to give the fog something to hide.
type Critter struct {
	Heading uint8 // into compass, or past its end to rest
	Steps   uint8
}

// compass starts at east, and turns towards south.
var compass = [...][2]float64{{1, 0}, {0.75, 0.75}, {0, 1}, {-0.75, 0.75}, {-1, 0}, {-0.75, -0.75}, {0, -1}, {0.75, -0.75}}

const critterStride = 4 * grain

func spawnCritter(sim *sightline.Sim, tile Tile, dice Dice) {
	spawn(sim, Look{Kind: KindCritter}, tile.Centre(), func(e sightline.Entity) {
		sightline.Set(sim, e, Critter{})
		sightline.Set(sim, e, dice)
	})
}

func critterMayEnter(town Town, tile Tile) bool {
	letter := town.At(tile)
	return letter != Wall && letter != doorway
}

// roam is a plain arche query, as suits a system with a great many entities.
func roam(sim *sightline.Sim, town Town) {
	critters, places := sightline.ComponentID[Critter](sim), sightline.ComponentID[sightline.Position](sim)
	dice := sightline.ComponentID[Dice](sim)
	for query := sim.Query(critters, places, dice); query.Next(); {
		critter, at := (*Critter)(query.Get(critters)), (*sightline.Position)(query.Get(places))
		if critter.Steps == 0 {
			d := (*Dice)(query.Get(dice))
			*critter = Critter{Heading: uint8(d.roll(len(compass) * 3 / 2)), Steps: uint8(TickRate + d.roll(2*TickRate))}
		}
		critter.Steps--
		if int(critter.Heading) >= len(compass) {
			continue
		}
		x, y := compass[critter.Heading][0], compass[critter.Heading][1]
		to := sightline.Position{X: at.X + x*critterStride, Y: at.Y + y*critterStride}
		if nose := (sightline.Position{X: at.X + x/2, Y: at.Y + y/2}); critterMayEnter(town, TileAt(nose)) && critterMayEnter(town, TileAt(to)) {
			*at = to
		} else {
			critter.Steps = 0
		}
	}
}
