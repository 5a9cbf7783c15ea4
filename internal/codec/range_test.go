package codec

import (
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"reflect"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"
)

func checkRanges[F float32 | float64](t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 150 {
		step := []float64{0.01, 0.25, 0.33, 1, 7}[random.IntN(5)]
		hundredths := random.IntN(2000) - 1500
		low, high := float64(hundredths)/100, float64(hundredths+1+random.IntN(2000))/100
		tag := fmt.Sprintf("min=%v,max=%v,step=%v", low, high, step)
		send := sender[F](t, tag)
		for _, exact := range []F{F(low), F(high), min(max(0, F(low)), F(high))} {
			got, _, clamped := send(exact)
			require.NoError(t, clamped, tag)
			require.Equal(t, exact, got, tag)
		}
		for range 20 {
			value := F([]float64{low, high}[random.IntN(2)] + random.NormFloat64()*step)
			got, words, clamped := send(value)
			nearest := min(max(value, F(low)), F(high))
			require.True(t, got >= F(low) && got <= F(high), "%s: %v", tag, got)
			require.InDelta(t, nearest, got, step*0.501, tag)
			if past := math.Abs(float64(value-nearest)) / step; past < 0.499 || past > 0.501 {
				require.Equal(t, past > 0.5, clamped != nil, "%s: %v", tag, value)
			}
			_, again, _ := send(got)
			require.Equal(t, words, again, "%s: %v", tag, value)
		}
	}
}

func TestARangeHoldsAllItsValuesAndItsEndsAreExact(t *testing.T) {
	checkRanges[float32](t)
	checkRanges[float64](t)
}

func TestAnIntegersRangeRoundsInwards(t *testing.T) {
	send := sender[int8](t, "min=0.4,max=9.6")
	for value, want := range map[int8]int8{0: 1, 10: 9} {
		got, _, clamped := send(value)
		require.Error(t, clamped)
		require.Equal(t, want, got)
	}
}

// requireSameOrRefused gives an int or uint what a 64-bit machine sends for it.
func requireSameOrRefused[Native int | uint, Wide int64 | uint64](t *testing.T, sent Wide, fits32 bool) {
	plan, err := NewPlan(reflect.TypeFor[Native]())
	require.NoError(t, err)
	var stored Native
	decoded, err := decode[Native](t, encode(t, sent))
	for _, err := range []error{err, plan.Store(unsafe.Pointer(&stored), []uint64{uint64(sent)})} {
		if fits32 || bits.UintSize == 64 {
			require.NoError(t, err)
			require.Equal(t, [2]Wide{sent, sent}, [2]Wide{Wide(stored), Wide(decoded)})
		} else {
			require.ErrorContains(t, err, "does not fit a 32-bit")
		}
	}
}

func TestAnIntFromA64BitMachineIsNeverCutShort(t *testing.T) {
	requireSameOrRefused[int](t, int64(math.MinInt32), true)
	requireSameOrRefused[int](t, int64(math.MinInt32-1), false)
	requireSameOrRefused[int](t, int64(math.MaxInt32+1), false)
	requireSameOrRefused[uint](t, uint64(math.MaxUint32), true)
	requireSameOrRefused[uint](t, uint64(math.MaxUint32+1), false)
}
