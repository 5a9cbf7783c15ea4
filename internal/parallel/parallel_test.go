package parallel

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEachIndexIsVisitedOnce(t *testing.T) {
	pool := NewPool(5)
	for _, count := range []int{0, 1, 2, 3, 1000, 7, 161} {
		for _, work := range []int{0, WorthSharing, 100 * WorthSharing} {
			visits := make([]int, count)
			pool.Run(count, work, func(_, from, to int) {
				for i := from; i < to; i++ {
					visits[i]++
				}
			})
			require.Equal(t, slices.Repeat([]int{1}, count), visits)
		}
	}
}
