package spatial

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// The items swell and dwindle, gather on one point and drift away, so that blocks split and merge.
func TestIndexAndViewAgreeWithBruteForce(t *testing.T) {
	const radius = 30
	var (
		ix   Index
		scan Scan
		view View
		eye  Eye
	)
	random, items, seen := rand.New(rand.NewPCG(2, 2)), map[uint32]Point{}, map[uint32]bool{}
	for step := range 400 {
		centre, spread := Point{X: float64(step)}, []float64{100, 0, 10, 300}[step/25%4]
		for range 150 {
			id, to := 1+random.Uint32N(1500), Point{X: centre.X + math.Round(spread*random.NormFloat64()), Y: math.Round(spread * random.NormFloat64())}
			switch _, held := items[id]; {
			case random.IntN(10) < 1+8*(step/70%2):
				ix.Remove(id)
				delete(items, id)
			case held:
				ix.MoveAll([]uint32{id, 9999, id}, []Point{items[id], {}, to})
				items[id] = to
			default:
				require.NoError(t, ix.Put(id, 0, to, 0))
				items[id] = to
			}
		}
		ix.Settle()
		var near, boxed, foundNear, foundBoxed []uint32
		box := Box{[2]float64{centre.X - 20, -5}, [2]float64{centre.X, 40}}
		for _, id := range slices.Sorted(maps.Keys(items)) {
			at := items[id]
			if math.Hypot(at.X-centre.X, at.Y) <= radius {
				near = append(near, id)
			}
			if at.X >= centre.X-20 && at.X <= centre.X && at.Y >= -5 && at.Y <= 40 {
				boxed = append(boxed, id)
			}
		}
		ix.Within(0, centre, radius, func(id uint32) bool { foundNear = append(foundNear, id); return true })
		ix.InBox(0, box, func(id uint32) bool { foundBoxed = append(foundBoxed, id); return true })
		require.Equal(t, near, slices.Sorted(slices.Values(foundNear)))
		require.Equal(t, boxed, slices.Sorted(slices.Values(foundBoxed)))

		requireHas := func() {
			for id := range uint32(1502) {
				if view.Has(&ix, id) != seen[id] {
					t.Fatalf("step %d: item %d should be in view: %v", step, id, seen[id])
				}
			}
		}
		requireHas() // as of the last update, though the index has changed since
		scan.Look(&ix, &eye, 0, centre, radius, nil)
		gained, lost := scan.Update(&ix, &view)
		for _, id := range gained {
			require.False(t, seen[id] || slices.Contains(lost, id), "item %d was in view already", id)
			seen[id] = true
		}
		for _, id := range lost {
			require.True(t, seen[id])
			delete(seen, id)
		}
		require.Equal(t, near, slices.Sorted(maps.Keys(seen)))
		require.Equal(t, near, slices.Sorted(view.All(&ix)))
		requireHas()
		ix.EndStep()
		require.LessOrEqual(t, len(ix.blocks)-len(ix.spare), 2+len(items)/sparse, "sparse blocks merge")
	}
}
