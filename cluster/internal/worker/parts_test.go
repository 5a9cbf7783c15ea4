package worker

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline/cluster/internal/grid"
	"github.com/sightline/sightline/cluster/internal/journal"
	"github.com/sightline/sightline/cluster/internal/letter"
	"github.com/sightline/sightline/cluster/internal/node"
	"github.com/sightline/sightline/cluster/internal/store"
	"github.com/sightline/sightline/spatial"
)

func TestEveryRegionIsInExactlyOneShare(t *testing.T) {
	for workers := 1; workers <= 9; workers++ {
		members := &node.Members{Leases: map[uint64]store.Change{1: {Value: []byte(store.Serving)}}, Holders: make([]uint64, 7)}
		members.Loads = make([]node.Load, 7)
		members.Loads[2].Entities = workers % 3 * 1000
		members.Leases[100] = store.Change{Value: []byte(store.Retiring)}
		for i := range workers {
			members.Leases[uint64(2+2*i)] = store.Change{Value: []byte(store.Serving)}
		}
		owners := make([]int, len(members.Holders))
		for members.Self = range members.Leases {
			for region := range owners {
				if shareOf(members).has(region) {
					owners[region]++
				}
			}
		}
		require.Equal(t, slices.Repeat([]int{1}, len(owners)), owners)
		members.Self = 200
		assert.True(t, shareOf(members).doubtful, "it has no lease")
	}
}

func TestIDsRiseAndTellTheirTick(t *testing.T) {
	clock := &node.Clock{Tick: 5}
	names := &ids{regions: newRegions(4), clock: clock}
	names.regions.add(3, 1, &journal.Image{})
	first, second := names.next(), names.next()
	clock.Tick = 9
	third := names.next()
	assert.IsIncreasing(t, []uint64{first, second, third})
	assert.Equal(t, []uint64{5, 5, 9}, []uint64{tickOf(first), tickOf(second), tickOf(third)})
}

func TestAWallFromAnotherWorkerStandsUntilTheGameRaisesItsEqual(t *testing.T) {
	standing, door := &spatial.Walls{}, spatial.Wall{To: spatial.Point{X: 1}}
	ws := newWalls(standing, &grid.Grid{Size: 10, Columns: 1, Rows: 1}, &node.Clock{Second: 10})
	require.NoError(t, ws.take(letter.WallBody{Wall: door, Raised: true}))
	assert.Empty(t, ws.survey(0), "it is not this game's doing")

	id, err := standing.Add(door)
	require.NoError(t, err)
	assert.Equal(t, []letter.WallBody{{Wall: door, Raised: true}}, ws.survey(0))
	assert.Equal(t, []spatial.Wall{door}, ws.added()[0])

	standing.Remove(id)
	assert.Equal(t, []letter.WallBody{{Wall: door}}, ws.survey(0))
	require.NoError(t, ws.take(letter.WallBody{Wall: door, Raised: true}))
	assert.Empty(t, ws.added(), "the sender's ghosts are behind")
}
