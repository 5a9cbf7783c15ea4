package cluster

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/sightlinetest"
	"github.com/sightline/sightline/transport"
)

// A walker crosses borders and outlasts crashes while its Manual values change, and are only sometimes marked.
func TestManualTypesAreSentAsOnOneServer(t *testing.T) {
	type (
		Score struct{ N int }
		Diary struct{ Pages []int }
	)
	forSeeds(t, 1, func(t *testing.T, seed uint64) {
		var action, number int
		config := also(gameConfig(4), func(server *sightline.Server) {
			server.AddSystem(func(sim *sightline.Sim) {
				diaries := sightline.StoreOf[Diary](sim)
				for e := range sightline.Simulated[Tag](sim) {
					diary, written := diaries.Get(e)
					switch {
					case action == 0:
						sightline.MarkChanged[Score](sim, e)
					case action == 1:
						sightline.Remove[Score](sim, e)
						sightline.MarkChanged[Diary](sim, e)
					case action == 2:
						require.NoError(t, diaries.Set(e, Diary{[]int{number}}))
					case action == 3 && written:
						diary.Pages[0] = number
					case action > 0:
						sightline.Set(sim, e, Score{number})
					}
				}
			})
		})
		sightline.Replicate[Score](config.Schema, sightline.Manual)
		sightline.ReplicateStored[Diary](config.Schema, sightline.Manual)
		config.Options = append(config.Options, sightline.TickRate(4))
		rig, single := newRig(t, config, 2, 2), sightlinetest.New(t, config.Schema)
		require.NoError(t, config.Setup(single.Server))
		model, clients := single.Join(transport.Faults{}), []*sightlinetest.Client{rig.join(0), rig.join(1)}
		rig.step(1)
		spawnWalker(single.Sim, 1, 5, 7)
		spawnWalker(rig.Workers[0].Server.Sim, 1, 5, 7)
		held := func(side sightline.Side) string {
			diary, _ := sightline.StoreOf[Diary](side).Get(tagged(side, 1))
			return fmt.Sprint(sightline.Get[Score](side, tagged(side, 1)), diary)
		}
		random := rand.New(rand.NewPCG(seed, 0))
		for number = range 100 {
			action = random.IntN(7)
			single.Step(1)
			rig.step(1)
			if number%20 == 19 && action != 3 { // an edit that goes round the store is not logged
				action = -1
				rig.rollBack(rig.Workers[0])
				rig.rollBack(rig.Workers[1])
			}
			for _, c := range clients {
				require.Equal(t, held(model), held(c), "round %d", number)
			}
			server, _ := rig.authority(1)
			require.Equal(t, held(single.Server), held(server), "round %d", number)
		}
		require.Greater(t, rig.handovers(), uint64(5))
	})
}
