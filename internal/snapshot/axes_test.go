package snapshot

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline/internal/delta"
	"github.com/sightline/sightline/spatial"
)

func TestTheKernelMovesPlacesAsGoDoes(t *testing.T) {
	for seed := range uint64(40) {
		compareMoves[float32](t, seed)
		compareMoves[float64](t, seed)
	}
}

func compareMoves[Axis float32 | float64](t *testing.T, seed uint64) {
	random, size := rand.New(rand.NewPCG(seed, 0)), unsafe.Sizeof(Axis(0))
	a := axes{masks: [4]uint64{math.MaxUint64, math.MaxUint64, -(seed % 2)}, offsets: [3]uintptr{2 * size, 0, 3 * size}, size: size}
	choices := []float64{0, 0, 0, 0, 0, 0, 0, 0, 1.5, -3e30, math.Copysign(0, -1), math.NaN(), math.Inf(-1)}
	transforms, want := make([][4]Axis, delta.BatchSize), make([]Place, delta.BatchSize)
	values := delta.Values{Column: unsafe.Pointer(&transforms[0]), Size: 4 * int(size)}
	var slots []Slot
	for n, slot := range random.Perm(delta.BatchSize)[random.IntN(delta.BatchSize):] {
		for axis := range transforms[n] {
			transforms[n][axis] = Axis(choices[random.IntN(len(choices))])
		}
		want[slot] = Place{Layer: 7, Valid: random.IntN(8) > 0}
		slots, values.Indexes = append(slots, Slot(slot)), append(values.Indexes, uint32(n))
	}
	got := slices.Clone(want)
	var gotMoved, wantMoved [delta.BatchSize]Slot
	var gotTo, wantTo [delta.BatchSize + 1]spatial.Point
	gotCount, gotLeft := a.move(&values, slots, got, gotMoved[:], gotTo[:])
	wantCount, wantLeft := moveGo[Axis](&a, &values, slots, want, wantMoved[:], wantTo[:])
	require.Equal(t, want, got)
	require.Equal(t, wantLeft, gotLeft)
	require.Equal(t, wantMoved[:wantCount], gotMoved[:gotCount])
	require.Equal(t, wantTo[:wantCount], gotTo[:gotCount])
}
