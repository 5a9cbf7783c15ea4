package spatial

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// The blocks are small beside the circle, so that an eye that wanders leaves some that it took as wholly inside.
func TestWanderingEyeSeesWhatPlainArithmeticDoes(t *testing.T) {
	for _, c := range []struct{ origin, unit, size float64 }{{0, 1, 0}, {0, 1, 40}, {1e9, 1, 0}, {-1e17, 4, 0}, {0, 1e-30, 0}, {0, 1e150, 0}} {
		var (
			ix     Index
			scan   Scan
			view   View
			eye    Eye
			inside int
		)
		random, radius := rand.New(rand.NewPCG(1, 5)), 60*c.unit
		place := func(x, y float64) Point { return Point{X: c.origin + x*c.unit, Y: c.origin + y*c.unit} }
		places, sizes := make([]Point, 6000), make([]float64, 6000)
		sizes[1] = c.size
		for id := 1; id < len(places); id++ {
			places[id] = place(float64(random.IntN(160)-80), float64(random.IntN(160)-80))
			require.NoError(t, ix.Put(uint32(id), 0, places[id], sizes[id]))
		}
		for step := range 80 {
			at := place(math.Round(25*math.Sin(float64(step)/9)), math.Round(25*math.Cos(float64(step)/13)))
			scan.Look(&ix, &eye, 0, at, radius, nil)
			scan.Update(&ix, &view)
			ix.EndStep()
			for id := 1; id < len(places); id++ {
				if reach := radius + sizes[id]; view.Has(&ix, uint32(id)) != (at.GroundDistanceSquared(places[id]) <= reach*reach) {
					t.Fatalf("%+v, step %d: wrong about item %d at %v from %v", c, step, id, places[id], at)
				}
			}
			if slices.ContainsFunc(eye.near, func(n nearBlock) bool { return n&onRim == 0 }) {
				inside++
			}
		}
		require.Equal(t, 80, inside, "some blocks go untested")
	}
}
