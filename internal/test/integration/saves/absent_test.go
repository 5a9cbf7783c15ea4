package saves

import (
	"testing"

	"github.com/stretchr/testify/require"

	sl "github.com/sightline/sightline"
)

// watchedChest has a chest in the range of a source that would see for team 2 if it had no owner.
func watchedChest(g *game, owner sl.PlayerID) (source sl.Entity) {
	source = g.spawn(1)
	sl.Set(g, source, sl.Position{})
	sl.Set(g, source, sl.Sight{Radius: 10, Team: 2})
	sl.Set(g, source, sl.Owner{Player: owner})
	sl.Set(g, g.spawn(2), sl.Position{X: 3})
	return source
}

func teamTwoSees(g *game) bool {
	bob := g.AddPlayerAs("bob")
	g.SetTeam(bob, 2)
	g.Step(1)
	return g.Receives(bob, labelled(g)[2])
}

func TestAnAbsentPlayersSourceSeesForNobody(t *testing.T) {
	g := newGame(t, newSchema(), sl.DefaultScope(sl.ScopeSight))
	ann := g.AddPlayerAs("ann")
	tower := watchedChest(g, ann)
	_, err := g.SpawnPiece(tower, func(e sl.Entity) { sl.Set(g, e, sl.Sight{Radius: 10, Team: 2}) })
	require.NoError(t, err)
	require.False(t, teamTwoSees(g))
	g.RemovePlayer(ann, "")
	require.False(t, teamTwoSees(g))

	next := newGame(t, newSchema(), sl.DefaultScope(sl.ScopeSight))
	next.load(g.saveWorld())
	require.False(t, teamTwoSees(next))

	sl.Remove[sl.Owner](g, tower)
	require.True(t, teamTwoSees(g))
}

func TestWhatTheGameGaveToTheAbsentPlayerIsStillTheirsAfterALoad(t *testing.T) {
	for _, hasTies := range []bool{false, true} {
		g := newGame(t, newSchema(), sl.DefaultScope(sl.ScopeSight))
		ward := watchedChest(g, sl.AbsentPlayer)
		if hasTies {
			cy := g.AddPlayerAs("cy")
			g.HideFrom(cy, ward)
			g.RemovePlayer(cy, "")
		}
		for _, data := range [][]byte{g.saveWorld(), g.bytes(g.SaveObjects(ward, labelled(g)[2]))} {
			next := newGame(t, newSchema(), sl.DefaultScope(sl.ScopeSight))
			next.load(data)
			require.Equal(t, sl.AbsentPlayer, next.Owner(labelled(next)[1]))
			require.False(t, teamTwoSees(next))
		}
	}
}
