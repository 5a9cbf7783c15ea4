package integration

import (
	"errors"
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/transport"
)

// Despawning moves the last entity into the row that is freed, and so must wait until the rows have been read.
func TestAFaultHandlerMayDespawn(t *testing.T) {
	var g *game
	g = newGame(t, sightline.OnFault(func(err error) {
		fault, _ := errors.AsType[*sightline.EntityError](err)
		g.Despawn(fault.Entity)
	}))
	broken, last := g.unit(1), g.unit(2)
	sightline.Set(g, broken, sightline.Position{})
	sightline.Set(g, last, sightline.Position{})
	g.Step(2)
	sightline.Get[sightline.Position](g, broken).X = math.NaN()
	sightline.Get[health](g, broken).Points, sightline.Get[health](g, last).Points = 3, 4
	g.Step(1)
	require.ElementsMatch(t, []health{{3}, {4}}, held[health](g.client))
	g.Step(1)
	require.Equal(t, []health{{4}}, held[health](g.client))
}

func TestANilOptionIsAnError(t *testing.T) {
	_, err := sightline.NewServer(sightline.NewWorld(), newSchema(), nil)
	require.ErrorContains(t, err, "an option is nil")
	_, conn := transport.Pipe()
	_, err = sightline.NewClient(sightline.NewWorld(), newSchema(), conn, nil)
	require.ErrorContains(t, err, "an option is nil")
}

func TestABadPriorityIsAFault(t *testing.T) {
	for weight, faults := range map[float64]int{-1: 1, math.NaN(): 1, 0: 0, 0.5: 0} {
		g := newGame(t)
		sightline.Set(g, g.unit(1), sightline.Priority{Weight: float32(weight)})
		g.Step(3)
		reported := g.TakeFaults()
		require.Len(t, reported, faults, weight)
		for _, fault := range reported {
			require.ErrorContains(t, fault, "the weight of its Priority")
		}
		require.Equal(t, []health{{1}}, held[health](g.client))
	}
}

func TestNamingWhatIsGoneIsNeitherAnErrorNorAFault(t *testing.T) {
	g := newGame(t)
	dead, alive, left := g.unit(1), g.unit(2), g.AddPlayer()
	g.Step(1)
	g.Despawn(dead)
	g.RemovePlayer(left, "")
	for player, e := range map[sightline.PlayerID]sightline.Entity{g.client.ID: dead, left: alive} {
		require.False(t, g.HideFrom(player, e) || g.ShowTo(player, e) || g.ResetVisibility(player, e))
		require.Zero(t, g.AcquireVisibility(player, e))
		g.SetPawn(player, e)
	}
	require.False(t, g.SetTeam(left, 1) || g.SetBudget(left, 0) || g.RemovePlayer(left, ""))
	g.Spectate(left, sightline.Watch{All: true})
	sightline.Set(g, dead, health{3})
	sightline.Remove[health](g, dead)
	sightline.MarkChanged[health](g, dead)
	g.MarkAudienceDirty(dead)
	g.Teleport(dead)
	g.Adopt(dead)
	g.Despawn(dead)
	require.NoError(t, g.Tick())
	g.Step(1)
	require.Empty(t, g.TakeFaults())
	require.Equal(t, []health{{2}}, held[health](g.client))
}
