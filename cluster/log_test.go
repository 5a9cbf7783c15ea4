package cluster

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/cluster/internal/journal"
	"github.com/sightline/sightline/cluster/internal/node"
	"github.com/sightline/sightline/cluster/internal/store"
	"github.com/sightline/sightline/sightlinetest"
	"github.com/sightline/sightline/transport"
)

// Each crash comes in the middle of a tick that will never be stored.
func TestTheBankBalancesThroughCrashesAndLostMessages(t *testing.T) {
	forSeeds(t, 1, func(t *testing.T, seed uint64) { playBank(t, seed) })
}

func TestASeedFixesARunOfTheBank(t *testing.T) {
	forSeeds(t, 1, func(t *testing.T, seed uint64) { assert.Equal(t, playBank(t, seed), playBank(t, seed)) })
}

// playBank returns what the client counted after each tick.
func playBank(t *testing.T, seed uint64) (counted []books) {
	open, random := false, rand.New(rand.NewPCG(seed, 1))
	config := bankConfig(func() bool { return open })
	config.Options = append(config.Options, sightline.TickRate(12))
	rig := newRig(t, config, 3, 1)
	defer rig.Close()
	c := rig.join(0)
	heard := newTally(t, c.Client)
	rig.step(5)
	open = true
	rig.game.TickAll = func() error { return rig.lossyTick(func() bool { return random.IntN(20) == 0 }) }
	const commands = 80
	for number := range commands {
		transfer := Transfer{Number: number}
		if number%4 == 0 {
			transfer = transferBetweenAny(c, number, random)
		}
		require.NoError(t, sightline.Send(c.Client, transfer))
		rig.step(1)
		counted = append(counted, audit(c))
		if w := rig.Workers[random.IntN(3)].w; number%8 == 7 && len(w.Regions.Held) > 0 {
			require.NoError(t, rig.deliver())
			rig.seal(w.Regions.Held[0].Number)
			require.NoError(t, errors.Join(w.Advance(), rig.deliver()))
			require.Empty(t, w.Regions.Held)
			w.Clock.Tick--
			rig.faults = nil
		}
	}
	// The books are counted once nothing is on its way. Any sooner, two errors could cancel out.
	open, rig.game.TickAll = false, rig.Tick
	for ticks := 0; heard.receipts < commands || rig.unsettled(); ticks++ {
		require.Less(t, ticks, 600, "the bank never came to rest")
		rig.step(1)
	}
	rig.step(2)
	assert.Empty(t, heard.check(c.Client, commands, 1))
	return counted
}

// seal ends the log of a region's worker, as the next would.
func (r *rig) seal(region uint16) {
	_, err := journal.Load(r.t.Context(), r.nodes[0].Store.Journals, r.nodes[0].World.Format, region, "")
	require.NoError(r.t, err)
}

func TestNoClientFeelsATickThatIsNotStored(t *testing.T) {
	rig := newRig(t, gameConfig(1), 1, 1)
	c, w := rig.join(0), rig.Workers[0].Server
	spawnAt(w.Sim, 1, 5)
	rig.step(3)
	c.OnSpawned(func(e sightline.Entity) { assert.Equal(t, &Tag{1}, sightline.Get[Tag](c, e)) })
	sightline.OnEvent(c.Client, func(Notice) { t.Error("an event came") })
	rig.seal(0)
	w.Do(func() {
		spawnAt(w.Sim, 2, 5)
		require.NoError(t, sightline.Emit(w, Notice{}, sightline.ToEveryone()))
	})
	rig.game.Step(1)
	require.ErrorContains(t, errors.Join(rig.faults...), "goes back to its last stored tick")
	rig.faults = nil
	rig.step(25)
	assert.Len(t, view(c), 1)
}

func TestOnlyVolatileStateGoesBackAndItCostsTheLogNothing(t *testing.T) {
	config := gameConfig(1)
	config.Checkpoint, config.Volatile = localLease, config.Carry[:1]
	rig := newRig(t, config, 1, 1)
	w := rig.Workers[0].Server
	walker := spawnWalker(w.Sim, 1, 1, 0.125)
	rig.step(2)
	require.NoError(t, sightline.StoreOf[Openers](w).Set(walker, Openers{7: true}))
	rig.step(1)
	stored := rig.nodes[0].Store.Journals.BytesWritten.Load()
	rig.step(10)
	assert.Equal(t, stored, rig.nodes[0].Store.Journals.BytesWritten.Load())

	w.AddSystem(func(sim *sightline.Sim) {
		if e := tagged(sim, 1); !e.IsZero() && e != walker {
			walker = e
			openers, _ := sightline.StoreOf[Openers](sim).Get(e)
			assert.Equal(t, []any{&Steps{3}, &sightline.Position{X: 1.375}, Openers{7: true}},
				[]any{sightline.Get[Steps](sim, e), sightline.Get[sightline.Position](sim, e), openers})
		}
	})
	before := walker
	rig.rollBack(rig.Workers[0])
	assert.NotEqual(t, before, walker)
}

