package cluster

import (
	"errors"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/cluster/internal/journal"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/sightlinetest"
)

// A runner is a predicting client whose hero runs to and fro over every border, and who gives an order each tick.
type runner struct {
	*sightlinetest.Client
	heard       []string
	moved, pace float64
	sent, done  []int
	notices     []int
	stopped     bool
}

func runnerConfig(r *runner) Config {
	return also(gameConfig(4), func(server *sightline.Server) {
		server.OnJoin(func(player sightline.PlayerID, _ string) {
			hero := spawnAt(server.Sim, 1, 1)
			sightline.Set(server, hero, sightline.Owner{Player: player})
			sightline.Set(server, hero, Secret{7})
			sightline.Set(server, hero, sightline.ScopeListed)
			server.SetPawn(player, hero)
			_, _ = server.SpawnPiece(hero, func(e sightline.Entity) { sightline.Set(server, e, Tag{2}) })
		})
		sightline.OnCommand(server, func(player sightline.PlayerID, order Order) {
			r.done = append(r.done, order.N)
			_ = sightline.Emit(server, Notice(order), sightline.ToPlayers(player))
		})
	})
}

func (r *runner) start(rig *rig) {
	r.Client, r.pace = rig.join(0), 0.5
	c := r.Client.Client
	c.AddSystem(walk)
	c.OnSpawned(func(sightline.Entity) { r.heard = append(r.heard, "spawned") })
	c.OnRemoved(func(sightline.Entity, sightline.Reason) { r.heard = append(r.heard, "removed") })
	sightline.OnCleared[Secret](c, func(sightline.Entity) { r.heard = append(r.heard, "cleared") })
	sightline.OnEvent(c, func(n Notice) { r.notices = append(r.notices, n.N) })
	rig.step(30)
	sightline.ProvideInput(c, func(e sightline.Entity) (Move, bool) {
		if r.stopped || e != c.Root(e) {
			return Move{}, false
		}
		if r.moved+r.pace > 38 || r.moved+r.pace < 0 {
			r.pace = -r.pace
		}
		r.moved, r.sent = r.moved+r.pace, append(r.sent, len(r.sent))
		require.NoError(rig.t, sightline.Send(c, Order{len(r.sent) - 1}))
		return Move{r.pace}, true
	})
}

func (r *runner) finish(rig *rig) {
	r.stopped = true
	rig.step(30)
	require.Equal(rig.t, []string{"spawned", "spawned"}, r.heard)
	server, hero := rig.authority(1)
	require.Equal(rig.t, 1+r.moved, sightline.Get[sightline.Position](server, hero).X, "an input was lost or doubled")
	require.Equal(rig.t, r.sent, r.done, "each command runs once, in order")
	require.ElementsMatch(rig.t, r.sent, r.notices)
	require.Equal(rig.t, &Secret{7}, sightline.Get[Secret](r, tagged(r, 1)))
}

func TestAClientNoticesNothingAtAHandover(t *testing.T) {
	r := &runner{}
	rig := newRig(t, runnerConfig(r), 3, 1)
	r.start(rig)
	id, before := r.NetID(tagged(r, 1)), rig.handovers()
	rig.step(200)
	r.finish(rig)
	assert.GreaterOrEqual(t, rig.handovers()-before, uint64(2*7))
	assert.Equal(t, id, r.NetID(tagged(r, 1)))
	assert.Zero(t, r.Stats().Rollbacks)
}

func TestLostMessagesCostNoInputCommandOrEvent(t *testing.T) {
	r := &runner{}
	rig := newRig(t, runnerConfig(r), 3, 1)
	r.start(rig)
	random := rand.New(rand.NewPCG(1, 0))
	rig.game.TickAll = func() error { return rig.lossyTick(func() bool { return random.IntN(16) == 0 }) }
	rig.step(200)
	rig.game.TickAll = rig.Tick
	r.finish(rig)
	assert.NotZero(t, rig.Gateways[0].Stats().Repairs)
}

func TestAWorkerThatStopsHandsEverythingOver(t *testing.T) {
	r := &runner{}
	rig := newRig(t, runnerConfig(r), 3, 1)
	r.start(rig)
	rig.step(10)
	for _, w := range rig.Workers[:2] {
		rig.retire(w)
	}
	r.finish(rig)
	assert.Equal(t, 4, rig.Workers[2].Stats().Regions)
}

