package cluster

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/sightlinetest"
)

type (
	// Take moves the points of some entities to the sender's pawn, and with Whole, despawns them.
	Take struct {
		From  []sightline.Entity
		Whole bool
	}
	// Admire changes only what no client is sent.
	Admire    struct{ What sightline.Entity }
	AdmireAll struct{ What []sightline.Entity }
	// Swap exchanges two entities' points.
	Swap struct{ With sightline.Entity }
)

// newMarket has a worker for each two regions, and a client with a pawn at each of some places.
func newMarket(t *testing.T, places ...float64) (*rig, []*sightlinetest.Client) {
	config := also(gameConfig(6), func(server *sightline.Server) {
		sightline.OnCommand(server, func(from sightline.PlayerID, take Take) {
			for _, e := range take.From {
				if health := sightline.Get[Health](server, e); health != nil {
					points := 1
					if take.Whole {
						points = health.Points
						defer server.Despawn(e)
					}
					health.Points -= points
					sightline.Get[Health](server, server.Pawn(from)).Points += points
				}
			}
		})
		sightline.OnCommand(server, func(_ sightline.PlayerID, admire Admire) { sightline.Get[Secret](server, admire.What).N++ })
		sightline.OnCommand(server, func(_ sightline.PlayerID, admire AdmireAll) {
			for _, e := range admire.What {
				sightline.Get[Secret](server, e).N++
			}
		})
		sightline.OnTellJointly(server, func(to sightline.Entity, swap Swap) {
			a, b := sightline.Get[Health](server, to), sightline.Get[Health](server, swap.With)
			*a, *b = *b, *a
		})
	})
	sightline.RegisterCommand[Take](config.Schema)
	sightline.RegisterCommand[Admire](config.Schema)
	sightline.RegisterCommand[AdmireAll](config.Schema)
	config.Options = append(config.Options, sightline.TokenSource(rand.NewChaCha8([32]byte{})))
	rig := newRig(t, config, 3, 1)
	var clients []*sightlinetest.Client
	for i, x := range places {
		c := rig.join(0)
		server, pawn := rig.stall(100+i, x, 0)
		sightline.Set(server, pawn, sightline.Owner{Player: c.ID})
		server.SetPawn(c.ID, pawn)
		clients = append(clients, c)
	}
	return rig, clients
}

// stall spawns an entity that stands still, and counts the ticks for which it is simulated.
func (r *rig) stall(tag int, x float64, points int) (*sightline.Server, sightline.Entity) {
	server := r.Workers[int(x)/(2*regionSize)].Server
	e := spawnWalker(server.Sim, tag, x, 0)
	sightline.Set(server, e, Health{Points: points})
	sightline.Set(server, e, Secret{})
	return server, e
}

func (r *rig) points(tags ...int) (points []int) {
	for _, tag := range tags {
		server, e := r.authority(tag)
		points = append(points, sightline.Get[Health](server, e).Points)
	}
	return points
}

func (r *rig) steps(tag int) int {
	server, e := r.authority(tag)
	return sightline.Get[Steps](server, e).count
}

func TestOneCoinIsTakenOnce(t *testing.T) {
	rig, clients := newMarket(t, 18, 22, 55)
	rig.stall(1, 19, 100)
	rig.step(5)
	for _, c := range clients {
		require.NoError(t, sightline.Send(c.Client, Take{[]sightline.Entity{tagged(c, 1)}, true}))
	}
	rig.step(10)
	assert.ElementsMatch(t, []int{0, 0, 100}, rig.points(100, 101, 102))
}

