package policy

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline/ecs"
)

func TestRulesAddedInAnyOrderAreFoundAndMergedInOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var p Policy
	for batch := range slices.Chunk(random.Perm(1000), 250) {
		for _, id := range batch {
			require.Nil(t, p.find(ecs.PlayerID(id+1)))
			p.add(ecs.PlayerID(id + 1)).acquisitions = int32(id)
			require.EqualValues(t, id, p.find(ecs.PlayerID(id+1)).acquisitions)
		}
		p.merge(new([]rule))
	}
	require.Len(t, p.rules, 1000)
	for i, r := range p.rules {
		require.Equal(t, rule{player: ecs.PlayerID(i + 1), acquisitions: int32(i)}, r)
	}
}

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
