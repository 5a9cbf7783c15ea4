package match

import (
	"github.com/sightline/sightline/examples/shooter/game"
	"github.com/sightline/sightline/spatial"
)

type tile struct{ column, row int }

func tileAt(p spatial.Point) tile { return tile{int(p.X), int(p.Y)} }

func (t tile) centre() spatial.Point {
	return spatial.Point{X: float64(t.column) + 0.5, Y: float64(t.row) + 0.5}
}

// randomTile picks one that has a certain character on the map.
func (m *match) randomTile(mark byte) tile {
	for {
		if t := (tile{m.random.IntN(len(game.Map[0])), m.random.IntN(len(game.Map))}); game.Map[t.row][t.column] == mark {
			return t
		}
	}
}

// A route has, for each open tile but its goal, the next tile on the way there.
type route map[tile]tile

// routeTo searches breadth first, and cuts no corners.
func routeTo(goal tile) route {
	next := route{}
	for queue := []tile{goal}; len(queue) > 0; queue = queue[1:] {
		here := queue[0]
		for _, step := range [...]tile{{1, 0}, {-1, 0}, {0, 1}, {0, -1}, {1, 1}, {1, -1}, {-1, 1}, {-1, -1}} {
			t := tile{here.column + step.column, here.row + step.row}
			open := !game.Solid(t.column, t.row) && !game.Solid(here.column, t.row) && !game.Solid(t.column, here.row)
			if _, known := next[t]; open && !known && t != goal {
				next[t] = here
				queue = append(queue, t)
			}
		}
	}
	return next
}
