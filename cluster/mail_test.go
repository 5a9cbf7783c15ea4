package cluster

import (
	"errors"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/cluster/internal/node"
)

func TestCallsReachAnEntityThatIsTooFarToBeAGhost(t *testing.T) {
	rig := newRig(t, gameConfig(6), 3, 1)
	c, near, far := rig.join(0), rig.Workers[0], rig.Workers[2]
	runner := spawnWalker(far.Server.Sim, 1, 45, -1)
	sightline.Set(far.Server, runner, Health{Points: 100})
	piece, err := far.Server.SpawnPiece(runner, nil)
	require.NoError(t, err)
	rig.step(1)
	target, part := near.Entity(far.ID(runner)), near.Entity(far.ID(piece))
	archer := spawnAt(near.Server.Sim, 2, 1)
	sightline.Set(near.Server, archer, Target{target})

	for range 10 { // it is handed over meanwhile
		require.False(t, near.Server.Alive(target))
		require.NoError(t, sightline.Tell(near.Server, target, Damage{Points: 1}))
		rig.step(1)
	}
	near.Server.HideFrom(c.ID, part)
	rig.step(3)
	server, runner := rig.authority(1)
	require.Same(t, rig.Workers[1].Server, server)
	assert.Equal(t, 90, sightline.Get[Health](server, runner).Points)
	require.Zero(t, tagged(c, 1))

	near.Server.AcquireVisibility(c.ID, part)
	rig.step(2)
	require.NotZero(t, tagged(c, 1))

	sightline.Set(near.Server, target, Health{})
	require.ErrorContains(t, errors.Join(rig.faults...), "too far away")
	rig.faults = nil
	near.Server.Despawn(target)
	rig.step(2)
	server, _ = rig.authority(1)
	assert.Nil(t, server)
}

// cutOff loses every message for some ticks, and has the workers act as if their leases had run out.
func (r *rig) cutOff(ticks uint64) {
	for _, w := range r.Workers {
		w.w.Flush()
	}
	require.NoError(r.t, r.deliver())
	for _, n := range r.nodes {
		for range len(n.Network.Inbox) {
			<-n.Network.Inbox
		}
		for _, p := range slices.Clone(n.Network.Peers) {
			n.Unlink(p)
		}
		n.Clock.Tick += ticks
		n.Members.Version++
	}
	for _, w := range r.Workers {
		w.w.Mailer.Stall()
	}
}

func TestHidesAndReleasesOutlastALongOutage(t *testing.T) {
	rig := newRig(t, gameConfig(2), 2, 1)
	c, west, east := rig.join(0), rig.Workers[0].Server, rig.Workers[1].Server
	spawnAt(east.Sim, 1, 11)
	vault := spawnAt(east.Sim, 2, 11)
	sightline.Set(east, vault, sightline.ScopeListed)
	reveal := east.AcquireVisibility(c.ID, vault)
	spawnAt(east.Sim, 3, 11)
	rig.step(2)
	require.Len(t, view(c), 3)

	west.HideFrom(c.ID, tagged(west, 1))
	west.Release(reveal)
	rig.cutOff(5 * rig.nodes[0].Clock.Timeout)
	rig.step(20)
	assert.Equal(t, []int{3}, slices.Collect(maps.Keys(view(c))))
}

func TestAClientHearsOfInputsThatWereLost(t *testing.T) {
	t.Parallel() // the gateway's shutdown waits for the client
	for name, lose := range map[string]func(*rig){
		"with a worker": func(rig *rig) { rig.cutOff(0) },
		"by coming late": func(rig *rig) {
			rig.game.TickAll = func() error { return rig.lossyTick(func() bool { return true }) }
			rig.step(sightline.DefaultTickRate + 10)
			rig.game.TickAll = rig.Tick
		},
	} {
		r := &runner{}
		rig := newRig(t, runnerConfig(r), 1, 1)
		r.start(rig)
		lost := func() uint64 { return rig.Gateways[0].Server.Stats().Players[0].InputsLost }
		rig.step(10)
		require.Zero(t, lost())
		lose(rig)
		rig.step(20)
		assert.NotZero(t, lost(), name)
	}
}

func TestAHideThroughAPlaceholderHoldsOnAWorker(t *testing.T) {
	rig := newRig(t, gameConfig(2), 2, 1)
	c, w := rig.join(0), rig.Workers[0].Server
	spawnAt(w.Sim, 1, 5)
	rig.step(2)
	c.OnSpawned(func(e sightline.Entity) { assert.Equal(t, &Tag{5}, sightline.Get[Tag](c, e)) })
	for range sightline.All[Tag](w) {
		w.HideFrom(c.ID, spawnAt(w.Sim, 2, 5))
		w.HideFrom(c.ID, spawnAt(w.Sim, 3, 15)) // in the other worker's region
		sightline.Set(w, spawnAt(w.Sim, 4, 5), sightline.ScopeListed)
		spawnAt(w.Sim, 5, 5)
	}
	rig.step(5)
	assert.Len(t, view(c), 2)
	server, _ := rig.authority(3)
	assert.Same(t, rig.Workers[1].Server, server)
}