func TestBeingNamedAtTheFullRateCostsAnEntityNothing(t *testing.T) {
	const ticks, perTick = 20, 32
	bystandersBytes := func(commands int) uint64 {
		rig, clients := newMarket(t, 16, 55, 30)
		home, e := rig.stall(1, 23, 0)
		rig.step(5)
		for range ticks {
			for i := range 2 * commands {
				c := clients[i%2]
				require.NoError(t, sightline.Send(c.Client, Admire{tagged(c, 1)}))
			}
			rig.step(1)
			require.False(t, home.IsGhost(e))
		}
		rig.step(15)
		assert.Equal(t, 2*commands*ticks, sightline.Get[Secret](home, e).N)
		assert.Equal(t, []int{ticks + 20, ticks + 20, ticks + 20}, []int{rig.steps(1), rig.steps(100), rig.steps(101)})
		assert.LessOrEqual(t, rig.handovers(), uint64(2*(ticks+15)), "each player moves one pawn a tick at most")
		return rig.Gateways[0].Server.Stats().Players[2].BytesSent
	}
	assert.Equal(t, bystandersBytes(0), bystandersBytes(perTick))
}

func TestACommandGathersEntitiesFromEveryWorker(t *testing.T) {
	rig, clients := newMarket(t, 5, 55)
	for tag, x := range []float64{6, 30, 50} {
		rig.stall(tag, x, 10)
	}
	rig.step(5)
	for range 3 {
		for i, c := range clients { // each also names the other's pawn
			require.NoError(t, sightline.Send(c.Client, Take{From: []sightline.Entity{tagged(c, 0), tagged(c, 1), tagged(c, 2)}}))
			require.NoError(t, sightline.Send(c.Client, Take{From: []sightline.Entity{tagged(c, 101-i)}}))
		}
	}
	rig.step(120)
	assert.Equal(t, []int{4, 4, 4, 9, 9}, rig.points(0, 1, 2, 100, 101))
	for tag, worker := range map[int]int{0: 0, 1: 1, 2: 2, 100: 0, 101: 2} {
		server, _ := rig.authority(tag)
		assert.Same(t, rig.Workers[worker].Server, server, "%d has gone home", tag)
		assert.Equal(t, 125, rig.steps(tag))
	}
}

func TestASystemChangesTwoEntitiesTogetherAndAttachesAtAnyDistance(t *testing.T) {
	rig, _ := newMarket(t)
	west, near := rig.stall(1, 5, 1)
	_, neighbour := rig.stall(2, 6, 2)
	_, far := rig.stall(3, 55, 3)
	rig.step(2)
	require.NoError(t, sightline.Tell(west, near, Swap{neighbour}))
	assert.Equal(t, 2, sightline.Get[Health](west, near).Points, "it runs at once where it can")

	distant := rig.Workers[0].Entity(rig.Workers[2].ID(far))
	require.NoError(t, sightline.Tell(west, near, Swap{distant}))
	require.NoError(t, sightline.Tell(west, near, Damage{Points: 10}))
	require.NoError(t, west.Attach(distant, neighbour))
	rig.step(25)
	assert.Equal(t, []int{-7, 1, 2}, rig.points(1, 2, 3), "the damage waited for the swap")
	server, far := rig.authority(3)
	require.Same(t, west, server)
	assert.Equal(t, tagged(west, 2), west.Parent(far))
}

// Only an entity that is handed over can miss a tick.
func TestNamedEntitiesOfOneWorkerStayWhereTheyAre(t *testing.T) {
	for name, prepare := range map[string]func(r *rig) (tags []int){
		"with something that the pawn carries": func(r *rig) []int {
			server, sword := r.stall(3, 0, 0)
			require.NoError(t, server.Attach(sword, tagged(server, 100)))
			return []int{3, 1, 2}
		},
		"by a player who has no entity": func(r *rig) []int {
			server, pawn := r.authority(100)
			server.Despawn(pawn)
			return []int{1, 2}
		},
	} {
		t.Run(name, func(t *testing.T) {
			rig, clients := newMarket(t, 5)
			c := clients[0]
			rig.step(1)
			tags := prepare(rig)
			home, first := rig.stall(1, 25, 0)
			_, second := rig.stall(2, 35, 0)
			far, third := rig.stall(4, 55, 0)
			rig.step(5)
			var named []sightline.Entity
			for _, tag := range tags {
				named = append(named, tagged(c, tag))
			}
			const rounds = 4
			for range rounds {
				require.NoError(t, sightline.Send(c.Client, AdmireAll{named}))
				require.NoError(t, sightline.Send(c.Client, Admire{tagged(c, 4)}))
			}
			for range 10 * rounds {
				rig.step(1)
				require.False(t, home.IsGhost(first) || home.IsGhost(second) || far.IsGhost(third))
			}
			assert.Equal(t, []*Secret{{rounds}, {rounds}, {rounds}},
				[]*Secret{sightline.Get[Secret](home, first), sightline.Get[Secret](home, second), sightline.Get[Secret](far, third)})
		})
	}
}

