package game

import (
	"math"
	"slices"

	"github.com/sightline/sightline"
)

// Controls is a hero's input for one tick. X and Y are a stick, from -FullTilt to FullTilt.
type Controls struct {
	X, Y int8
	Bomb bool
}

// FullTilt is the stick at which a hero runs.
const FullTilt = 100

const (
	stride     = 6.0 / TickRate
	heroRadius = 0.375
)

// walk runs on both sides: on the server for every hero, and on a client for its own, ahead of the server.
func (shut doorways) walk(sim *sightline.Sim) {
	for input := range sightline.Inputs[Controls](sim) {
		// A client may send an input for anything that it owns, and any stick.
		if sightline.Get[Hero](sim, input.Entity) == nil || !sim.Parent(input.Entity).IsZero() {
			continue
		}
		x, y := float64(input.Value.X), float64(input.Value.Y)
		scale := stride / max(FullTilt, math.Sqrt(x*x+y*y))
		at, town := sightline.Get[sightline.Position](sim, input.Entity), *sightline.Get[Town](sim, input.Entity)
		step := func(dx, dy float64) bool {
			to := sightline.Position{X: at.X + toGrain(dx), Y: at.Y + toGrain(dy)}
			fits := shut.hasRoom(town, *at, to)
			if fits {
				*at = to
			}
			return fits
		}

		// One axis at a time, so that a hero slides along a wall. One who catches a corner is eased past it.
		middle := TileAt(*at).Centre()
		moved := step(x*scale, 0)
		if !moved && y == 0 && shut.hasRoom(town, *at, sightline.Position{X: at.X + x*scale, Y: middle.Y}) {
			step(0, math.Copysign(stride/2, middle.Y-at.Y))
		}
		moved = step(0, y*scale)
		if !moved && x == 0 && shut.hasRoom(town, *at, sightline.Position{X: middle.X, Y: at.Y + y*scale}) {
			step(math.Copysign(stride/2, middle.X-at.X), 0)
		}
	}
}

// hasRoom lets a hero walk out of a door that has shut on it, as one that another worker simulates can.
func (shut doorways) hasRoom(town Town, from, to sightline.Position) bool {
	for _, tile := range footprint(to) {
		if town.At(tile) == Wall || shut[tile] != 0 && !standsOn(from, tile) {
			return false
		}
	}
	return true
}

// footprint returns the tiles under the corners of a hero.
func footprint(at sightline.Position) (tiles [4]Tile) {
	for i, corner := range [...][2]float64{{-1, -1}, {-1, 1}, {1, -1}, {1, 1}} {
		tiles[i] = TileAt(sightline.Position{X: at.X + corner[0]*heroRadius, Y: at.Y + corner[1]*heroRadius})
	}
	return tiles
}

func standsOn(at sightline.Position, tile Tile) bool {
	tiles := footprint(at)
	return slices.Contains(tiles[:], tile)
}
