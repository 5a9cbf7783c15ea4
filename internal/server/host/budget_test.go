package host_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/sightlinetest"
	"github.com/sightline/sightline/systems/audience"
	"github.com/sightline/sightline/transport"
)

// Banner takes 800 bytes.
type Banner struct{ Pixels [100]float64 }

// square has entities in a row, a metre apart, that all move in every tick. The first is the player's pawn.
type square struct {
	*sightlinetest.Game
	client   *sightlinetest.Client
	entities []sightline.Entity
	// updates has, by number, the ticks at which the client saw a move.
	updates map[int][]uint64
}

func perTick(bytes int) sightline.ServerOption {
	return sightline.Budget(bytes * sightline.DefaultTickRate)
}

func newSquare(t *testing.T, count int, options ...sightline.ServerOption) *square {
	schema := sightline.NewSchema(sightline.Precision(1.0 / 32))
	sightline.Replicate[Tag](schema)
	sightline.Replicate[Banner](schema)
	sightline.Replicate[Purse](schema, audience.Team)
	sightline.ReplicateStored[Diary](schema)
	sightline.RegisterEvent[Chat](schema)
	s := &square{Game: sightlinetest.New(t, schema, options...), entities: make([]sightline.Entity, count), updates: map[int][]uint64{}}
	for _, number := range rand.New(rand.NewPCG(1, 1)).Perm(count) {
		s.entities[number] = s.place(number)
	}
	s.client = s.Join(transport.Faults{})
	sightline.Set(s, s.entities[0], sightline.Owner{Player: s.client.ID})
	s.SetPawn(s.client.ID, s.entities[0])
	s.AddSystem(func(sim *sightline.Sim) {
		for _, at := range sightline.All[sightline.Position](sim) {
			at.Y = float64(sim.Now()) / 32
			at.Z = float64(rand.New(rand.NewPCG(sim.Now(), uint64(at.X))).IntN(8)) / 32 // so that no move can be predicted
		}
	})
	sightline.OnChanged[sightline.Position](s.client.Client, func(e sightline.Entity) {
		s.updates[s.number(e)] = append(s.updates[s.number(e)], s.Now())
	})
	return s
}

func (s *square) place(number int) sightline.Entity {
	return s.Spawn(func(e sightline.Entity) {
		sightline.Set(s, e, Tag{number})
		sightline.Set(s, e, sightline.Position{X: float64(number)})
	})
}

func (s *square) number(onClient sightline.Entity) int {
	return sightline.Get[Tag](s.client, onClient).Number
}

// watch lets the join finish, and then has updates hold those of so many ticks.
func (s *square) watch(ticks int) {
	s.Step(150)
	clear(s.updates)
	s.Step(ticks)
}

// step returns the bytes sent in each tick.
func (s *square) step(ticks int) (sent []int) {
	for range ticks {
		before := s.Stats().BytesSent
		s.Step(1)
		sent = append(sent, int(s.Stats().BytesSent-before))
	}
	return sent
}

func sum(values []int) (total int) {
	for _, value := range values {
		total += value
	}
	return total
}

func TestABudgetIsKeptInEveryTickAndNearlyUsed(t *testing.T) {
	for _, bytes := range []int{100, 500, 1100, 1101, 2500} {
		s := newSquare(t, 2000, perTick(bytes))
		sent := s.step(100)
		assert.LessOrEqual(t, slices.Max(sent), bytes)
		assert.Greater(t, sum(sent), 100*(bytes*7/8-12), "rates leave a little room for chance")
	}
}

func TestASmallBudgetSavesUpForFewerFrames(t *testing.T) {
	s := newSquare(t, 50, sightline.Budget(1200))
	assert.InDelta(t, 11_500, sum(s.step(600)), 500)
	assert.InDelta(t, 180, s.client.Stats().Frames, 25)
	assert.Len(t, s.updates, 50)
}

func TestABudgetThatCouldKeepNoConnectionIsRefused(t *testing.T) {
	_, err := sightline.NewServer(sightline.NewWorld(), sightline.NewSchema(), sightline.Budget(1099))
	assert.ErrorContains(t, err, "Budget is 1099, but must be 0, or at least 1100")
	s := newSquare(t, 1)
	assert.False(t, s.SetBudget(s.client.ID, -1))
	assert.False(t, s.SetBudget(s.client.ID+1, 2000))
}

func TestLiftingABudgetBringsEveryUpdateBack(t *testing.T) {
	limited, free := newSquare(t, 300, perTick(100)), newSquare(t, 300)
	for _, s := range []*square{limited, free} {
		s.client.Link.SetFaults(transport.Faults{Delay: 3}, transport.Faults{Delay: 3})
		s.Step(100)
		require.True(t, s.SetBudget(s.client.ID, 0))
		s.watch(10)
		assert.Len(t, s.updates[299], 10)
		assert.Zero(t, s.Stats().Players[0].Backlog)
	}
	assert.InEpsilon(t, sum(free.step(10)), sum(limited.step(10)), 0.01)
}