func TestAHandlerThatPanicsEndsOnlyItsSendersSession(t *testing.T) {
	rig, clients := newMarket(t, 5, 6)
	rig.step(3)
	require.NoError(t, sightline.Send(clients[0].Client, Admire{}))
	var ended error
	for i := 0; i < 10 && ended == nil; i++ {
		require.NoError(t, rig.Tick())
		ended = clients[0].Update()
	}
	assert.Equal(t, transport.HandlerPanicked, transport.ReasonFor(ended).Code)
	require.Len(t, rig.faults, 1)
	assert.ErrorContains(t, rig.faults[0], "nil pointer")
	assert.NoError(t, clients[1].Update())
}

func TestATellFailsWhileTooManyWait(t *testing.T) {
	rig, _ := newMarket(t)
	rig.stall(1, 21, 0)
	rig.step(2)
	west, accepted := rig.Workers[0].Server, 0
	var err error
	for ghost := tagged(west, 1); err == nil; accepted++ {
		err = sightline.Tell(west, ghost, Damage{Points: -1})
	}
	require.ErrorIs(t, err, sightline.ErrBacklog)
	rig.step(2)
	assert.Equal(t, []int{accepted - 1}, rig.points(1))
	assert.NoError(t, sightline.Tell(west, tagged(west, 1), Damage{}))
}

func TestALogIsFreedOnlyOnceNoRegionNeedsIt(t *testing.T) {
	rig := newRig(t, gameConfig(2), 2, 1)
	spawnWalker(rig.Workers[1].Server.Sim, 1, 15, 0)
	rig.step(3)
	s, gone := rig.nodes[0].Store.Journals, rig.Workers[1].w.Members.Self
	collect := func() (kept bool) {
		require.NoError(t, journal.Collect(t.Context(), s, func(worker uint64) bool { return worker == gone }))
		logs, err := s.Logs(t.Context())
		require.NoError(t, err)
		return slices.Contains(logs, store.Log(gone, 0))
	}
	require.True(t, collect())
	rig.crash(rig.Workers[1])
	assert.False(t, collect())
}

// A save in OnLeave must come before the load in the next OnJoin, though they run on different workers.
func TestAJoinWaitsForTheLeaveOfItsIdentity(t *testing.T) {
	var log []string
	leaves := map[*sightline.Server]int{}
	config := also(gameConfig(2), func(server *sightline.Server) {
		server.OnJoin(func(player sightline.PlayerID, _ string) {
			log = append(log, "load")
			sightline.Set(server, spawnAt(server.Sim, 1, 15), sightline.Owner{Player: player})
		})
		server.OnLeave(func(sightline.PlayerID) {
			leaves[server]++
			for e := range sightline.Simulated[Tag](server) {
				log = append(log, "save")
				server.Despawn(e)
			}
		})
	})
	rig := newRig(t, config, 2, 1)
	first, _ := rig.accept(0, sightline.Credential([]byte("ann")))
	require.NoError(t, rig.until(first, first.Connected))

	// The worker of the hero is away when the player leaves, and so only learns of that from what was stored.
	rig.Workers[1].w.Claims.Lose(rig.Workers[1].w.Regions.Held[0])
	require.True(t, rig.Workers[0].Server.RemovePlayer(first.Player(), ""))
	second, _ := rig.accept(0, sightline.Credential([]byte("ann")))
	require.NoError(t, rig.until(second, second.Connected))
	assert.Equal(t, []string{"load", "save", "load"}, log)
	assert.Equal(t, 1, leaves[rig.Workers[1].Server])
}

