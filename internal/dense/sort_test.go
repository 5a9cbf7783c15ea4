package dense

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSortByHighHalf(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, count := range []uint64{0, 1, 1023, 1024, 5000} {
		var keys []uint64
		for i := range count {
			keys = append(keys, uint64(random.Uint32()>>random.IntN(32))<<32|i)
		}
		want := slices.Sorted(slices.Values(keys))
		got, _ := SortByHighHalf(keys, nil)
		assert.Equal(t, want, got)
	}
}
