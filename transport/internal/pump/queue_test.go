package pump

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestQueueKeepsTheNewest(t *testing.T) {
	const limit, maxAge = 8, 12
	random := rand.New(rand.NewPCG(1, 2))
	var q queue
	var model []time.Duration
	for now := range time.Duration(5000) {
		switch action := random.IntN(10); {
		case action < 6:
			p := newPacket([]byte{byte(now)})
			p.queuedAt = now
			require.Equal(t, len(model) == limit, q.push(p, limit))
			model = append(model[max(0, len(model)+1-limit):], now)
		case len(model) == 0:
			q.dropStale(maxAge)
		case action < 9:
			require.Equal(t, []byte{byte(model[0])}, q.pop().bytes())
			model = model[1:]
		default:
			q.dropStale(maxAge)
			newest := slices.Max(model)
			model = slices.DeleteFunc(model, func(at time.Duration) bool { return at < newest-maxAge })
		}
		require.Len(t, q, len(model))
	}
}
