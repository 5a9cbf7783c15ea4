package parity

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAnyLostRowsComeBackFromAsManySums(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		first, rows := 1+random.Uint64N(100), make([][]byte, 1+random.IntN(15))
		last := first + uint64(len(rows)) - 1
		var d Decoder
		var arrivals []func()
		for i := range rows {
			for range 1 + random.IntN(MaxRow) {
				rows[i] = append(rows[i], byte(random.Uint32()))
			}
		}
		for i, row := range rows {
			if random.IntN(2) == 0 {
				arrivals = append(arrivals, func() { d.AddRow(first+uint64(i), row) })
				continue
			}
			sum := make([]byte, MaxRow)
			for j, other := range rows {
				AddScaled(sum, other, Weight(uint(i), first+uint64(j)))
			}
			arrivals = append(arrivals, func() { d.AddSum(uint(i), first, last, sum) })
		}
		for _, i := range random.Perm(len(arrivals)) {
			arrivals[i]()
		}
		for i, row := range rows {
			require.Equal(t, row, d.Row(first + uint64(i))[:len(row)])
		}
	}
}
