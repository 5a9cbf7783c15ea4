package spatial

// Polygon returns the walls round a closed shape, or the one wall between two corners. A corner that repeats the one
// before it is skipped. The walls are on layer 0 and of endless height until the caller sets those fields.
func Polygon(corners ...Point) []Wall {
	var walls []Wall
	for i, from := range corners {
		if to := corners[(i+1)%len(corners)]; ground(from) != ground(to) {
			walls = append(walls, Wall{From: from, To: to})
		}
	}
	if len(walls) == 2 {
		return walls[:1]
	}
	return walls
}

// Tiles returns the walls between the solid and the open tiles of a grid, with each straight run as one wall.
// Tile (0, 0) reaches from origin to origin plus size along X and Y. All beyond the grid is open, and solid is not
// asked about it. The walls are on layer 0 and of endless height until the caller sets those fields.
func Tiles(origin Point, size float64, columns, rows int, solid func(column, row int) bool) []Wall {
	filled := func(column, row int) bool {
		return column >= 0 && column < columns && row >= 0 && row < rows && solid(column, row)
	}
	corner := func(column, row int) Point {
		return Point{X: origin.X + float64(float64(column)*size), Y: origin.Y + float64(float64(row)*size)} // never fused
	}
	walls := appendTileRuns(nil, columns, rows, filled, corner)
	return appendTileRuns(walls, rows, columns,
		func(row, column int) bool { return filled(column, row) },
		func(row, column int) Point { return corner(column, row) })
}

// appendTileRuns adds the walls that run along the first axis.
func appendTileRuns(walls []Wall, length, lines int, filled func(int, int) bool, corner func(int, int) Point) []Wall {
	for line := 0; line <= lines; line++ {
		start := 0
		for i := 0; i <= length; i++ {
			if filled(i, line-1) != filled(i, line) {
				continue
			}
			if start < i {
				walls = append(walls, Wall{From: corner(start, line), To: corner(i, line)})
			}
			start = i + 1
		}
	}
	return walls
}
