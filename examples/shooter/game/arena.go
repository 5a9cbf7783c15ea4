package game

import (
	"math"

	"github.com/sightline/sightline/spatial"
)

// Map has a character for each square metre: # is a wall, and R and B are where the teams start.
var Map = []string{
	"########################################",
	"#.......#..............................#",
	"#.R.R...#.............###...#..........#",
	"#.......#....###............#..........#",
	"#.R.R........###............#...####...#",
	"#...........................#......#...#",
	"#.................##...............#...#",
	"#####...##........##..##...........#...#",
	"#.......##............##.....###.......#",
	"#.......##...................###.......#",
	"#............#.........................#",
	"#............#............#............#",
	"#...##.......#.....##.....#.......##...#",
	"#...##.......#.....##.....#.......##...#",
	"#............#............#............#",
	"#.........................#............#",
	"#.......###...................##.......#",
	"#.......###.....##............##.......#",
	"#...#...........##..##........##...#####",
	"#...#...............##.................#",
	"#...#......#...........................#",
	"#...####...#............###........B.B.#",
	"#..........#............###....#.......#",
	"#..........#...###.............#...B.B.#",
	"#..............................#.......#",
	"########################################",
}

// Solid reports whether a tile is a wall, or is off the map.
func Solid(column, row int) bool {
	return row < 0 || row >= len(Map) || column < 0 || column >= len(Map[row]) || Map[row][column] == '#'
}

func solidAt(p spatial.Point) bool { return Solid(int(math.Floor(p.X)), int(math.Floor(p.Y))) }

// addWalls makes the map block sight. Walls are never sent, so each side adds its own.
func addWalls(walls *spatial.Walls) error {
	for _, wall := range spatial.Tiles(spatial.Point{}, 1, len(Map[0]), len(Map), Solid) {
		if _, err := walls.Add(wall); err != nil {
			return err
		}
	}
	return nil
}

// pushOutOfWalls returns a place near p at which a soldier touches no wall, so that soldiers slide round corners.
func pushOutOfWalls(p spatial.Point) spatial.Point {
	column, row := int(p.X), int(p.Y)
	// Sides come before corners, or a soldier would catch on the joints of a straight wall.
	for _, step := range [...][2]int{{-1, 0}, {1, 0}, {0, -1}, {0, 1}, {-1, -1}, {1, -1}, {-1, 1}, {1, 1}} {
		if !Solid(column+step[0], row+step[1]) {
			continue
		}
		left, top := float64(column+step[0]), float64(row+step[1])
		nearest := spatial.Point{X: min(max(p.X, left), left+1), Y: min(max(p.Y, top), top+1)}
		if Distance(nearest, p) < SoldierRadius {
			p = Ahead(nearest, Bearing(nearest, p), SoldierRadius)
		}
	}
	return p
}

// distanceToWall follows a ray, for up to limit.
func distanceToWall(from spatial.Point, angle, limit float64) float64 {
	const step = 0.05
	for distance := 0.0; distance < limit; distance += step {
		if solidAt(Ahead(from, angle, distance+step)) {
			return distance
		}
	}
	return limit
}