// Each write to a log takes three ticks here.
func TestANamedEntityMissesNoTickThoughTheLogIsSlow(t *testing.T) {
	rig, clients := newMarket(t, 16, 55)
	home, e := rig.stall(1, 23, 0)
	rig.step(5)
	const rounds, ticksPerWrite = 10, 3
	for range rounds {
		for _, c := range clients {
			require.NoError(t, sightline.Send(c.Client, Admire{tagged(c, 1)}))
		}
		for range ticksPerWrite - 1 {
			for _, w := range rig.Workers {
				require.NoError(t, w.w.Advance())
			}
			require.NoError(t, rig.Gateways[0].g.Step())
		}
		rig.step(1)
	}
	rig.step(10)
	assert.Equal(t, 2*rounds, sightline.Get[Secret](home, e).N)
	assert.Equal(t, 5+rounds*ticksPerWrite+10, rig.steps(1))
}

// The chest is summoned to a worker that has no ghost of its opener.
func TestBeingSummonedChangesNothingThatOthersAreSent(t *testing.T) {
	play := func(commands int) *sightlinetest.Client {
		rig, clients := newMarket(t, 5, 54)
		c, opener := clients[0], clients[1]
		west, rock := rig.stall(1, 6, 0)
		east, chest := rig.stall(2, 55, 0)
		require.NoError(t, sightline.StoreOf[Loot](east).Set(chest, Loot{[]string{"gem"}}))
		require.NoError(t, sightline.StoreOf[Openers](east).Set(chest, Openers{opener.ID: true}))
		rig.step(5)
		for range commands {
			require.NoError(t, sightline.Send(c.Client, AdmireAll{[]sightline.Entity{tagged(c, 1), tagged(c, 2)}}))
		}
		for range 40 {
			rig.step(1)
			_, has := sightline.StoreOf[Loot](opener).Get(tagged(opener, 2))
			require.True(t, has)
		}
		require.Equal(t, commands, sightline.Get[Secret](west, rock).N)
		return opener
	}
	sightlinetest.RequireSameBytes(t, play(0), play(3))
}

func TestAHandlerNarrowsTheAudienceOfASummonedEntityAtOnce(t *testing.T) {
	rig, clients := newMarket(t, 5, 54)
	c, opener := clients[0], clients[1]
	rig.stall(1, 6, 0)
	east, chest := rig.stall(2, 55, 0)
	require.NoError(t, sightline.StoreOf[Loot](east).Set(chest, Loot{}))
	require.NoError(t, sightline.StoreOf[Openers](east).Set(chest, Openers{opener.ID: true}))
	west := rig.Workers[0].Server
	sightline.OnCommand(west, func(_ sightline.PlayerID, admire AdmireAll) {
		chest := admire.What[1]
		require.NoError(t, sightline.StoreOf[Openers](west).Set(chest, nil))
		require.NoError(t, sightline.StoreOf[Loot](west).Set(chest, Loot{[]string{"gem"}}))
		west.MarkAudienceDirty(chest)
	})
	rig.step(5)
	require.NoError(t, sightline.Send(c.Client, AdmireAll{[]sightline.Entity{tagged(c, 1), tagged(c, 2)}}))
	var has bool
	for range 10 {
		rig.step(1)
		var loot Loot
		loot, has = sightline.StoreOf[Loot](opener).Get(tagged(opener, 2))
		require.Empty(t, loot.Items)
	}
	assert.False(t, has)
}

