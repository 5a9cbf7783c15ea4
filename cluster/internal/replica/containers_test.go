package replica

import (
	"bytes"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestPartsAgreeWithAMap(t *testing.T) {
	random, model := rand.New(rand.NewPCG(1, 0)), map[uint16][]byte{}
	var parts Parts
	for step := range 2000 {
		kind := uint16(random.IntN(8) * 40) // some kinds and lengths take two bytes
		if random.IntN(4) == 0 {
			parts.remove(kind)
			delete(model, kind)
		} else {
			model[kind] = bytes.Repeat([]byte{byte(step)}, random.IntN(4)*60)
			parts.put(kind, model[kind])
		}
		var kinds []uint16
		for kind, data := range parts.all() {
			require.True(t, bytes.Equal(model[kind], data) && parts.has(kind))
			kinds = append(kinds, kind)
		}
		require.Equal(t, slices.Sorted(maps.Keys(model)), kinds)
	}
}

func TestAVisitOfASetMissesNoneThatStays(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for range 200 {
		var set Set
		entries, awaited := make([]Entry, 12), map[*Entry]bool{}
		for i := range entries[:8] {
			set.Add(&entries[i])
			awaited[&entries[i]] = true
		}
		for e := range set.All {
			delete(awaited, e)
			for range random.IntN(3) {
				other, wanted := &entries[random.IntN(len(entries))], random.IntN(3) == 0
				set.Keep(other, wanted)
				if !wanted {
					delete(awaited, other)
				}
				require.Equal(t, wanted, set.Has(other))
			}
		}
		require.Empty(t, awaited)
	}
}