func TestEveryUpdateComesBackWithLittleRoomToSpare(t *testing.T) {
	free := newSquare(t, 1000)
	free.watch(0)
	need := slices.Max(free.step(50))
	for _, percent := range []int{125, 150, 190} {
		s := newSquare(t, 1000, perTick(need/3))
		s.Step(200)
		require.True(t, s.SetBudget(s.client.ID, need*percent/100*sightline.DefaultTickRate))
		for tick := range 300 {
			clear(s.updates)
			before := s.Stats().Players[0].FullFrames
			s.Step(1)
			if tick >= 150 || s.Stats().Players[0].FullFrames == before {
				require.GreaterOrEqual(t, len(s.updates), 1000, "tick %d, with %d%% of the bytes that are needed", tick, percent)
			}
		}
	}
}

func TestUpdatesTakeTurnsByPriority(t *testing.T) {
	s := newSquare(t, 400, perTick(200))
	sightline.Set(s, s.entities[10], sightline.Priority{Weight: 3})
	sightline.Set(s, s.entities[20], sightline.Priority{Weight: 0.25})
	s.watch(400)
	usual := len(s.updates[30])
	require.Greater(t, usual, 30)
	assert.Len(t, s.updates[0], 400, "the player's own never waits")
	assert.Greater(t, len(s.updates[10]), 3*usual*9/10)
	assert.InEpsilon(t, usual/4, len(s.updates[20]), 0.25)
	for number := 31; number < 400; number++ {
		require.InEpsilon(t, usual, len(s.updates[number]), 0.2, "entity %d", number)
	}
}

func TestFarEntitiesAreUpdatedLessOften(t *testing.T) {
	s := newSquare(t, 100, sightline.SlowBeyond(60, 10), sightline.SlowBeyond(20, 4))
	sightline.Set(s, s.entities[99], sightline.Owner{Player: s.client.ID})
	s.watch(0)
	sent := s.step(200)
	for number, want := range map[int]int{1: 200, 20: 200, 21: 50, 60: 50, 61: 20, 98: 20, 99: 200} {
		assert.Len(t, s.updates[number], want, "entity %d", number)
	}
	assert.Less(t, slices.Max(sent), 2*slices.Min(sent), "their turns are spread over the ticks")

	clear(s.updates)
	sightline.Get[sightline.Position](s, s.entities[0]).X = 95
	s.Step(3)
	assert.Len(t, s.updates[90], 3, "what comes near is updated at once")
}

func TestWhatAPlayerComesToOwnIsUpdatedAtOnce(t *testing.T) {
	for name, option := range map[string]sightline.ServerOption{"budget": perTick(100), "far": sightline.SlowBeyond(20, 12)} {
		t.Run(name, func(t *testing.T) {
			s := newSquare(t, 400, option)
			s.watch(0)
			for number := 100; number < 108; number++ {
				clear(s.updates)
				sightline.Set(s, s.entities[number], sightline.Owner{Player: s.client.ID})
				s.Step(5)
				assert.Len(t, s.updates[number], 5, "entity %d", number)
			}
		})
	}
}

func TestAJoinStreamsInNearestFirst(t *testing.T) {
	for name, option := range map[string]sightline.ServerOption{"budget": perTick(300), "no budget": perTick(0)} {
		t.Run(name, func(t *testing.T) {
			s := newSquare(t, 3000, option)
			var arrived []int
			s.client.OnSpawned(func(e sightline.Entity) { arrived = append(arrived, s.number(e)) })
			s.Step(1)
			require.Less(t, len(arrived), 3000)
			for len(arrived) < 3000 {
				require.Less(t, s.Now(), uint64(600))
				require.Equal(t, len(arrived)-1, slices.Max(arrived), "tick %d", s.Now())
				s.Step(1)
			}
			assert.Greater(t, len(s.updates[1]), 0, "what has arrived moves meanwhile")
		})
	}
}

func TestRemovalsClearsAndOwnEntitiesGoFirst(t *testing.T) {
	s := newSquare(t, 1000, perTick(200))
	mate := s.AddPlayer()
	s.SetTeam(mate, 1)
	s.SetTeam(s.client.ID, 1)
	sightline.Set(s, s.entities[30], sightline.Owner{Player: mate})
	sightline.Set(s, s.entities[30], Purse{5})
	s.Step(20)
	require.Greater(t, s.Stats().Players[0].Backlog, 500)

	var news []int
	note := func(e sightline.Entity) { news = append(news, s.number(e)) }
	s.client.OnSpawned(note)
	s.client.OnRemoved(func(e sightline.Entity, _ sightline.Reason) { note(e) })
	sightline.OnCleared[Purse](s.client.Client, note)
	s.Despawn(s.entities[10])
	s.HideFrom(s.client.ID, s.entities[20])
	s.SetTeam(mate, 2)
	sightline.Set(s, s.place(5000), sightline.Owner{Player: s.client.ID})
	s.Step(1)
	assert.Subset(t, news, []int{10, 20, 30, 5000})
}

