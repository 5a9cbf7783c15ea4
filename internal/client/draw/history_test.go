package draw

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline/internal/blend"
	"github.com/sightline/sightline/internal/dense"
)

// The model keeps every change for ever. Only a few entities move at a time, and they take turns.
func TestHistoryAgreesWithOneThatForgetsNothing(t *testing.T) {
	type change struct {
		tick  uint64
		took  uint8
		value int
	}
	const entities, moving, lookBack = 200, 10, 12
	random, h := rand.New(rand.NewPCG(1, 2)), newHistory()
	var values []int
	model := make([][]change, entities)
	for tick := uint64(lookBack); tick < 1000; tick++ {
		oldest := tick - lookBack
		for key := range uint32(entities) {
			next := change{tick, uint8(random.IntN(4)), random.Int()}
			switch {
			case model[key] == nil || random.IntN(500) == 0:
				model[key], *dense.Reach(&values, h.start(key, true, oldest)) = []change{{value: next.value}}, next.value
			case uint64(key)/moving == tick/50 && random.IntN(4) > 0:
				model[key], *dense.Reach(&values, h.add(key, tick, next.took, true, oldest)) = append(model[key], next), next.value
			}
			view, changes := View{float64(oldest) + random.Float64()*lookBack, tick}, model[key]
			for len(changes) > 1 && float64(changes[1].tick) <= view.Tick {
				changes = changes[1:]
			}
			from, to, share := h.find(key, view)
			agrees := values[from] == changes[0].value && (len(changes) == 1 && share == 0 ||
				len(changes) > 1 && values[to] == changes[1].value && share == blend.Share(view.Tick, changes[1].tick, changes[1].took))
			require.True(t, agrees, "entity %d at %v", key, view)
		}
	}
	require.Less(t, len(h.nodes), entities+5*moving*lookBack, "the nodes of what has come to rest are used again")
}
