package cluster

// Grid cuts the ground into at most 4,096 square regions. Those at its edge reach outwards without end, and every layer
// is cut alike. Each worker gets a run of regions, row by row, or one that is crowded.
type Grid struct {
	// X and Y are the corner with the lowest coordinates, and Size is a region's side.
	X, Y, Size    float64
	Columns, Rows int
}

// Region is one square of a Grid.
type Region struct {
	// Number counts from 0, row by row.
	Number     int
	X, Y, Size float64
}

func (g *Grid) region(number int) Region {
	return Region{number, g.X + float64(number%g.Columns)*g.Size, g.Y + float64(number/g.Columns)*g.Size, g.Size}
}
