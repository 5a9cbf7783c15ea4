package inputqueue

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline/internal/input"
	"github.com/sightline/sightline/internal/wire"
)

func appendReply(w *wire.Writer, batches []input.Batch, stamp uint16, sums int) {
	var g input.Group
	g.Gather(batches)
	w.Flag(true)
	w.Put(uint64(stamp), input.StampBits)
	w.Uint(0)
	w.Flag(true)
	g.Write(w, &batches[len(batches)-1], input.Origin{Stamp: stamp}, sums)
	w.Flag(false)
}

func randomBatches(random *rand.Rand, count int) (batches []input.Batch) {
	tick := uint64(40)
	for i := range uint64(count) {
		tick += random.Uint64N(3)
		b := input.Batch{Sequence: i + 1, Tick: tick, Ordinal: random.IntN(2), SeenAt: tick - random.Uint64N(9), Lag: uint16(random.IntN(2))}
		for range 1 + random.IntN(20) {
			b.Data = append(b.Data, byte(random.Uint32()))
		}
		batches = append(batches, b)
	}
	return batches
}

func TestLostBatchesAreRepairedExactly(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 100 {
		batches, sums := randomBatches(random, 30), random.IntN(input.MaxSums+1)
		var q Queue
		var r wire.Reader
		for i := range batches {
			if i%4 == 1 && i < 28 || i%4 == 2 && sums != 1 {
				continue
			}
			var w wire.Writer
			appendReply(&w, batches[max(0, i-8):i+1], uint16(i), sums)
			r.Reset(w.Bytes())
			q.Read(&r, 0, 1)
			require.NoError(t, r.Finish())
		}
		require.Equal(t, batches, q.waiting)
	}
}

// FuzzGroups gives a queue any replies. What it keeps must stay within the limits.
func FuzzGroups(f *testing.F) {
	for sums := range input.MaxSums + 1 {
		var w wire.Writer
		batches := randomBatches(rand.New(rand.NewPCG(uint64(sums), 0)), 8)
		for i := 1; i < len(batches); i += 3 {
			appendReply(&w, batches[:i+1], uint16(i), sums)
		}
		f.Add(w.Bytes())
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var q Queue
		var r wire.Reader
		r.Reset(data)
		for tick := uint64(36); r.Left() > 0; tick++ {
			q.Read(&r, 0, tick)
			for b := range q.take(tick) {
				require.Equal(t, tick, b.Tick)
				require.LessOrEqual(t, len(b.Data), input.MaxBatchSize)
				require.Less(t, b.Ordinal, input.MaxOrdinal)
			}
			require.LessOrEqual(t, len(q.waiting), maxWaiting)
		}
	})
}
