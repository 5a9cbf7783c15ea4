package integration

import (
	"errors"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/sightlinetest"
	"github.com/sightline/sightline/systems/audience"
	"github.com/sightline/sightline/transport"
)

type (
	Loot struct{ Gold int }
	Ammo struct{ Rounds int }
	Plan struct{ Step int }
)

// yard has a crate at the origin, and a player with a pawn at each of some distances.
type yard struct {
	*sightlinetest.Game
	crate sightline.Entity
	pawns []sightline.Entity
	asked []sightline.PlayerID
}

func newYard(t *testing.T, distances ...float64) *yard {
	schema := sightline.NewSchema()
	sightline.Replicate[Loot](schema, audience.Custom)
	sightline.Replicate[Ammo](schema, audience.Owner)
	sightline.Replicate[Plan](schema, audience.Team)
	y := &yard{Game: sightlinetest.New(t, schema)}
	y.crate = y.spawn(0)
	sightline.Set(y, y.crate, Loot{5})
	for _, distance := range distances {
		y.pawns = append(y.pawns, y.spawn(distance))
		y.SetPawn(y.Join(transport.Faults{}).ID, y.pawns[len(y.pawns)-1])
	}
	return y
}

func (y *yard) spawn(x float64) sightline.Entity {
	return y.Spawn(func(e sightline.Entity) { sightline.Set(y, e, sightline.Position{X: x}) })
}

func (y *yard) admit(_ sightline.Entity, player sightline.PlayerID, _ sightline.Entity) bool {
	y.asked = append(y.asked, player)
	return true
}

// askedIn returns whom the rule was asked about in the next ticks.
func (y *yard) askedIn(ticks int) []sightline.PlayerID {
	y.asked = nil
	y.Step(ticks)
	return y.asked
}

func holders[T any](y *yard) (players []sightline.PlayerID) {
	for _, c := range y.Clients {
		for range sightline.All[T](c) {
			players = append(players, c.ID)
		}
	}
	return players
}

type ids = []sightline.PlayerID

func TestTheRuleIsAskedOnlyAboutPawnsInReach(t *testing.T) {
	y := newYard(t, 4, 4.001, -1, 0, 100)
	y.Join(transport.Faults{})
	sightline.Set(y, y.pawns[3], sightline.Layer{ID: 1})
	require.NoError(t, y.Attach(y.pawns[4], y.pawns[2]))
	require.NoError(t, sightline.SetRule[Loot](y.Server, y.admit, audience.Reach(4)))
	require.Equal(t, ids{1, 3, 5}, y.askedIn(1))
	require.Equal(t, ids{1, 3, 5}, holders[Loot](y))

	require.NoError(t, sightline.SetRule[Loot](y.Server, y.admit))
	require.Equal(t, ids{1, 2, 3, 4, 5}, y.askedIn(1))
}

func TestMembersStandBetweenEvaluations(t *testing.T) {
	y, cleared, open := newYard(t, 1), 0, true
	sightline.OnCleared[Loot](y.Clients[0].Client, func(sightline.Entity) { cleared++ })
	admit := func(e sightline.Entity, p sightline.PlayerID, pawn sightline.Entity) bool {
		return y.admit(e, p, pawn) && open
	}
	require.NoError(t, sightline.SetRule[Loot](y.Server, admit, audience.Reach(4)))
	require.Len(t, y.askedIn(audience.DefaultRefresh), 1)
	require.Len(t, y.askedIn(1), 1)

	y.Step(10)
	y.MarkAudienceDirty(y.crate)
	y.MarkAudienceDirty(y.crate)
	require.Len(t, y.askedIn(1), 1)
	open = false
	sightline.Set(y, y.pawns[0], sightline.Position{X: 3})
	y.Step(audience.DefaultRefresh - 1)
	require.Equal(t, ids{1}, holders[Loot](y))
	y.Step(1)
	require.Empty(t, holders[Loot](y))
	y.Step(100)
	require.Equal(t, 1, cleared)
}