// The middle worker takes the entity in, passes it on, and crashes before the first has heard of either.
func TestMailFindsAnEntityWhoseGhostWasLeftBehindInACrash(t *testing.T) {
	rig, _ := newMarket(t)
	west, e := rig.stall(1, 19, 0)
	rig.step(2)
	sightline.Get[sightline.Position](west, e).X = 30
	require.NoError(t, rig.lossyTick(func() bool { return false }))
	middle := rig.Workers[1]
	middle.w.Listen()
	middle.w.Claims.Update()
	sightline.Get[sightline.Position](middle.Server, tagged(middle.Server, 1)).X = 55
	require.NoError(t, errors.Join(middle.w.Advance(), rig.deliver()))
	middle.w.Clock.Tick--
	for range len(rig.nodes[0].Network.Inbox) {
		<-rig.nodes[0].Network.Inbox
	}
	rig.crash(middle)
	require.True(t, west.IsGhost(e))

	require.NoError(t, sightline.Tell(west, e, Damage{Points: -1}))
	rig.step(2 * sightline.DefaultTickRate)
	assert.Equal(t, []int{1}, rig.points(1))
	assert.False(t, west.Alive(e), "the ghost has lapsed")
}

// A runner crosses two borders, and in each tick tells a distant entity and the client the next number. Neither hears from its first worker.
func TestWhatAnEntitySendsStaysInOrderAcrossHandovers(t *testing.T) {
	type Count struct{ N int }
	var told, heard []int
	rig := newRig(t, also(gameConfig(4), func(server *sightline.Server) {
		sightline.OnTell(server, func(_ sightline.Entity, count Count) { told = append(told, count.N) })
		server.AddSystem(func(sim *sightline.Sim) {
			for e, target := range sightline.Simulated[Target](sim) {
				if health := sightline.Get[Health](sim, e); health.Points < 6 {
					require.NoError(t, sightline.Tell(sim, target.Entity, Count{health.Points}))
					require.NoError(t, sightline.Emit(sim, Notice{health.Points}, sightline.ToEveryone()))
					health.Points++
					sightline.Get[sightline.Position](sim, e).X += 4
				}
			}
		})
	}), 4, 1)
	c, first, last := rig.join(0), rig.Workers[0], rig.Workers[3]
	sightline.OnEvent(c.Client, func(notice Notice) { heard = append(heard, notice.N) })
	listener := spawnAt(last.Server.Sim, 1, 39)
	rig.step(3)
	runner := spawnAt(first.Server.Sim, 2, 4)
	sightline.Set(first.Server, runner, Health{})
	sightline.Set(first.Server, runner, Target{first.Entity(last.ID(listener))})

	rig.deaf = map[*node.Node]*node.Node{last.w.Node: first.w.Node, rig.Gateways[0].g.Node: first.w.Node}
	rig.game.TickAll = func() error { return rig.lossyTick(func() bool { return false }) }
	rig.step(10)
	rig.deaf = nil
	rig.step(sightline.DefaultTickRate)
	require.EqualValues(t, 2, rig.handovers())
	assert.Equal(t, []int{0, 1, 2, 3, 4, 5}, told)
	assert.Equal(t, []int{0, 1, 2, 3, 4, 5}, heard)
	assert.False(t, rig.unsettled())
}

// Only one end takes the other for dead, as when NATS is away for about a lease.
func TestALinkThatOnlyOneEndBeginsAgainIsRepaired(t *testing.T) {
	for end := range 2 {
		rig := newRig(t, gameConfig(1), 1, 1)
		c, n := rig.join(0), rig.nodes[end]
		rig.step(2)
		n.Unlink(n.Network.Peers[0])
		n.Members.Version++
		spawnAt(rig.Workers[0].Server.Sim, 1, 5)
		rig.step(sightline.DefaultTickRate)
		assert.Len(t, view(c), 1, "node %d", end)
	}
}

// The first worker emits an event and tells the second, which emits another. The gateway takes both in one tick.
func TestEventsThatAMessageLinksStayInOrderAtALateGateway(t *testing.T) {
	type Pass struct{}
	rig := newRig(t, also(gameConfig(2), func(server *sightline.Server) {
		sightline.OnTell(server, func(sightline.Entity, Pass) {
			require.NoError(t, sightline.Emit(server, Notice{2}, sightline.ToEveryone()))
		})
	}), 2, 1)
	c, first, second := rig.join(0), rig.Workers[1].Server, rig.Workers[0].Server
	var heard []int
	sightline.OnEvent(c.Client, func(notice Notice) { heard = append(heard, notice.N) })
	spawnAt(second.Sim, 1, 9)
	rig.step(3)
	first.Do(func() {
		require.NoError(t, sightline.Emit(first, Notice{1}, sightline.ToEveryone()))
		require.NoError(t, sightline.Tell(first, tagged(first, 1), Pass{}))
	})
	late := rig.Gateways
	rig.Gateways = nil
	rig.step(3)
	rig.Gateways, late[0].g.Clock.Tick = late, first.Now()
	rig.step(3)
	assert.Equal(t, []int{1, 2}, heard)
}
