package gateway

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline/cluster/internal/letter"
	"github.com/sightline/sightline/spatial"
)

func TestWallsFollowTheNewestWorkerOfEachRegion(t *testing.T) {
	standing, fixed, door := &spatial.Walls{}, spatial.Wall{To: spatial.Point{X: 1}}, spatial.Wall{To: spatial.Point{X: 2}}
	_, err := standing.Add(fixed)
	require.NoError(t, err)
	w := newWalls(standing, 2)
	after := func(news letter.NewsBody) []spatial.Wall {
		require.NoError(t, w.follow(news))
		return slices.Collect(maps.Values(maps.Collect(standing.All())))
	}
	assert.Equal(t, []spatial.Wall{door}, after(letter.NewsBody{Claim: 2, Added: []spatial.Wall{door}, Removed: []spatial.Wall{fixed}}))
	assert.Equal(t, []spatial.Wall{door}, after(letter.NewsBody{Claim: 1}))
	assert.Equal(t, []spatial.Wall{fixed}, after(letter.NewsBody{Claim: 3}))
	assert.Equal(t, 1, w.Unheard)
}
