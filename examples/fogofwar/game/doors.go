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

// A swing is told to a door.
type swing struct {
	Open bool
	By   sightline.PlayerID
}

func doorAt(sim *sightline.Sim, tile Tile) sightline.Entity {
	for e := range sightline.All[Door](sim) {
		if TileAt(Place(sim, e)) == tile {
			return e
		}
	}
	return sightline.Entity{}
}

func swingDoor(sim *sightline.Sim, e sightline.Entity, s swing) {
	door := sightline.Get[Door](sim, e)
	if door.Open && !s.Open {
		if why := obstacleToShutting(sim, TileAt(Place(sim, e))); why != NoObstacle {
			refuse(sim, s.By, why)
			return
		}
	}
	door.Open = s.Open
	startTimer(sim, e, doorOpenSeconds)
}

func obstacleToShutting(sim *sightline.Sim, doorway Tile) Obstacle {
	for hero := range sightline.All[Hero](sim) {
		if standsOn(Place(sim, hero), doorway) {
			return DoorwayBlocked
		}
	}
	return NoObstacle
}

// shutDoors waits for a hero who is about to step through.
func shutDoors(sim *sightline.Sim) {
	for e, door := range sightline.Simulated[Door](sim) {
		if door.Open && timeIsUp(sim, e) {
			door.Open = isHeroWithin(sim, Place(sim, e), TileSize+heroRadius)
		}
	}
}

func isHeroWithin(sim *sightline.Sim, at sightline.Position, distance float64) bool {
	for hero := range sightline.All[Hero](sim) {
		if Distance(Place(sim, hero), at) < distance {
			return true
		}
	}
	return false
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
