package layout

import (
	"math/rand/v2"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"
)

func TestShadowFindsEveryChangedRow(t *testing.T) {
	const rows = 2100
	random := rand.New(rand.NewPCG(1, 1))
	for size := 1; size <= 70; size += 1 + size/25*20 {
		column, shadow := make([]byte, rows*size), Shadow{Size: size}
		shadow.Resize(rows)
		for _, changes := range []int{0, 1, 5, 3000, 0} {
			want, got := make([]uint64, rows/Chunk+1), make([]uint64, rows/Chunk+1)
			for _, row := range random.Perm(rows)[:min(changes, rows)] {
				column[row*size+random.IntN(size)] ^= 1 << random.IntN(8)
				want[row/Chunk] |= 1 << (row % Chunk)
			}
			shadow.Update(unsafe.Pointer(&column[0]), 5*Chunk, rows, got)
			shadow.Update(unsafe.Pointer(&column[0]), 0, 5*Chunk, got)
			require.Equal(t, want, got, "rows of %d bytes", size)
		}
	}
}
