package predict

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline/internal/wire"
)

func appendReply(w *wire.Writer, batches []batch, stamp uint16, sums int) {
	var g group
	g.gather(batches)
	w.Flag(true)
	w.Put(uint64(stamp), stampBits)
	w.Uint(0)
	w.Flag(true)
	g.write(w, &batches[len(batches)-1], origin{stamp: stamp}, sums)
	w.Flag(false)
}

func randomBatches(random *rand.Rand, count int) (batches []batch) {
	tick := uint64(40)
	for i := range uint64(count) {
		tick += random.Uint64N(3)
		b := batch{sequence: i + 1, tick: tick, ordinal: random.IntN(2), seenAt: tick - random.Uint64N(9), lag: uint16(random.IntN(2))}
		for range 1 + random.IntN(20) {
			b.data = append(b.data, byte(random.Uint32()))
		}
		batches = append(batches, b)
	}
	return batches
}

func TestLostBatchesAreRepairedExactly(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 100 {
		batches, sums := randomBatches(random, 30), random.IntN(maxSums+1)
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
	for sums := range maxSums + 1 {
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
				require.Equal(t, tick, b.tick)
				require.LessOrEqual(t, len(b.data), maxBatchSize)
				require.Less(t, b.ordinal, maxOrdinal)
			}
			require.LessOrEqual(t, len(q.waiting), maxWaiting)
		}
	})
}
