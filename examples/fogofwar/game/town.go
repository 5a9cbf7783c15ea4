package game

import (
	"math"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/spatial"
)

// Town is the map: a square of equal districts. Its size is all that a client needs to be told of it.
type Town struct {
	// Districts counts those along one side.
	Districts uint16
	// Settled counts those, row by row, in which the teams have bases.
	Settled uint16
}

const playersPerDistrict, entitiesPerDistrict = 16, 400

// TownFor returns a town with room for so many players and entities.
func TownFor(players, entities int) Town {
	settled := max(1, math.Ceil(float64(players)/playersPerDistrict))
	return Town{uint16(math.Ceil(math.Sqrt(max(settled, float64(entities)/entitiesPerDistrict)))), uint16(settled)}
}

// TileSize is the side of a tile, in metres.
const TileSize = 1.5

// Tile is a square of the map.
type Tile struct{ Column, Row int }

// TileAt returns the tile that a place is on.
func TileAt(at sightline.Position) Tile {
	return Tile{int(math.Floor(at.X / TileSize)), int(math.Floor(at.Y / TileSize))}
}

// Centre is the middle of a tile.
func (t Tile) Centre() sightline.Position {
	return sightline.Position{X: (float64(t.Column) + 0.5) * TileSize, Y: (float64(t.Row) + 0.5) * TileSize}
}

// District returns the first tile of the district that a tile is in.
func (t Tile) District() Tile {
	return Tile{t.Column - t.Column%DistrictTiles, t.Row - t.Row%DistrictTiles}
}

// Tiles is the length of the town's side.
func (t Town) Tiles() int { return int(t.Districts) * DistrictTiles }

// At returns one of the letters of the plans. All beyond the town is wall.
func (t Town) At(tile Tile) byte {
	if min(tile.Column, tile.Row) < 0 || max(tile.Column, tile.Row) >= t.Tiles() {
		return Wall
	}
	return district[tile.Row%DistrictTiles][tile.Column%DistrictTiles]
}

// RaiseWalls adds the walls that never change.
func (t Town) RaiseWalls(walls *spatial.Walls) error {
	solid := func(column, row int) bool { return t.At(Tile{column, row}) == Wall }
	for _, wall := range spatial.Tiles(spatial.Point{}, TileSize, t.Tiles(), t.Tiles(), solid) {
		if _, err := walls.Add(wall); err != nil {
			return err
		}
	}
	return nil
}

// grain is the step of all positions. The rules round to it, so a client starts from just what the server has.
const grain = 1.0 / 64

func toGrain(metres float64) float64 { return math.Round(metres/grain) * grain }

// Distance is measured on the ground.
func Distance(a, b sightline.Position) float64 {
	return math.Sqrt(point(a).GroundDistanceSquared(point(b)))
}

func point(at sightline.Position) spatial.Point { return spatial.Point{X: at.X, Y: at.Y, Height: at.Z} }
