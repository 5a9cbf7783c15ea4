package saves

import (
	"testing"

	"github.com/stretchr/testify/require"

	sl "github.com/sightline/sightline"
	"github.com/sightline/sightline/ecs"
)

// These tests save, or let a player leave, while the game has changes that no commit has seen.

func TestAHideSinceTheLastTickOutlastsAShutdown(t *testing.T) {
	g := newGame(t, newSchema())
	ann := g.AddPlayerAs("ann")
	g.spawn(1)
	g.Step(2)
	g.HideFrom(ann, g.spawn(2))
	g.Shutdown("a restart")

	next := newGame(t, newSchema())
	next.load(g.saveWorld())
	c := next.join("ann")
	next.Step(5)
	require.Equal(t, []int32{1}, labels(c))
}

func TestASaveHasTheEntitiesThatPlaceholdersStoodFor(t *testing.T) {
	g := newGame(t, newSchema())
	sl.Set(g, g.spawn(1), Aim{})
	for _, aim := range sl.All[Aim](g) {
		aim.Target = g.spawn(2)
	}
	next := newGame(t, newSchema())
	next.load(g.saveWorld())
	require.EqualValues(t, 2, labelOf(next, sl.Get[Aim](next, labelled(next)[1]).Target))
}

func TestASaveHasWhatWasJustLinkedWithSet(t *testing.T) {
	g := newGame(t, newSchema())
	hero, sword, hat, pet := g.spawn(1), g.spawn(2), g.spawn(3), g.spawn(4)
	require.NoError(t, g.Attach(pet, g.spawn(5)))
	g.Step(1)
	sl.Set(g, sword, ecs.Parent{Entity: hero})
	sl.Set(g, hat, ecs.Piece{Root: hero})
	sl.Set(g, pet, ecs.Parent{Entity: hero})

	next := newGame(t, newSchema())
	next.load(g.bytes(g.SaveObjects(hero)))
	require.Equal(t, []int32{1, 2, 3, 4}, labels(next))
}

func TestCallsBeforeAnAdoptionWaitForAPlayerWhoIsAway(t *testing.T) {
	for _, adoptedMeanwhile := range []bool{false, true} {
		g := newGame(t, newSchema())
		ann, trap, gift := g.AddPlayerAs("ann"), g.World.NewEntity(), g.World.NewEntity()
		sl.Set(g, trap, Label{1})
		sl.Set(g, gift, Label{2})
		sl.Set(g, gift, sl.ScopeListed)
		g.HideFrom(ann, trap)
		g.ShowTo(ann, gift)
		g.RemovePlayer(ann, "")
		g.Step(1)
		if adoptedMeanwhile {
			g.Adopt(trap)
			g.Adopt(gift)
		}
		c := g.join("ann")
		g.Adopt(trap)
		g.Adopt(gift)
		g.Step(5)
		require.Equal(t, []int32{2}, labels(c))
	}
}

func TestAPlayerWhoLeavesInsideAQueryKeepsWhatThatHeldUp(t *testing.T) {
	g := newGame(t, newSchema())
	ann, chest := g.AddPlayerAs("ann"), g.spawn(1)
	g.Step(1)
	for range sl.All[Label](g) {
		sl.Set(g, chest, sl.Owner{Player: ann})
		g.HideFrom(ann, g.spawn(2))
		g.SetPawn(ann, g.spawn(3))
		require.True(t, g.RemovePlayer(ann, ""))
	}
	g.Step(1)
	c := g.join("ann")
	g.Step(5)
	require.Equal(t, []int32{1, 3}, labels(c))
	require.Equal(t, c.ID, g.Owner(chest))
	require.EqualValues(t, 3, labelOf(g, g.Pawn(c.ID)))
}

func TestAListOutlastsALoadUnderAnotherScope(t *testing.T) {
	g := newGame(t, newSchema())
	letter := g.spawn(1)
	sl.Set(g, letter, sl.ScopeListed)
	g.ShowTo(g.AddPlayerAs("ann"), letter)
	sl.Set(g, letter, sl.ScopeTeam)

	next := newGame(t, newSchema())
	letter = next.load(g.saveWorld())[0]
	c := next.join("ann")
	next.Step(5)
	require.Empty(t, labels(c))
	sl.Set(next, letter, sl.ScopeListed)
	next.Step(2)
	require.Equal(t, []int32{1}, labels(c))
}

func TestAWorldThatIsSavedInOnLeaveHasWhatTheLeaverHad(t *testing.T) {
	g := newGame(t, newSchema())
	ann, hero := g.AddPlayerAs("ann"), g.spawn(1)
	sl.Set(g, hero, sl.Owner{Player: ann})
	g.SetPawn(ann, hero)
	g.HideFrom(ann, g.spawn(2))
	var data []byte
	g.OnLeave(func(sl.PlayerID) { data = g.saveWorld() })
	g.RemovePlayer(ann, "")

	next := newGame(t, newSchema())
	next.load(data)
	c := next.join("ann")
	next.Step(5)
	require.Equal(t, []int32{1}, labels(c))
	require.Equal(t, c.ID, next.Owner(next.Pawn(c.ID)))
}