// Players with a pawn, with only a unit and with nothing name entities all over the world, which walk and ride each other.
// Meanwhile the entities swap their points.
func TestMessagesThatCompeteForEntitiesEachGetThemAll(t *testing.T) {
	forSeeds(t, 2, func(t *testing.T, seed uint64) {
		const ticks = 100
		random, lossy := rand.New(rand.NewPCG(seed, 0)), seed%2 == 1
		rig, clients, tags := newCrowdedMarket(t, random)
		unhandled, admired, points, missed := 0, map[int]int{}, rig.points(tags...), rig.ticksMissed(tags)
		for _, w := range rig.Workers {
			sightline.OnCommand(w.Server, func(sightline.PlayerID, AdmireAll) { unhandled-- })
			sightline.OnTellJointly(w.Server, func(sightline.Entity, Swap) { unhandled-- })
		}
		ids := map[int]EntityID{}
		for _, tag := range tags {
			ids[tag] = rig.id(tag)
		}
		if lossy {
			rig.game.TickAll = func() error { return rig.lossyTick(func() bool { return random.IntN(30) == 0 }) }
		}
		pick := func() int { return tags[random.IntN(len(tags))] }
		for range ticks {
			for _, c := range clients {
				var named []sightline.Entity
				for range 1 + random.IntN(4) {
					if tag := pick(); !tagged(c, tag).IsZero() {
						named, admired[tag] = append(named, tagged(c, tag)), admired[tag]+1
					}
				}
				require.NoError(t, sightline.Send(c.Client, AdmireAll{named}))
			}
			w := rig.Workers[random.IntN(len(rig.Workers))]
			w.Server.Do(func() {
				require.NoError(t, sightline.Tell(w.Server, w.Entity(ids[pick()]), Swap{w.Entity(ids[pick()])}))
			})
			unhandled += len(clients) + 1
			rig.step(1)
		}
		for extra := 0; unhandled > 0 || rig.unsettled(); extra++ {
			require.Less(t, extra, 100*ticks)
			rig.step(1)
		}
		for _, tag := range tags {
			server, e := rig.authority(tag)
			assert.Equal(t, admired[tag], sightline.Get[Secret](server, e).N)
		}
		assert.ElementsMatch(t, points, rig.points(tags...))
		if !lossy {
			assert.Equal(t, missed, rig.ticksMissed(tags))
		}
	})
}

func newCrowdedMarket(t *testing.T, random *rand.Rand) (_ *rig, _ []*sightlinetest.Client, tags []int) {
	rig, clients := newMarket(t, 5, 25, 55, 35)
	clients, tags = append(clients, rig.join(0), rig.join(0)), []int{100, 101, 102, 103}
	server, unit := rig.authority(103)
	sightline.Remove[ecs.Pawn](server, unit)
	for tag := 1; tag <= 12; tag++ {
		server, e := rig.stall(tag, 60*random.Float64(), tag)
		sightline.Set(server, e, Pace{float64(random.IntN(3)) / 4})
		tags = append(tags, tag)
		if tag%4 == 0 {
			server, rider := rig.authority(tag - 1)
			sightline.Set(server, rider, Pace{})
			require.NoError(t, server.Attach(rider, rig.workerOf(server).Entity(rig.id(tag))))
		}
	}
	rig.step(20)
	return rig, clients, tags
}

func (r *rig) ticksMissed(tags []int) (missed []int) {
	for _, tag := range tags {
		missed = append(missed, int(r.Workers[0].Server.Now())-r.steps(tag))
	}
	return missed
}

