package messages

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/sightlinetest"
	"github.com/sightline/sightline/spatial"
	"github.com/sightline/sightline/transport"
)

func TestEachKindOfRecipients(t *testing.T) {
	s := newStage(t)
	near, edge, upstairs, pawnless := s.join(perfect), s.join(perfect), s.join(perfect), s.join(perfect)
	for i, l := range []*listener{near, edge, upstairs} {
		pawn := s.spawn(10+i, float64(i%2*5))
		s.SetPawn(l.ID, pawn)
		sightline.Set(s, pawn, sightline.Layer{ID: spatial.Layer(i / 2)})
	}
	s.SetTeam(edge.ID, 1)
	s.SetTeam(pawnless.ID, 1)
	shooter, victim := s.spawn(1, 0), s.spawn(2, 0)
	s.HideFrom(edge.ID, shooter)
	s.HideFrom(upstairs.ID, victim)
	for n, to := range []sightline.Recipients{
		sightline.Near(0, spatial.Point{}, 5),
		sightline.Near(0, spatial.Point{}, 4.99),
		sightline.Involving(shooter, victim),
		sightline.ToPlayers(upstairs.ID),
		sightline.ToTeam(1),
		sightline.ToEveryone(),
		sightline.ToTeam(0),
		sightline.ToPlayers(99),
		sightline.Involving(shooter, s.World.NewEntity()),
		sightline.ToPlayers(pawnless.ID, near.ID, 99, pawnless.ID),
		sightline.ToPlayers(),
	} {
		require.NoError(t, sightline.Emit(s, Note{N: n, Target: shooter}, to))
	}
	s.Step(1)
	require.Equal(t, []int{0, 1, 2, 5, 9}, numbers(near.heard))
	require.Equal(t, []int{0, 4, 5}, numbers(edge.heard))
	require.Equal(t, []int{3, 5}, numbers(upstairs.heard))
	require.Equal(t, []int{2, 4, 5, 9}, numbers(pawnless.heard))
	require.Equal(t, near.find(1), near.heard[0].Target)
	require.NotZero(t, near.heard[0].Target)
	require.Zero(t, edge.heard[0].Target, "the shot came from the fog")
}

func TestAnEventFiresAfterSpawnsAndBeforeRemovals(t *testing.T) {
	s := newStage(t)
	l, victim := s.join(perfect), s.spawn(1, 0)
	s.Step(1)
	var order []string
	l.OnSpawned(func(sightline.Entity) { order = append(order, "spawned") })
	l.OnRemoved(func(_ sightline.Entity, why sightline.Reason) { order = append(order, why.String()) })
	sightline.OnEvent(l.Client.Client, func(note Note) {
		require.Equal(t, &Name{1}, sightline.Get[Name](l, note.Target))
		order = append(order, "hit")
	})
	require.NoError(t, sightline.Emit(s, Note{Target: victim}, sightline.Involving(s.spawn(2, 0), victim)))
	s.Despawn(victim)
	s.Step(1)
	require.Equal(t, []string{"spawned", "hit", "destroyed"}, order)
}

func TestReliableEventsArriveInOrderAndUnreliableOnesAtMostOnce(t *testing.T) {
	s := newStage(t)
	l := s.join(awful)
	const count = 600
	for n := range count {
		require.NoError(t, sightline.Emit(s, Note{N: n, Text: strings.Repeat("x", n%100/99*4000)}, sightline.ToEveryone()))
		require.NoError(t, sightline.Emit(s, Spark{N: n, Speed: 1}, sightline.ToEveryone()))
		s.Step(n % 3 / 2)
	}
	s.Step(300)
	sparks := numbers(slices.DeleteFunc(slices.Clone(l.heard), func(note Note) bool { return note.Speed == 0 }))
	require.Equal(t, upTo(count), numbers(slices.DeleteFunc(l.heard, func(note Note) bool { return note.Speed == 1 })))
	require.IsIncreasing(t, sparks)
	require.NotEmpty(t, sparks)
	require.Less(t, len(sparks), count)
}

func TestAnEventWaitsForASpawnThatWasPutOff(t *testing.T) {
	s := newStage(t)
	l := s.join(transport.Faults{Loss: 0.1, Delay: 1})
	var last sightline.Entity
	for n := range 5000 {
		last = s.spawn(n, float64(n))
	}
	require.NoError(t, sightline.Emit(s, Note{Target: last}, sightline.Involving(last)))
	require.NoError(t, sightline.Emit(s, Note{N: 1}, sightline.ToEveryone()))
	s.Step(3)
	require.Empty(t, l.heard)
	s.Step(100)
	require.Equal(t, []Note{{Target: l.find(4999)}, {N: 1}}, l.heard)
}

func TestAnEventIsNotResentOnceItsEntityIsHidden(t *testing.T) {
	s := newStage(t)
	l, spy := s.join(perfect), s.spawn(1, 0)
	s.Step(2)
	l.Link.SetFaults(dead, perfect)
	require.NoError(t, sightline.Emit(s, Note{N: 1}, sightline.Involving(spy)))
	require.NoError(t, sightline.Emit(s, Note{N: 2, Target: spy}, sightline.ToEveryone()))
	s.Step(1)
	s.HideFrom(l.ID, spy)
	l.Link.SetFaults(perfect, perfect)
	s.Step(3)
	require.Equal(t, []Note{{N: 2}}, l.heard)
}