func TestCrossingTheEdgeOfAReachAsksOnlyAboutTheNewcomer(t *testing.T) {
	y := newYard(t, 1, 5)
	require.NoError(t, sightline.SetRule[Loot](y.Server, y.admit, audience.Reach(4), audience.Refresh(0)))
	require.Equal(t, ids{1}, y.askedIn(1))
	for _, step := range []struct {
		what           string
		change         func()
		asked, holders ids
	}{
		{"a pawn steps onto the edge", func() { sightline.Set(y, y.pawns[1], sightline.Position{X: 4}) }, ids{2}, ids{1, 2}},
		{"the crate moves away", func() { sightline.Set(y, y.crate, sightline.Position{X: -1}) }, nil, ids{1}},
		{"a pawn changes layer", func() { sightline.Set(y, y.pawns[0], sightline.Layer{ID: 1}) }, nil, nil},
		{"that pawn picks up the crate", func() { require.NoError(t, y.Attach(y.crate, y.pawns[0])) }, ids{1}, ids{1}},
		{"the player loses the pawn", func() { y.SetPawn(1, sightline.Entity{}) }, nil, nil},
	} {
		step.change()
		require.Equal(t, step.asked, y.askedIn(1), step.what)
		require.Equal(t, step.holders, holders[Loot](y), step.what)
	}
}

func TestACapKeepsTheLowestIDsAndWarnsOnce(t *testing.T) {
	y := newYard(t, 3, 2, 1)
	require.NoError(t, sightline.SetRule[Loot](y.Server, y.admit, audience.Reach(4), audience.Cap(2), audience.Refresh(1)))
	y.Step(5)
	require.Equal(t, ids{1, 2}, holders[Loot](y))
	faults := y.TakeFaults()
	require.Len(t, faults, 1)
	require.ErrorContains(t, faults[0], "the rule of Loot admitted 3 players")
}

func TestAComponentWithNoRuleReachesNobody(t *testing.T) {
	y := newYard(t, 1)
	require.ErrorContains(t, y.Tick(), "Loot has the Custom audience but no rule")
	require.NoError(t, y.Clients[0].Update())
	require.Empty(t, holders[Loot](y))

	require.ErrorContains(t, sightline.SetRule[Ammo](y.Server, y.admit), "not registered with the Custom audience")
	require.ErrorContains(t, sightline.SetRule[Loot](y.Server, nil), "needs a rule")
	require.ErrorContains(t, sightline.SetRule[Loot](y.Server, y.admit, audience.Reach(math.NaN())), "reach (NaN)")
	require.NoError(t, sightline.SetRule[Loot](y.Server, y.admit, audience.Refresh(0)))
	require.Len(t, y.askedIn(100), 1)
	require.Equal(t, ids{1}, holders[Loot](y))
}

func TestARuleMayCallTheServer(t *testing.T) {
	y := newYard(t, 1, 2)
	require.NoError(t, sightline.SetRule[Loot](y.Server, func(crate sightline.Entity, player sightline.PlayerID, _ sightline.Entity) bool {
		y.MarkAudienceDirty(crate)
		y.Despawn(crate)
		y.RemovePlayer(player+1, "")
		y.spawn(0)
		return true
	}, audience.Reach(4)))
	y.Step(1)
	require.Equal(t, ids{1}, holders[Loot](y))
	y.Step(1)
	require.Empty(t, holders[Loot](y))
	require.NoError(t, errors.Join(y.TakeFaults()...))
}

