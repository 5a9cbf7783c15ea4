package spatial

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// The places are on a lattice, so that many lie on the very edge of a radius.
func TestCrowdSeesWhatItsStandsDo(t *testing.T) {
	type item struct {
		at    Point
		layer Layer
		size  float64
	}
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 3))
		side, radii := 20+random.IntN(200), [][]float64{{5}, {0, 5, 13}, {1, 1, 1, 1, 1, 1, 1, 1, 1, 65}, {1e200}}[seed%4]
		extra, items := float64(seed%3), make([]item, 900)
		var index Index
		var crowd Crowd
		var scan Scan
		var view View
		keep := func(id uint32) bool { return extra == 0 || id%5 != 0 }
		for step := range 8 {
			for id := 1; id < len(items); id++ {
				if step == 0 || random.IntN(3) == 0 {
					it := item{Point{X: float64(random.IntN(side) + 30*step), Y: float64(random.IntN(side))}, Layer(random.IntN(8) / 7), 0}
					items[id] = it
					if seed%5 == 0 {
						items[id].size = float64(random.IntN(3))
					}
					require.NoError(t, index.Put(uint32(id), it.layer, it.at, items[id].size))
				}
			}
			index.Settle()
			stands := []Stand{{ID: 5000, Radius: 9}}
			for range 1 + random.IntN(300) {
				stands = append(stands, Stand{uint32(1 + random.IntN(len(items)-1)), radii[random.IntN(len(radii))]})
			}
			require.Equal(t, []int{0}, crowd.Muster(&index, stands, nil))
			scan.LookFrom(&index, &crowd, extra, keep)
			scan.Update(&index, &view)
			index.EndStep()
			for id := uint32(1); int(id) < len(items); id++ {
				want := slices.ContainsFunc(stands[1:], func(s Stand) bool {
					from, to := &items[s.ID], &items[id]
					reach := s.Radius + extra + to.size
					return s.ID == id || from.layer == to.layer && from.at.GroundDistanceSquared(to.at) <= reach*reach && keep(id)
				})
				if want != view.Has(&index, id) {
					t.Fatalf("seed %d, step %d: item %d should be in view: %v", seed, step, id, want)
				}
			}
		}
	}
}
