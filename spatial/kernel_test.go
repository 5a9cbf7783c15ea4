package spatial

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

// The lanes lie about the edge, from within one rounding of float64 to well past one of float32, at every scale.
func TestKernelsAgreeWithFloat64AtTheEdge(t *testing.T) {
	random, decided := rand.New(rand.NewPCG(1, 1)), 0
	for range 6000 {
		scale := []float64{1e-30, 1e-14, 1, 1, 1, 1e12, 1e16, 1e36, 1e200}[random.IntN(9)]
		far, radius := scale*math.Pow(10, 5*random.Float64()), scale*100*random.Float64()
		c := newCircle(vec{far * random.NormFloat64(), far * random.NormFloat64()}, radius)
		off := (far + radius) * math.Pow(2, -12-16*random.Float64()*float64(1+random.IntN(4)/3*2))
		var ix Index
		var want uint64
		for lane := range lanes {
			sin, cos := math.Sincos(7 * random.Float64())
			distance := radius + off*(1+random.Float64())*float64(1-2*random.IntN(2))
			at := Point{X: c.centre.x + distance*cos, Y: c.centre.y + distance*sin}
			require.NoError(t, ix.Put(uint32(1+lane), 0, at, 0))
			if sumOfSquares(at.X-c.centre.x, at.Y-c.centre.y) <= radius*radius {
				want |= 1 << lane
			}
		}
		wanted := random.Uint64() >> random.IntN(lanes)
		require.Equal(t, want&wanted, ix.inCircle(1, wanted, &c))
		if probes := []probe{{1, wanted}}; narrowSurelyGo(ix.contents, probes, []uint32{0}, &c) == 1 {
			require.Equal(t, want&wanted, probes[0].lanes)
			decided++
		}
	}
	require.Greater(t, decided, 500, "float32 alone decides for lanes that are clear of the edge")
}

func TestBoxKernelMatchesPlainGo(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 3))
	number := func() float64 { return []float64{-math.MaxFloat64, -1, 0, 0.5, 1, 2, math.MaxFloat64}[random.IntN(7)] }
	for range 500 {
		var rough roughLanes
		for lane := range spot(lanes) {
			rough.set(lane, number(), number())
		}
		box := (&Box{[2]float64{number(), number()}, [2]float64{number(), number()}}).rough()
		require.Equal(t, inBoxGo(&rough, &box), inBox(&rough, &box))
	}
}