func TestASpectatorGetsNoPrivateComponents(t *testing.T) {
	y := newYard(t, 1)
	require.NoError(t, sightline.SetRule[Loot](y.Server, y.admit))
	sightline.Set(y, y.pawns[0], sightline.Owner{Player: 1})
	sightline.Set(y, y.pawns[0], Ammo{1})
	sightline.Set(y, y.pawns[0], Plan{1})
	y.SetTeam(1, 1)
	y.Spectate(y.Join(transport.Faults{}).ID, sightline.Watch{Player: 1})
	y.Step(2)
	require.Equal(t, ids{1, 1, 2, 2}, holders[sightline.Position](y))
	require.Equal(t, []ids{{1}, {1}, {1}}, []ids{holders[Loot](y), holders[Ammo](y), holders[Plan](y)})
}

func TestWhoOwnsAnEntityCanBeKeptToItsOwner(t *testing.T) {
	sightlinetest.RequireSecret(t, func(secret bool) *sightlinetest.Client {
		schema := sightline.NewSchema()
		sightline.Replicate[sightline.Owner](schema, audience.Owner)
		g := sightlinetest.New(t, schema)
		guard, spy, disguise := g.Join(transport.Faults{}), g.Join(transport.Faults{}), g.Spawn(nil)
		g.Step(2)
		if secret {
			sightline.Set(g, disguise, sightline.Owner{Player: spy.ID})
		}
		g.Step(2)
		require.Equal(t, secret, len(holders[sightline.Owner](&yard{Game: g})) == 1)
		return guard
	})
}

func TestPawnAnswersBeforeTheCommit(t *testing.T) {
	y := newYard(t, 1)
	y.Despawn(y.crate)
	require.Equal(t, y.pawns[0], y.Pawn(1))
	y.Step(2)
	require.Equal(t, y.pawns[0], y.Pawn(1))
	require.NotZero(t, y.Clients[0].Pawn(1), "a client knows its own")
	require.False(t, y.Clients[0].SetPawn(1, sightline.Entity{}))
	require.Zero(t, y.Pawn(2))

	second := y.spawn(2)
	y.SetPawn(1, second)
	require.Equal(t, second, y.Pawn(1))
	y.Step(1)
	y.Despawn(second)
	y.spawn(3) // takes its id
	require.Zero(t, y.Pawn(1))

	y.SetPawn(1, y.pawns[0])
	y.RemovePlayer(1, "")
	require.Zero(t, y.Pawn(1))
}

func TestWanderingPawnsHoldExactlyTheLootInReach(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	y := newYard(t, 0, 3, 6)
	crates := []sightline.Entity{y.crate}
	for i := range 8 {
		crates = append(crates, y.spawn(float64(i)))
		sightline.Set(y, crates[i+1], Loot{i})
	}
	at := func(e sightline.Entity) *sightline.Position { return sightline.Get[sightline.Position](y, e) }
	wander := func(e sightline.Entity, stride float64) {
		at(e).X = min(max(at(e).X+stride*float64(random.IntN(3)-1), -4), 12)
		at(e).Y = min(max(at(e).Y+stride*float64(random.IntN(3)-1), -4), 4)
	}
	var reach float64
	for tick := range 2000 {
		if tick%200 == 0 {
			reach = float64(2 + random.IntN(3))
			require.NoError(t, sightline.SetRule[Loot](y.Server, y.admit, audience.Reach(reach), audience.Refresh(0)))
		}
		if tick%25 == 7 {
			wander(crates[random.IntN(len(crates))], 1)
		}
		for _, pawn := range y.pawns {
			wander(pawn, []float64{0.25, 0.25, 0.25, 0.5, 0.5, 5}[random.IntN(6)])
		}
		y.Step(1)
		for i, pawn := range y.pawns {
			var want []Loot
			for _, crate := range crates {
				if dx, dy := at(crate).X-at(pawn).X, at(crate).Y-at(pawn).Y; dx*dx+dy*dy <= reach*reach {
					want = append(want, *sightline.Get[Loot](y, crate))
				}
			}
			require.ElementsMatch(t, want, held[Loot](y.Clients[i]), "tick %d", tick)
		}
	}
}
