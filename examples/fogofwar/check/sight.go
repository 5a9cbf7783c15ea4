package check

import (
	"github.com/sightline/sightline"
	"github.com/sightline/sightline/examples/fogofwar/game"
)

// The rules keep positions to 64ths of a metre, so none of the arithmetic here rounds.

func within(a, b sightline.Position, distance float64) bool {
	return (a.X-b.X)*(a.X-b.X)+(a.Y-b.Y)*(a.Y-b.Y) <= distance*distance
}

// inSight tries every eye of the team.
func (t *truth) inSight(team sightline.TeamID, place sightline.Position) bool {
	for i := range t.eyes {
		eye, radius := &t.eyes[i], float64(game.HeroSight)
		if eye.Kind == game.KindTower {
			radius = game.TowerSight
		}
		if eye.Team == team && within(eye.place, place, radius) && t.isClear(eye.place, place) {
			return true
		}
	}
	return false
}

// isClear tries every tile near the line.
func (t *truth) isClear(from, to sightline.Position) bool {
	a, b := game.TileAt(from), game.TileAt(to)
	for row := max(min(a.Row, b.Row)-1, 0); row <= max(a.Row, b.Row); row++ {
		for column := max(min(a.Column, b.Column)-1, 0); column <= max(a.Column, b.Column); column++ {
			tile := game.Tile{Column: column, Row: row}
			halfWidth, halfDepth := game.TileSize/2, game.TileSize/2
			if t.town.At(tile) != game.Wall {
				door, shut := t.shutDoors[tile]
				switch {
				case !shut || tile == b && to.Z > 0: // a door does not hide itself
					continue
				case door.EastWest:
					halfDepth = 0
				default:
					halfWidth = 0
				}
			}
			if touches(from, to, tile.Centre(), halfWidth, halfDepth) {
				return false
			}
		}
	}
	return true
}

// touches looks for an axis that parts a line from a box: X, Y, or the one across the line.
func touches(from, to, centre sightline.Position, halfWidth, halfDepth float64) bool {
	abs := func(x float64) float64 { return max(x, -x) }
	dx, dy := (to.X-from.X)/2, (to.Y-from.Y)/2
	x, y := from.X+dx-centre.X, from.Y+dy-centre.Y
	return abs(x) <= halfWidth+abs(dx) && abs(y) <= halfDepth+abs(dy) &&
		abs(dx*y-dy*x) <= halfWidth*abs(dy)+halfDepth*abs(dx)
}