func TestAMistakeOrAPanicEndsNoWorker(t *testing.T) {
	t.Parallel()
	server, err := Embed(0, "")
	require.NoError(t, err)
	defer server.Close()
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	type unlisted struct{}
	ticks := 0
	var faults []error
	config := also(gameConfig(1), func(server *sightline.Server) {
		server.AddSystem(func(sim *sightline.Sim) {
			ticks++
			switch ticks {
			case 1:
				sightline.Set(sim, tagged(sim, 1), unlisted{})
			case 2:
				panic("a system")
			case 5:
				stop()
			}
		})
	})
	config.URL = server.URL()
	config.Options = append(config.Options, sightline.OnFault(func(err error) { faults = append(faults, err) }))
	config.Populate = func(sim *sightline.Sim, _ Region) { spawnAt(sim, 1, 5) }
	w, err := NewWorker(ctx, config)
	require.NoError(t, err)
	require.NoError(t, w.Run(ctx))
	assert.GreaterOrEqual(t, ticks, 5)
	assert.ErrorContains(t, errors.Join(faults...), "unlisted would be lost")
}

func TestAPopulateThatOutlastsTheLeaseRunsOnce(t *testing.T) {
	needTime(t)
	t.Parallel()
	server, err := Embed(0, "")
	require.NoError(t, err)
	defer server.Close()
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	config, began := gameConfig(1), make(chan bool, 10)
	config.URL, config.Lease = server.URL(), 2*time.Second
	config.Options = append(config.Options, sightline.OnFault(func(error) {}))
	config.Populate = func(*sightline.Sim, Region) {
		began <- true
		time.Sleep(5 * config.Lease / 2)
		stop()
	}
	var running sync.WaitGroup
	for range 2 {
		w, err := NewWorker(ctx, config)
		require.NoError(t, err)
		running.Go(func() { _ = w.Run(ctx) }) // on a busy machine it may stop before its checkpoint
	}
	running.Wait()
	assert.Len(t, began, 1)
}

// The pawn is between two workers when its player leaves.
func TestOnLeaveRunsOnceOnEachWorker(t *testing.T) {
	leaves, saves := map[*sightline.Server]int{}, 0
	rig := newRig(t, also(gameConfig(2), func(server *sightline.Server) {
		server.OnLeave(func(player sightline.PlayerID) {
			leaves[server]++
			for _, owner := range sightline.Simulated[sightline.Owner](server) {
				if owner.Player == player {
					saves++
				}
			}
		})
	}), 2, 1)
	c, west, east := rig.join(0), rig.Workers[0].Server, rig.Workers[1].Server
	pawn := spawnScout(west.Sim, 1, 9, c.ID, 1)
	rig.step(2)
	sightline.Get[sightline.Position](west, pawn).X = 15
	rig.deaf = map[*node.Node]*node.Node{rig.nodes[1]: rig.nodes[0]}
	for tick := range 30 {
		require.NoError(t, rig.lossyTick(func() bool { return false }))
		switch tick {
		case 0:
			require.True(t, east.RemovePlayer(c.ID, ""))
		case 3:
			rig.deaf = nil
		}
	}
	assert.Equal(t, []int{1, 1, 1}, []int{leaves[west], leaves[east], saves})
}

// The worker dies after it has stored the tick, and before any other node has heard of it.
func TestACrashUndoesNoReleaseFromAfar(t *testing.T) {
	rig := newRig(t, gameConfig(2), 2, 1)
	c, west, east := rig.join(0), rig.Workers[0], rig.Workers[1].Server
	sightline.Set(east, spawnAt(east.Sim, 1, 11), sightline.ScopeListed)
	rig.step(2)
	reveal := west.Server.AcquireVisibility(c.ID, tagged(west.Server, 1))
	rig.step(3)
	require.Len(t, view(c), 1)

	west.Server.Release(reveal)
	require.NoError(t, errors.Join(west.w.Advance(), rig.deliver()))
	for range len(rig.nodes[1].Network.Inbox) {
		<-rig.nodes[1].Network.Inbox
	}
	_, err := rig.nodes[1].Store.Values.Edit(t.Context(), node.RegionKey(0), func([]byte) ([]byte, bool) {
		return fmt.Append(nil, rig.nodes[1].Members.Self), true
	})
	require.NoError(t, err)
	rig.Workers, rig.nodes, rig.flushed = rig.Workers[1:], rig.nodes[1:], rig.flushed[1:]
	defer west.w.Store.Close()
	rig.step(5)
	assert.Empty(t, view(c))
}

