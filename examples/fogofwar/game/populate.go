package game

import (
	"math/rand/v2"

	"github.com/sightline/sightline"
)

// Populate spawns what the plans show, two trucks for each district, and then critters until there are so many entities.
func Populate(sim *sightline.Sim, town Town, entities int, seed uint64) {
	random := rand.New(rand.NewPCG(seed, 0))
	for row := range town.Tiles() {
		for column := range town.Tiles() {
			furnish(sim, town, Tile{column, row}, Dice{random.Uint32()})
		}
	}
	for range sightline.All[Look](sim) {
		entities--
	}
	for entities > 0 {
		if tile := (Tile{random.IntN(town.Tiles()), random.IntN(town.Tiles())}); critterMayEnter(town, tile) {
			spawnCritter(sim, tile, Dice{random.Uint32()})
			entities--
		}
	}
}

func furnish(sim *sightline.Sim, town Town, tile Tile, dice Dice) {
	team := campOf(town, tile)
	switch town.At(tile) {
	case doorway:
		spawnDoor(sim, tile, town.At(Tile{tile.Column + 1, tile.Row}) == Wall)
	case crateSite:
		spawnCrate(sim, tile, dice)
	case towerSite:
		spawnTower(sim, tile.Centre(), team)
	case baseSite:
		if team != 0 {
			spawnBase(sim, tile, team)
		}
	}
	if tile.Column%DistrictTiles == blockTiles && tile.Row%DistrictTiles == blockTiles {
		spawnTrucks(sim, tile)
	}
}

// campOf returns the team whose camp a tile is in, or 0. The towers outside the camps are there to be won.
func campOf(town Town, tile Tile) sightline.TeamID {
	column, row := tile.Column%DistrictTiles, tile.Row%DistrictTiles
	switch {
	case tile.Row/DistrictTiles*int(town.Districts)+tile.Column/DistrictTiles >= int(town.Settled):
	case max(column, row) < blockTiles:
		return Blue
	case min(column, row) >= DistrictTiles-blockTiles:
		return Red
	}
	return 0
}

// spawn makes an entity with what all have. With no scope of its own, it goes to those who have it in sight.
func spawn(sim *sightline.Sim, look Look, at sightline.Position, init func(sightline.Entity)) {
	sim.Spawn(func(e sightline.Entity) {
		sightline.Set(sim, e, look)
		sightline.Set(sim, e, at)
		init(e)
	})
}
