package tracks

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline/spatial"
)

func TestTracksAgreeWithAFullRecord(t *testing.T) {
	const keys, remembered = 50, 12
	random, ts := rand.New(rand.NewPCG(1, 1)), Tracks{Ticks: remembered}
	type record struct {
		x      float64
		jumped bool
	}
	full := make([][]record, keys) // by key, then tick
	for key := range full {
		full[key] = []record{{}}
		ts.Start(uint32(key), spatial.Point{})
	}
	for tick := 1; tick < 600; tick++ {
		busy := math.Abs(math.Sin(float64(tick) / 90)) // so that the log must grow while it is in use
		for key := range full {
			next := record{x: full[key][tick-1].x}
			if random.Float64() < busy {
				took := uint32(random.IntN(2))
				next = record{random.Float64(), took == 0}
				ts.Move(uint32(key), spatial.Point{X: next.x}, uint64(tick), took)
			}
			full[key] = append(full[key], next)
		}
		for key, records := range full {
			asked := max(0, float64(tick)-float64(random.IntN(4*remembered+1))/4)
			from, to := records[int(asked)], records[int(math.Ceil(asked))]
			want := from.x
			if !to.jumped {
				want += (to.x - from.x) * (asked - math.Floor(asked))
			}
			require.InDelta(t, want, ts.At(uint32(key), asked).X, 1e-12)
		}
	}
	require.LessOrEqual(t, len(ts.log), 2*keys*remembered)
}
