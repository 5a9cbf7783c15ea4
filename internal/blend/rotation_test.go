package blend

import (
	"math"
	"math/rand/v2"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"
)

func TestTheKernelMixesRotationsAsGoDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	odd := []float64{0, math.Copysign(0, -1), 1, -1, math.Inf(1), math.NaN(), 1e-40, 3e38}
	q := quaternion{offsets: [4]uintptr{4, 8, 12, 16}, narrow: true}
	for round := range 5000 {
		var from, to, got, want [6]float32
		for i := 1; i < 5; i++ {
			from[i] = float32(random.NormFloat64())
			if random.IntN(4) < round%5 {
				from[i] = float32(odd[random.IntN(len(odd))])
			}
			to[i] = []float32{from[i], -from[i], float32(random.NormFloat64())}[round%3]
		}
		share := []float64{0.5, 1 - random.Float64()}[round%2]
		q.mixNarrow([]Pair{{unsafe.Pointer(&got), unsafe.Pointer(&from), unsafe.Pointer(&to), share}})
		mixRotations[float32]([]Pair{{unsafe.Pointer(&want), unsafe.Pointer(&from), unsafe.Pointer(&to), share}}, &q.offsets)
		for i := range got {
			if math.Float32bits(got[i]) != math.Float32bits(want[i]) {
				require.Failf(t, "they differ", "from %v to %v by %v: want %v, got %v", from, to, share, want, got)
			}
		}
	}
}
