package integration

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/internal/parallel"
	"github.com/sightline/sightline/sightlinetest"
	"github.com/sightline/sightline/systems/audience"
	"github.com/sightline/sightline/transport"
)

// Each tick changes so many components that several threads share the reading of them.
func TestThreadsThatShareTheChangesSendTheSameBytes(t *testing.T) {
	type Noise struct{ A, B uint64 } // too long for a record to hold in place
	type Aim struct{ At sightline.Entity }
	type Purse struct{ Gold int32 }
	const entities, listedEvery = parallel.WorthSharing / 10, 40

	sightlinetest.RequireSecret(t, func(threaded bool) *sightlinetest.Client {
		schema := sightline.NewSchema(sightline.Precision(0.01))
		sightline.Replicate[Noise](schema)
		sightline.Replicate[Aim](schema)
		sightline.Replicate[Purse](schema, audience.Owner)
		threads := map[bool]int{false: 1, true: 4}[threaded]
		game := sightlinetest.New(t, schema, sightline.Threads(threads), sightline.DefaultScope(sightline.ScopeListed), sightline.NoCongestionControl())
		ada, random, all := game.Join(transport.Faults{}), rand.New(rand.NewPCG(1, 1)), make([]sightline.Entity, entities)
		for i := range all {
			all[i] = game.Spawn(nil)
			if i%listedEvery == 0 {
				sightline.Set(game, all[i], sightline.Owner{Player: ada.ID})
			}
		}
		for tick := range 6 {
			for _, e := range all {
				sightline.Set(game, e, sightline.Position{X: random.Float64()})
				sightline.Set(game, e, Noise{random.Uint64() >> random.IntN(64), random.Uint64() >> random.IntN(64)})
				sightline.Set(game, e, Aim{all[random.IntN(entities/listedEvery)*listedEvery]})
				sightline.Set(game, e, Purse{random.Int32N(3)})
			}
			sightline.Get[sightline.Position](game, all[1+tick*entities/6]).X = math.NaN()
			game.Step(1)
			require.NotEmpty(t, game.TakeFaults())
		}
		game.Step(2)

		var want, got []Noise
		for i := 0; i < entities; i += listedEvery {
			want = append(want, *sightline.Get[Noise](game, all[i]))
		}
		for _, noise := range sightline.All[Noise](ada) {
			got = append(got, *noise)
		}
		require.ElementsMatch(t, want, got)
		return ada
	})
}
