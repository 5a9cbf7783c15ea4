package visibility

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline/ecs"
)

func TestSearchAgreesWithBinarySearch(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 300 {
		var rules []rule
		for player, share := ecs.PlayerID(3), random.Float64(); player < 40; player++ {
			if random.Float64() < share {
				rules = append(rules, rule{player: player})
			}
		}
		for player := range ecs.PlayerID(45) {
			wantAt, want := slices.BinarySearchFunc(rules, player, func(r rule, id ecs.PlayerID) int { return cmp.Compare(r.player, id) })
			at, found := search(rules, player)
			require.True(t, at == wantAt && found == want, "player %d in %v", player, rules)
		}
	}
}
