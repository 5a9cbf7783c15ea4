package grid

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline/spatial"
)

func TestNothingChangesWithinTheLeeway(t *testing.T) {
	random, grid := rand.New(rand.NewPCG(1, 0)), Grid{X: -7.3, Y: 2, Size: 9.1, Columns: 5, Rows: 3}
	for range 2000 {
		at, distances := spatial.Point{X: 80*random.Float64() - 20, Y: 50*random.Float64() - 10}, []float64{0, random.Float64(), 20 * random.Float64()}
		box := grid.Leeway(at, distances...)
		require.True(t, box.Min[0] < at.X && at.X < box.Max[0] && box.Min[1] < at.Y && at.Y < box.Max[1], "%v is not in %v", at, box)
		for _, corner := range [...][2]float64{box.Min, box.Max} {
			for _, distance := range distances {
				require.Equal(t, grid.Around(at, distance), grid.Around(spatial.Point{X: corner[0], Y: corner[1]}, distance))
			}
		}
	}
}