func (r *rig) id(tag int) EntityID {
	server, e := r.authority(tag)
	return r.workerOf(server).ID(e)
}

func (r *rig) workerOf(server *sightline.Server) *Worker {
	return r.Workers[slices.IndexFunc(r.Workers, func(w *Worker) bool { return w.Server == server })]
}

func TestACommandDoesNotWaitForAnEntityThatHasDiedFarAway(t *testing.T) {
	rig, clients := newMarket(t, 5)
	c := clients[0]
	east, coin := rig.stall(1, 55, 100)
	rig.stall(2, 6, 1)
	rig.step(5)
	require.NoError(t, sightline.Send(c.Client, Take{From: []sightline.Entity{tagged(c, 1), tagged(c, 2)}}))
	rig.step(1)
	east.Despawn(coin)
	rig.step(5)
	assert.Equal(t, []int{1}, rig.points(100))
}

func TestACommandMayNameAWholeArmy(t *testing.T) {
	const soldiers = 300
	rig, clients := newMarket(t, 5)
	for i := range soldiers {
		rig.stall(1000+i, float64(i%60), 0)
	}
	rig.step(5)
	var army []sightline.Entity
	for e, tag := range sightline.All[Tag](clients[0]) {
		if tag.N >= 1000 {
			army = append(army, e)
		}
	}
	require.NoError(t, sightline.Send(clients[0].Client, Take{From: army}))
	require.NoError(t, sightline.Send(clients[0].Client, AdmireAll{army}))
	rig.step(15)
	assert.Equal(t, []int{soldiers}, rig.points(100))
}

// All move by relayed inputs and see only what is near. The others name all that they see, the bystander's pawn too.
func TestNamingAtRandomChangesNoByteOfABystanders(t *testing.T) {
	type Stroll struct{ DX float64 }
	play := func(t *testing.T, seed uint64, naming bool) *sightlinetest.Client {
		config := also(gameConfig(6), func(server *sightline.Server) {
			server.AddSystem(func(sim *sightline.Sim) {
				for in := range sightline.Inputs[Stroll](sim) {
					sightline.Get[sightline.Position](sim, in.Entity).X += in.Value.DX
				}
			})
		})
		sightline.RegisterRelayedInput[Stroll](config.Schema)
		sightline.RegisterCommand[AdmireAll](config.Schema)
		config.Options = append(config.Options, sightline.DefaultScope(sightline.ScopeSight), sightline.TokenSource(rand.NewChaCha8([32]byte{})))
		rig, world, choice := newRig(t, config, 3, 2), rand.New(rand.NewPCG(seed, 0)), rand.New(rand.NewPCG(seed, 1))
		clients, w := []*sightlinetest.Client{rig.join(0), rig.join(0), rig.join(1), rig.join(1)}, rig.Workers[0].Server
		for i, c := range clients {
			w.SetPawn(c.ID, spawnScout(w.Sim, 100+i, 15+30*world.Float64(), c.ID, 15))
			sightline.ProvideInput(c.Client, func(sightline.Entity) (Stroll, bool) { return Stroll{world.Float64() - 0.5}, world.IntN(4) > 0 })
		}
		for tag := range 12 {
			sightline.Set(w, spawnWalker(w.Sim, tag, 60*world.Float64(), world.Float64()/2), Plan{tag})
		}
		rig.step(30)
		for range 100 {
			for _, c := range clients[1:] {
				var named []sightline.Entity
				for e := range sightline.All[Tag](c) {
					if choice.IntN(4) == 0 {
						named = append(named, e)
					}
				}
				if naming {
					require.NoError(t, sightline.Send(c.Client, AdmireAll{named}))
				}
			}
			rig.step(1)
		}
		return clients[0]
	}
	forSeeds(t, 1, func(t *testing.T, seed uint64) {
		sightlinetest.RequireSameBytes(t, play(t, seed, false), play(t, seed, true))
	})
}
