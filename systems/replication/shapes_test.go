package replication

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/snapshot"
)

func TestTheShapingKernelAgreesWithItsGoTwin(t *testing.T) {
	const count = 256
	random := rand.New(rand.NewPCG(1, 1))
	for round := range 50 {
		rest, travels, lows, slots := make([]uint64, count/64), make([]snapshot.Travel, count), make([]snapshot.Lows, count), make([]slot, count)
		for at := 1; at < count; at++ {
			rest[at/64] |= uint64(random.IntN(5)/4) << (at % 64)
			travels[at], lows[at], slots[at] = snapshot.Travel(random.Uint32()>>random.IntN(33)), snapshot.Lows(random.Uint64()), random.Uint32N(count)
		}
		shape := func(kernel func(*moveBatch, []slot) uint32) ([]record, []uint32) {
			list, others := make([]record, count), make([]uint32, count)
			others = others[:kernel(&moveBatch{
				shapesByAxes[2+round%2], dense.Uncheck(rest), dense.Uncheck(travels), dense.Uncheck(lows), dense.Uncheck(list), dense.Uncheck(others),
			}, slots)]
			return list, others
		}
		wantList, wantOthers := shape(shapeMovesGo)
		list, others := shape(shapeMoves)
		require.Equal(t, wantList, list)
		require.Equal(t, wantOthers, others)
	}
}
