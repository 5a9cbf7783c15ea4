package bot

import (
	"github.com/sightline/sightline"
	"github.com/sightline/sightline/examples/fogofwar/game"
)

// horizon is how many tiles a search looks in each direction, so that its cost does not grow with the town.
const horizon = 20

// A route is the tiles still to cross, last first. Doors count as open.
type route struct{ tiles, queue []game.Tile }

// find searches breadth first, and settles for the tile nearest to a goal that it does not reach.
func (r *route) find(town game.Town, from, goal game.Tile) {
	var cameBy [2*horizon + 1][2*horizon + 1]uint8 // 1 + an index into steps
	entry := func(t game.Tile) *uint8 { return &cameBy[t.Column-from.Column+horizon][t.Row-from.Row+horizon] }
	steps := [...]game.Tile{{Column: 1}, {Row: 1}, {Column: -1}, {Row: -1}}

	best := from
	r.queue, *entry(from) = append(r.queue[:0], from), 1
	for i := 0; i < len(r.queue) && best != goal; i++ {
		tile := r.queue[i]
		if apart(tile, goal) < apart(best, goal) {
			best = tile
		}
		for way, step := range steps {
			next := game.Tile{Column: tile.Column + step.Column, Row: tile.Row + step.Row}
			if apart(next, from) <= horizon*horizon && *entry(next) == 0 && town.At(next) != game.Wall {
				r.queue, *entry(next) = append(r.queue, next), uint8(way+1)
			}
		}
	}
	for r.tiles = r.tiles[:0]; best != from; {
		step := steps[*entry(best)-1]
		r.tiles, best = append(r.tiles, best), game.Tile{Column: best.Column - step.Column, Row: best.Row - step.Row}
	}
}

// apart is the square of a distance in tiles.
func apart(a, b game.Tile) int {
	return (a.Column-b.Column)*(a.Column-b.Column) + (a.Row-b.Row)*(a.Row-b.Row)
}

// next returns the place to walk towards, unless the route has ended.
func (r *route) next(at sightline.Position) (sightline.Position, bool) {
	for last := len(r.tiles) - 1; last >= 0; last-- {
		if centre := r.tiles[last].Centre(); game.Distance(at, centre) > 0.3 {
			return centre, true
		}
		r.tiles = r.tiles[:last]
	}
	return sightline.Position{}, false
}