func TestAnEntityLargerThanAFrameHoldsNothingUp(t *testing.T) {
	s := newSquare(t, 200, perTick(200))
	s.AddSystem(func(sim *sightline.Sim) {
		var banner Banner
		for i := range banner.Pixels {
			banner.Pixels[i] = float64(sim.Now()) + 0.1
		}
		sightline.Set(sim, s.entities[5], banner)
	})
	s.watch(0)
	assert.LessOrEqual(t, sum(s.step(300)), 300*200+900)
	for number := range 200 {
		require.GreaterOrEqual(t, len(s.updates[number]), 20, "entity %d", number)
	}
}

func TestEventsAndStoredValuesGetThroughAFullBudget(t *testing.T) {
	s := newSquare(t, 500, perTick(100))
	s.Step(50)
	long, heard := strings.Repeat("word ", 400), ""
	sightline.OnEvent(s.client.Client, func(chat Chat) { heard = chat.Text })
	sightline.OnChanged[Diary](s.client.Client, func(e sightline.Entity) {
		diary, _ := sightline.StoreOf[Diary](s.client).Get(e)
		heard += diary.Text
	})
	require.NoError(t, sightline.Emit(s, Chat{long}, sightline.ToEveryone()))
	sent := s.step(150)
	require.Equal(t, long, heard)
	require.NoError(t, sightline.StoreOf[Diary](s).Set(s.entities[1], Diary{long}))
	sent = append(sent, s.step(150)...)
	assert.Equal(t, long+long, heard)
	for start := range sent[60:] {
		require.LessOrEqual(t, sum(sent[start:start+60]), 60*100+transport.MaxPacket)
	}
}

func TestAClientThatStopsAckingGetsFewerFramesAndThenTheNewest(t *testing.T) {
	s := newSquare(t, 100)
	s.Step(10)
	s.client.Link.SetFaults(transport.Faults{Loss: 1}, transport.Faults{})
	s.Step(70)
	sent := slices.DeleteFunc(s.step(400), func(bytes int) bool { return bytes == 0 })
	assert.Len(t, sent, 100)
	assert.Less(t, slices.Max(sent), slices.Min(sent)*3/2, "nothing piles up")

	s.client.Link.SetFaults(transport.Faults{}, transport.Faults{})
	s.Step(4 + 1) // the next frame shows the gap, and the one after mends it
	for _, at := range sightline.All[sightline.Position](s.client) {
		require.Equal(t, float64(s.Now())/32, at.Y)
	}
}

func TestWhatWaitsDoesNotDependOnHiddenThings(t *testing.T) {
	sightlinetest.RequireSecret(t, func(secret bool) *sightlinetest.Client {
		s := newSquare(t, 300, perTick(150), sightline.SlowBeyond(100, 3))
		s.client.Link.SetFaults(transport.Faults{Loss: 0.1, Delay: 2}, transport.Faults{Loss: 0.1})
		for tick := range 150 {
			if secret {
				spy := s.place(tick)
				s.HideFrom(s.client.ID, spy)
				sightline.Set(s, spy, sightline.Priority{Weight: 9})
				sightline.Set(s, s.entities[299-tick], Purse{1})
			}
			s.Despawn(s.entities[1+tick])
			s.place(tick)
			s.Step(1)
		}
		return s.client
	})
}

func TestWhatALostFrameCarriedIsSentAgainOnceTheGapIsSure(t *testing.T) {
	s := newSquare(t, 400, perTick(200))
	s.watch(100)
	turn := 100/float64(len(s.updates[30])) + 2
	s.client.Link.SetFaults(transport.Faults{Loss: 1}, transport.Faults{})
	s.Despawn(s.entities[7])
	s.Step(1)
	s.client.Link.SetFaults(transport.Faults{}, transport.Faults{})
	removed := false
	s.client.OnRemoved(func(sightline.Entity, sightline.Reason) { removed = true })
	s.Step(3) // two frames must pass the gap, in case it is only late
	assert.True(t, removed)

	s.Step(120) // what those frames had goes whole, and parity takes half of the budget for a while
	for _, at := range sightline.All[sightline.Position](s.client) {
		require.Less(t, float64(s.Now())-32*at.Y, 2*turn)
	}
}
