package spatial

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

// The places are on a lattice, so that many lie on a cut, and some are past float32 or are no place at all.
func TestMoveAllAndItsGoTwinAgreeWithMove(t *testing.T) {
	const items = 500
	random := rand.New(rand.NewPCG(1, 4))
	odd := []float64{
		math.NaN(), math.Inf(1), math.Inf(-1), math.MaxFloat64, -math.MaxFloat64, 1e39, -1e39, 1e-50, math.Copysign(0, -1), 1<<24 + 1,
	}
	near := func(axis float64) float64 {
		if random.IntN(20) == 0 {
			return odd[random.IntN(len(odd))]
		}
		return math.Mod(axis+float64(random.IntN(3)-1), 20)
	}
	var plain, fast, twin Index
	for id := uint32(1); id < items; id += 1 + id%7/6 {
		at := Point{X: float64(random.IntN(20)), Y: float64(random.IntN(20))}
		for _, ix := range []*Index{&plain, &fast, &twin} {
			require.NoError(t, ix.Put(id, Layer(id%2), at, 0))
		}
	}
	for range 60 {
		var ids []uint32
		var to []Point
		for range 300 {
			id := random.Uint32N(items + 100)
			was := plain.places[min(int(id), len(plain.places)-1)]
			ids, to = append(ids, id), append(to, Point{near(was.x), near(was.y), near(0)})
			plain.Move(id, to[len(to)-1])
		}
		fast.MoveAll(ids, to)
		for i := 0; i < len(ids); i++ {
			if i += moveWithinBlocksGo(&twin, ids[i:], to[i:]); i < len(ids) {
				twin.Move(ids[i], to[i])
			}
		}
		for _, ix := range []*Index{&plain, &fast, &twin} {
			ix.Settle()
			ix.EndStep()
			require.Equal(t, plain.places, ix.places)
			require.Equal(t, plain.spots, ix.spots)
			require.Equal(t, plain.contents, ix.contents)
		}
	}
}
