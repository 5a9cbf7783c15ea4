package spatial_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline/spatial"
)

func TestAHintNeverChangesAnAnswer(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	anywhere := func(side int) spatial.Point {
		return spatial.Point{X: float64(random.IntN(side)), Y: float64(random.IntN(side))}
	}
	var index spatial.Index
	items, centres, hints := make([]spatial.Point, 1000), make([]spatial.Point, 50), make([]spatial.Hint, 50)
	for step := range 60 {
		for id := 1; id < len(items); id++ {
			if step == 0 || random.IntN(4) == 0 { // the items crowd together and spread, so blocks come and go
				items[id] = anywhere(20 + step/10%2*80)
				require.NoError(t, index.Put(uint32(id), spatial.Layer(id%2), items[id], 0))
			}
		}
		index.Settle()
		for i := range centres {
			if step%7 == 0 {
				centres[i] = anywhere(100)
			}
			layer, radius := (i+step/5)%2, float64(i%6)
			var got, want []uint32
			index.WithinHinted(&hints[i], spatial.Layer(layer), centres[i], radius, func(id uint32) bool {
				got = append(got, id)
				return true
			})
			for id := 1; id < len(items); id++ {
				if id%2 == layer && items[id].GroundDistanceSquared(centres[i]) <= radius*radius {
					want = append(want, uint32(id))
				}
			}
			slices.Sort(got)
			require.Equal(t, want, got)
		}
		index.EndStep()
	}
}