func TestABadEventIsAnErrorAndReachesNobody(t *testing.T) {
	s := newStage(t)
	l, all := s.join(perfect), sightline.ToEveryone()
	for want, err := range map[string]error{
		"larger than the limit of 4096 bytes": sightline.Emit(s, Note{Text: strings.Repeat("x", 4096)}, all),
		"Note.Pitch is 2":                     sightline.Emit(s, Note{Pitch: 2}, all),
		"no recipients":                       sightline.Emit(s, Note{}, sightline.Recipients{}),
		"involves 0 entities":                 sightline.Emit(s, Note{}, sightline.Involving()),
		"involves 65 entities":                sightline.Emit(s, Note{}, sightline.Involving(make([]sightline.Entity, 65)...)),
		"must be finite":                      sightline.Emit(s, Note{}, sightline.Near(0, spatial.Point{X: math.NaN()}, 1)),
		"register it with RegisterEvent":      sightline.Emit(s, Name{}, all),
	} {
		require.ErrorContains(t, err, want)
	}
	s.Step(1)
	require.Empty(t, l.heard)
}

func TestAClientPastTheLimitOfQueuedEventsIsDisconnected(t *testing.T) {
	for _, c := range []struct {
		fit  int
		text string
	}{{32_768, ""}, {1044, strings.Repeat("x", 4000)}} {
		s := newStage(t)
		deaf, other := s.join(perfect), s.join(perfect)
		deaf.Link.SetFaults(dead, perfect)
		for range c.fit {
			require.NoError(t, sightline.Emit(s, Note{Text: c.text}, sightline.ToPlayers(deaf.ID)))
		}
		s.Step(2)
		require.NoError(t, sightline.Emit(s, Note{Text: c.text}, sightline.ToEveryone()))
		require.NoError(t, errors.Join(s.Tick(), other.Update()))
		requireOverLimit(t, deaf.Update(), "past the limit of 32768 events or 4194304 bytes")
		requireOverLimit(t, errors.Join(s.TakeFaults()...), "events")
		require.Len(t, other.heard, 1)
	}
}

func requireOverLimit(t *testing.T, err error, reason string) {
	t.Helper()
	var why *transport.Closed
	require.ErrorAs(t, err, &why)
	require.Equal(t, transport.OverLimit, why.Code)
	require.Contains(t, why.Reason, reason)
}

func TestEventsOutlastTheWrapOfTheirSequence(t *testing.T) {
	s := newStage(t)
	l, heard := s.join(transport.Faults{Delay: 1}), 0
	const count = 140_000
	for n := range count {
		if err := sightline.Emit(s, Note{N: n}, sightline.ToEveryone()); err != nil {
			require.NoError(t, err)
		}
		s.Step(n % 400 / 399)
	}
	s.Step(50)
	for heard < len(l.heard) && l.heard[heard].N == heard {
		heard++
	}
	require.Equal(t, []int{count, count}, []int{heard, len(l.heard)})
}

func TestAnEventOutlastsAnEntityThatDiesBeforeItsSpawnArrivesButNotAHide(t *testing.T) {
	type struck struct{ Who sightline.Entity }
	for name, c := range map[string]struct {
		end  func(g *sightlinetest.Game, e sightline.Entity)
		want int
	}{
		"in the tick of the event": {func(g *sightlinetest.Game, e sightline.Entity) { g.Despawn(e) }, 1},
		"later":                    {func(g *sightlinetest.Game, e sightline.Entity) { g.Step(1); g.Despawn(e) }, 1},
		"once it is hidden":        {func(g *sightlinetest.Game, e sightline.Entity) { g.Step(1); g.HideFrom(1, e); g.Step(1); g.Despawn(e) }, 0},
	} {
		// After a long silence frames are seldom, so that none may even have carried the spawn.
		for _, silence := range []int{1, 100, 101, 102} {
			schema := sightline.NewSchema()
			sightline.RegisterEvent[struck](schema)
			g, heard := sightlinetest.New(t, schema), 0
			client := g.Join(transport.Faults{})
			sightline.OnEvent(client.Client, func(struck) { heard++ })
			g.Step(3)
			client.Link.SetFaults(transport.Faults{Loss: 1}, transport.Faults{Loss: 1})
			g.Step(silence)
			e := g.Spawn(nil)
			g.Step(1)
			require.NoError(t, sightline.Emit(g, struck{e}, sightline.Involving(e)))
			c.end(g, e)
			g.Step(2)
			client.Link.SetFaults(transport.Faults{}, transport.Faults{})
			g.Step(10)
			require.Equal(t, c.want, heard, "%s, after %d ticks of silence", name, silence)
		}
	}
}

func TestEventsAreKeptFromTheCallOfConnect(t *testing.T) {
	schema := sightline.NewSchema()
	sightline.RegisterEvent[Note](schema)
	game := sightlinetest.New(t, schema, sightline.Grace(0))
	ada := game.Join(transport.Faults{Delay: 3})
	var heard []int
	sightline.OnEvent(ada.Client, func(note Note) { heard = append(heard, note.N) })
	for n := range 6 {
		require.NoError(t, sightline.Emit(game, Note{N: n}, sightline.ToPlayers(ada.ID)))
		game.Step(1)
	}
	game.Step(20)
	require.Equal(t, []int{0, 1, 2, 3, 4, 5}, heard)
}
