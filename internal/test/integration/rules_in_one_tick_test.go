package integration

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
)

// Rules that are made against the order of their players wait in a table of their own until the commit.
func TestARuleCanBeUndoneInTheTickThatMadeIt(t *testing.T) {
	server, err := sightline.NewServer(sightline.NewWorld(), sightline.NewSchema(), sightline.DefaultScope(sightline.ScopeListed))
	require.NoError(t, err)
	for range 50 {
		server.AddPlayer()
	}
	e, players := server.Spawn(nil), server.Players()
	for _, player := range slices.Backward(players) {
		server.ShowTo(player, e)
	}
	require.True(t, server.ResetVisibility(players[0], e))
	require.NoError(t, server.Tick())
	require.False(t, server.Receives(players[0], e))
	require.True(t, server.Receives(players[1], e))
}
