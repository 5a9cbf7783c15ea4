package game

import (
	"github.com/sightline/sightline"
	"github.com/sightline/sightline/spatial"
)

// Door blocks feet and sight while it is shut. Players remember it as they last saw it.
type Door struct{ Open, EastWest bool }

const (
	// A door's position is a little above its own wall, which would otherwise hide it.
	doorHeight, doorTop = 3, 2.9
	doorOpenSeconds     = 8
)

func spawnDoor(sim *sightline.Sim, tile Tile, eastWest bool) {
	at := tile.Centre()
	at.Z = doorHeight
	spawn(sim, Look{Kind: KindDoor}, at, func(e sightline.Entity) {
		sightline.Set(sim, e, Door{EastWest: eastWest})
		sightline.Set(sim, e, Timer{})
		sightline.Set(sim, e, sightline.Remembered{})
	})
}

func swingDoor(sim *sightline.Sim, e sightline.Entity) {
	for hero := range sightline.All[Hero](sim) {
		if sightline.Get[Door](sim, e).Open && Distance(Place(sim, hero), Place(sim, e)) < TileSize+heroRadius {
			return // somebody may be in the doorway
		}
	}
	door := sightline.Get[Door](sim, e)
	door.Open = !door.Open
	startTimer(sim, e, doorOpenSeconds)
}

func shutDoors(sim *sightline.Sim) {
	for e, door := range sightline.Simulated[Door](sim) {
		if door.Open && timeIsUp(sim, e) {
			swingDoor(sim, e)
		}
	}
}

// doorways has the wall of each door that is shut, as far as this side knows.
type doorways map[Tile]spatial.WallID

// followDoors runs on both sides. The server's walls block sight, and a client draws its fog from its own.
func (shut doorways) followDoors(sim *sightline.Sim) {
	for e, door := range sightline.All[Door](sim) {
		switch tile := TileAt(Place(sim, e)); {
		case door.Open && shut[tile] != 0:
			sim.Walls.Remove(shut[tile])
			delete(shut, tile)
		case !door.Open && shut[tile] == 0:
			id, err := sim.Walls.Add(door.wall(tile))
			must(err)
			shut[tile] = id
		}
	}
}

func (d Door) wall(tile Tile) spatial.Wall {
	wall := spatial.Wall{From: point(tile.Centre()), To: point(tile.Centre()), Bottom: -1, Top: doorTop}
	if d.EastWest {
		wall.From.X, wall.To.X = wall.From.X-TileSize/2, wall.To.X+TileSize/2
	} else {
		wall.From.Y, wall.To.Y = wall.From.Y-TileSize/2, wall.To.Y+TileSize/2
	}
	return wall
}