func TestAHandoverTakesEverythingAlong(t *testing.T) {
	rig := newRig(t, gameConfig(3), 3, 2)
	opener, shutOut, shown := rig.join(0), rig.join(1), rig.join(1)
	w := rig.Workers[0].Server
	w.SetPawn(opener.ID, w.Spawn(nil))
	crate, rider, far := spawnWalker(w.Sim, 1, 5, 1), spawnAt(w.Sim, 2, 0), spawnAt(w.Sim, 3, -50)
	require.NoError(t, w.Attach(rider, crate))
	sightline.Set(w, crate, Health{Points: 5, Cause: 9})
	sightline.Set(w, crate, Target{far})
	require.NoError(t, sightline.StoreOf[Loot](w).Set(crate, Loot{[]string{"gem"}}))
	require.NoError(t, sightline.StoreOf[Openers](w).Set(crate, Openers{opener.ID: true}))
	w.HideFrom(shutOut.ID, crate)
	w.HideFrom(shown.ID, crate)
	reveal := w.AcquireVisibility(shown.ID, crate)

	for range 20 {
		rig.step(1)
		loot, _ := sightline.StoreOf[Loot](opener).Get(tagged(opener, 1))
		require.Equal(t, []string{"gem"}, loot.Items)
		require.Equal(t, tagged(opener, 1), opener.Parent(tagged(opener, 2)))
		require.Equal(t, tagged(opener, 3), sightline.Get[Target](opener, tagged(opener, 1)).Entity)
		require.Zero(t, tagged(shutOut, 1))
		require.NotZero(t, tagged(shown, 1))
	}
	last, crate := rig.authority(1)
	require.Same(t, rig.Workers[2].Server, last)
	assert.Equal(t, 20, sightline.Get[Steps](last, crate).count, "it was simulated once in each tick")
	assert.Equal(t, Health{5, 9}, *sightline.Get[Health](last, crate))
	assert.False(t, last.Alive(sightline.Get[Target](last, crate).Entity), "the target is too far away")
	carrier, _ := rig.authority(2)
	assert.Same(t, last, carrier)

	require.Zero(t, tagged(w, 1), "the first worker has no ghost of it")
	w.Release(reveal)
	rig.step(1)
	assert.Zero(t, tagged(shown, 1))
}

func TestAnEntityOnABorderDoesNotFlap(t *testing.T) {
	rig := newRig(t, gameConfig(2), 2, 1)
	w := rig.Workers[0].Server
	e := spawnAt(w.Sim, 1, 9)
	for i := range 10 {
		sightline.Get[sightline.Position](w, e).X = 9.1 + 1.8*float64(i%2)
		rig.step(1)
	}
	assert.Zero(t, rig.handovers())
}

func TestGhosts(t *testing.T) {
	rig := newRig(t, gameConfig(2), 2, 1)
	home, next := rig.Workers[0].Server, rig.Workers[1].Server
	e := spawnWalker(home.Sim, 1, 8, 0)
	sightline.Set(home, e, Health{10, 3})
	sightline.Set(home, e, Secret{4})
	spawnAt(home.Sim, 2, 4)
	archer := spawnAt(next.Sim, 3, 12)
	rig.step(2)

	ghost := tagged(next, 1)
	require.True(t, next.IsGhost(ghost))
	assert.Zero(t, tagged(next, 2), "it is outside the band")
	assert.Equal(t, []any{&Health{10, 3}, &Secret{4}, &Pace{}}, []any{
		sightline.Get[Health](next, ghost), sightline.Get[Secret](next, ghost), sightline.Get[Pace](next, ghost),
	})
	assert.Nil(t, sightline.Get[Steps](next, ghost), "what is only carried stays with the authority")
	for e := range sightline.Simulated[Tag](next) {
		assert.Equal(t, archer, e)
	}
	assert.ErrorContains(t, sightline.StoreOf[Loot](next).Edit(ghost, func(*Loot) { t.Error("it was edited") }), "another worker simulates it")
	assert.ErrorContains(t, sightline.StoreOf[Openers](next).Set(ghost, nil), "another worker simulates it")

	require.NoError(t, sightline.Tell(next, ghost, Damage{3, archer}))
	rig.step(3)
	assert.Equal(t, 7, sightline.Get[Health](next, ghost).Points)
	assert.Equal(t, tagged(home, 3), sightline.Get[Target](home, e).Entity)

	sightline.Get[Health](next, ghost).Points = 0
	require.NoError(t, rig.Tick())
	assert.Equal(t, 7, sightline.Get[Health](next, ghost).Points)
	require.Len(t, rig.faults, 1)
	assert.ErrorContains(t, rig.faults[0], "its Health was changed, but it is a ghost")
}