// A worker whose log is sealed in the middle of a tick has stored as much as one that died there.
func TestACommandThatEndsWorkersIsFoundAmongOthers(t *testing.T) {
	var rig *rig
	deadly := 0
	config := also(gameConfig(6), func(server *sightline.Server) {
		sightline.OnCommand(server, func(_ sightline.PlayerID, take Take) {
			sightline.Get[Health](server, take.From[0]).Points++
			if take.Whole {
				deadly++
				rig.seal(2)
			}
		})
	})
	sightline.RegisterCommand[Take](config.Schema)
	config.Options = append(config.Options, sightline.TickRate(8))
	rig = newRig(t, config, 3, 2)
	var clients []*sightlinetest.Client
	for i, x := range []float64{5, 25, 55, 25} {
		c := rig.join(i % 2)
		server, pawn := rig.stall(100+i, x, 0)
		sightline.Set(server, pawn, sightline.Owner{Player: c.ID})
		server.SetPawn(c.ID, pawn)
		clients = append(clients, c)
	}
	rig.stall(1, 25, 0)
	rig.step(5)
	ended := map[int]transport.Code{}
	tick := func(step func() error) {
		require.NoError(t, step())
		for i, c := range clients {
			if err := c.Update(); err != nil {
				ended[i] = transport.ReasonFor(err).Code
			}
		}
	}
	for i, c := range clients {
		require.NoError(t, sightline.Send(c.Client, Take{[]sightline.Entity{tagged(c, 1)}, i == 2}))
	}
	// The gateways miss the workers twice while the commands get nowhere.
	for range 2 {
		for range 20 {
			tick(func() error { return rig.lossyTick(func() bool { return true }) })
		}
		for _, g := range rig.Gateways {
			for _, p := range slices.Clone(g.g.Network.Peers) {
				g.g.Unlink(p)
			}
			g.g.Members.Version++
		}
	}
	for range 80 {
		tick(rig.Tick)
	}
	assert.Equal(t, 1, deadly)
	assert.Equal(t, map[int]transport.Code{2: transport.HandlerPanicked}, ended)
	assert.Equal(t, []int{3}, rig.points(1))
}

func TestACrashUndoesNoScopeOwnerOrAudience(t *testing.T) {
	config := gameConfig(1)
	config.Checkpoint = localLease
	rig := newRig(t, config, 1, 1)
	c, w := rig.join(0), rig.Workers[0].Server
	w.SetPawn(c.ID, w.Spawn(nil))
	spy, sword, chest := spawnAt(w.Sim, 1, 5), spawnScout(w.Sim, 2, 5, c.ID, 1), spawnAt(w.Sim, 3, 5)
	sightline.Set(w, sword, Secret{1})
	require.NoError(t, sightline.StoreOf[Loot](w).Set(chest, Loot{}))
	require.NoError(t, sightline.StoreOf[Openers](w).Set(chest, Openers{c.ID: true}))
	rig.step(2)
	rig.Workers[0].w.Regions.Held[0].CheckpointAt = 0
	rig.step(2)
	receives := func() []bool {
		_, loot := sightline.StoreOf[Loot](c).Get(tagged(c, 3))
		return []bool{!tagged(c, 1).IsZero(), sightline.Get[Secret](c, tagged(c, 2)) != nil, loot}
	}
	require.NotContains(t, receives(), false)

	sightline.Set(w, spy, sightline.ScopeListed)
	sightline.Remove[sightline.Owner](w, sword)
	require.NoError(t, sightline.StoreOf[Openers](w).Set(chest, nil))
	w.MarkAudienceDirty(chest)
	rig.step(1)
	rig.Workers[0].w.Claims.Lose(rig.Workers[0].w.Regions.Held[0])
	rig.faults = nil
	for range 20 {
		require.NotContains(t, receives(), true)
		rig.step(1)
	}
	assert.Len(t, view(c), 2)
}

func TestAnEmitFailsWhileTooManyEventsWait(t *testing.T) {
	needTime(t)
	rig := newRig(t, gameConfig(1), 1, 1)
	c, w := rig.join(0), rig.Workers[0]
	rig.step(2)
	var err error
	for err == nil {
		for i := 0; i < 1<<16 && err == nil; i++ {
			err = sightline.Emit(w.Server, Notice{}, sightline.ToPlayers(c.ID))
		}
		require.NoError(t, w.w.Advance())
	}
	assert.ErrorIs(t, err, sightline.ErrBacklog)
}
