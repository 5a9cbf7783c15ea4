package dense

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// play adds and removes random keys, in waves, so that a container fills and drains. model holds what it should.
func play(keys uint32, add, remove func(key uint32), check func(key uint32, model map[uint32]bool)) map[uint32]bool {
	random, model := rand.New(rand.NewPCG(1, uint64(keys))), map[uint32]bool{}
	for step := range 9000 {
		key := 1 + random.Uint32N(keys)
		if check(key, model); (random.IntN(10) == 0) == (step/2000%2 == 0) {
			remove(key)
			delete(model, key)
		} else if !model[key] {
			add(key)
			model[key] = true
		}
	}
	return model
}

func TestTableActsAsAMap(t *testing.T) {
	for _, keys := range []uint32{20, 500, 1 << 30} {
		var table Table[uint32]
		model := play(keys, func(key uint32) { *table.Put(key) = ^key }, table.Delete, func(key uint32, model map[uint32]bool) {
			Fetch(&table, key)
			require.Equal(t, model[key], table.Get(key) == ^key)
			require.Equal(t, len(model), table.Len())
		})
		Reserve(&table, 4*len(model))
		require.Equal(t, slices.Sorted(maps.Keys(model)), slices.Sorted(maps.Keys(maps.Collect(table.All()))))
	}
}

func TestSetAndBitsActAsSets(t *testing.T) {
	var set Set
	var bits Bits
	bits.Add(0)
	model := play(300, func(key uint32) { set.Add(key); bits.Add(key) }, func(key uint32) { set.Keep(key, false); bits.Remove(key) },
		func(key uint32, model map[uint32]bool) {
			require.Equal(t, [2]bool{model[key], model[key]}, [2]bool{set.Has(key), bits.Has(key)})
			absent := uint32(1)
			for model[absent] {
				absent++
			}
			require.Equal(t, absent, bits.FirstAbsent(0))
		})
	require.Equal(t, slices.Sorted(maps.Keys(model)), slices.Sorted(slices.Values(set.Keys())))
	require.Equal(t, slices.Sorted(maps.Keys(model)), slices.Collect(bits.All())[1:])
}

func TestRowsNeverOverlap(t *testing.T) {
	for _, width := range []int{1, 8, widestPaged + 1} {
		for _, keys := range []uint32{10, 200, 3000} {
			rows := Rows{Width: width}
			filled := func(key uint32) []uint64 { return slices.Repeat([]uint64{uint64(key)}, width) }
			play(keys, func(key uint32) {
				require.Equal(t, filled(0), rows.Add(key))
				copy(rows.Row(key), filled(key))
			}, func(key uint32) { rows.Remove(key) }, func(key uint32, model map[uint32]bool) {
				if require.Equal(t, model[key], rows.Has(key)); model[key] {
					require.Equal(t, filled(key), rows.Row(key))
				}
			})
			require.LessOrEqual(t, len(rows.words), int(keys+64)*width, "pages are used again")
		}
	}
}

func TestForestListsEachKeyUnderItsParent(t *testing.T) {
	const keys = 40
	var forest Forest
	var parents [keys]uint32
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		key := 1 + random.Uint32N(keys-1)
		parents[key] = random.Uint32N(key)
		forest.SetParent(key, parents[key])
		var children []uint32
		for child, parent := range parents {
			if parent == key {
				children = append(children, uint32(child))
			}
		}
		require.ElementsMatch(t, children, forest.AppendChildren(nil, key))
		require.Equal(t, parents[key], forest.Parent(key))
	}
}

func TestAppendToListsWhatAllVisits(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for count := range 200 {
		var set Bits
		for range count {
			set.Add(random.Uint32N(400))
		}
		require.Equal(t, slices.AppendSeq([]uint32{7}, set.All()), set.AppendTo([]uint32{7}))
	}
}