func TestWhatWouldBeLostIsAnErrorThatNamesIt(t *testing.T) {
	type Mood struct{ N int }
	type Diary []string
	for want, spoil := range map[string]func(*sightline.Server, sightline.Entity){
		"cluster.Mood would be lost":  func(s *sightline.Server, e sightline.Entity) { sightline.Set(s, e, Mood{}) },
		"cluster.Diary would be lost": func(s *sightline.Server, e sightline.Entity) { _ = sightline.StoreOf[Diary](s).Set(e, nil) },
		"Acquisition would be lost": func(s *sightline.Server, _ sightline.Entity) {
			sightline.Set(s, s.World.NewEntity(), ecs.Acquisition{})
		},
	} {
		rig := newRig(t, gameConfig(2), 2, 1)
		w := rig.Workers[0].Server
		spoil(w, spawnAt(w.Sim, 1, 15))
		spawnAt(w.Sim, 2, 15)
		assert.ErrorContains(t, rig.Tick(), want)
		assert.Equal(t, strings.HasPrefix(want, "cluster."), rig.Workers[0].Stats().Simulated == 1, "the entity stays where it is whole")
		assert.Positive(t, rig.handovers(), "it holds up no other")
	}
}

func TestARegionLargerThanOneMessage(t *testing.T) {
	rig := newRig(t, gameConfig(2), 2, 1)
	c, w := rig.join(0), rig.Workers[0].Server
	w.SetPawn(c.ID, w.Spawn(nil))
	for tag := range 3 {
		require.NoError(t, sightline.StoreOf[Loot](w).Set(spawnAt(w.Sim, tag, 15), Loot{[]string{strings.Repeat("x", 600<<10)}}))
	}
	rig.step(3)
	for tag := range 3 {
		server, e := rig.authority(tag)
		require.Same(t, rig.Workers[1].Server, server)
		loot, _ := sightline.StoreOf[Loot](server).Get(e)
		require.Len(t, loot.Items[0], 600<<10)
	}
	found, err := journal.Load(t.Context(), rig.nodes[0].Store.Journals, rig.nodes[0].World.Format, 1, "")
	require.NoError(t, err)
	assert.Len(t, found.Entities, 3)
}

func TestAHideBeforeTheAdoptionHolds(t *testing.T) {
	rig := newRig(t, gameConfig(2), 2, 1)
	kept, other := rig.join(0), rig.join(0)
	rig.step(3)
	worker := rig.Workers[0].Server
	e := worker.World.NewEntity()
	sightline.Set(worker, e, Tag{1})
	worker.HideFrom(kept.ID, e)
	worker.Adopt(e)
	rig.step(10)
	require.Zero(t, tagged(kept, 1))
	require.NotZero(t, tagged(other, 1))
}

func TestAGhostIsRestoredHoweverOftenTheSameIsWritten(t *testing.T) {
	rig := newRig(t, gameConfig(2), 2, 1)
	home, next := rig.Workers[0].Server, rig.Workers[1].Server
	spawnAt(home.Sim, 1, 8)
	rig.step(2)
	for writes := range 3 {
		sightline.Get[sightline.Position](next, tagged(next, 1)).X = 15
		require.NoError(t, rig.Tick())
		require.Equal(t, 8.0, sightline.Get[sightline.Position](next, tagged(next, 1)).X)
		require.Len(t, rig.faults, writes+1)
		snap := rig.Workers[1].w.Engine.Snap
		require.Equal(t, 8.0, snap.Places[snap.SlotOf(tagged(next, 1))].X, "the commit sees what was restored")
	}
}

func TestAChangeThatWasSettledAndThenUndoneReachesTheGhost(t *testing.T) {
	rig := newRig(t, gameConfig(2), 2, 1)
	home, next := rig.Workers[0].Server, rig.Workers[1].Server
	e := spawnAt(home.Sim, 1, 8)
	rig.step(2)
	sightline.Get[sightline.Position](home, e).X = 9
	require.NoError(t, errors.Join(rig.Settle(), rig.Settle()))
	require.Equal(t, 9.0, sightline.Get[sightline.Position](next, tagged(next, 1)).X)
	sightline.Get[sightline.Position](home, e).X = 8
	rig.step(1)
	assert.Equal(t, 8.0, sightline.Get[sightline.Position](next, tagged(next, 1)).X)
}
