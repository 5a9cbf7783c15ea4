package blend

import (
	"math"
	"math/rand/v2"
	"reflect"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline/internal/codec"
)

func TestTheKernelMixesRotationsAsGoDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	odd := []float64{0, math.Copysign(0, -1), 1, -1, math.Inf(1), math.NaN(), 1e-40, 3e38}
	plan, err := codec.NewPlan(reflect.TypeFor[struct {
		Before float32
		Turn   [4]float32 `sightline:"quaternion,precision=1"`
	}]())
	require.NoError(t, err)
	parts, narrow := codec.QuaternionSlots[float32](plan.Fields[1].Quaternion)
	require.True(t, narrow)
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
		mixNarrow([]Pair{{unsafe.Pointer(&got), unsafe.Pointer(&from), unsafe.Pointer(&to), share}}, &parts)
		mixRotations([]Pair{{unsafe.Pointer(&want), unsafe.Pointer(&from), unsafe.Pointer(&to), share}}, &parts)
		for i := range got {
			if math.Float32bits(got[i]) != math.Float32bits(want[i]) {
				require.Failf(t, "they differ", "from %v to %v by %v: want %v, got %v", from, to, share, want, got)
			}
		}
	}
}
