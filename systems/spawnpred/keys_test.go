package spawnpred_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	sl "github.com/sightline/sightline"
	"github.com/sightline/sightline/sightlinetest"
	"github.com/sightline/sightline/transport"
)

func TestEveryKeyEndsAsOneEntityOrNone(t *testing.T) {
	seeds, _ := strconv.ParseUint(os.Getenv("SEEDS"), 10, 64)
	outcomes := map[string]int{}
	for seed := range cmp.Or(seeds, 30) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { playKeys(t, seed, outcomes) })
	}
	t.Log(outcomes)
	for _, outcome := range []string{"confirmed", "rejected", "wrong prefab", "discarded", "input lost", "rollback"} {
		require.NotZero(t, outcomes[outcome], outcome)
	}
}

// Wish is an input that plants an object with so many pieces.
type Wish struct{ Pieces uint8 }

// keyGame predicts in both ways: from a shared system with the library's keys, and by hand with keys that all players share.
type keyGame struct {
	*sightlinetest.Game
	t       *testing.T
	random  *rand.Rand
	playing bool
	due     []func()
	hidden  map[Tag]bool // the roots that their own player does not receive
}

func playKeys(t *testing.T, seed uint64, outcomes map[string]int) {
	schema, random := newSchema("bomb", "mine"), rand.New(rand.NewPCG(seed, 0))
	sl.RegisterInput[Wish](schema)
	g := &keyGame{t: t, random: random, playing: true, hidden: map[Tag]bool{}}
	g.Game = sightlinetest.New(t, schema, sl.Budget([]int{0, 0, 12_000}[random.IntN(3)]))
	g.Seed = seed
	g.AddSystem(g.plant)
	alive := []map[sl.Entity]bool{g.join(outcomes), g.join(outcomes)}
	for tick := range 200 {
		for _, c := range g.Clients {
			if tick%20 == 0 {
				c.Link.SetFaults(g.someFaults(), g.someFaults())
			}
			if c.Connected() && random.IntN(4) == 0 {
				g.predictByHand(c, sl.Key(tick))
			}
		}
		g.doSome(random.IntN(4))
		g.Step(1)
		for i, c := range g.Clients {
			requireWhole(t, c, alive[i])
		}
	}
	for g.playing = false; len(g.due) > 0; {
		g.doSome(1)
	}
	for _, c := range g.Clients {
		c.Link.SetFaults(transport.Faults{}, transport.Faults{})
	}
	g.Step(150)
	for i, c := range g.Clients {
		requireWhole(t, c, alive[i])
		g.requireSettled(c)
		outcomes["rollback"] += int(c.Stats().Rollbacks)
	}
	require.Empty(t, g.TakeFaults())
}

func (g *keyGame) someFaults() transport.Faults {
	loss := []float64{0, 0.1, 0.3, 0.6, 1}[g.random.IntN(5)]
	return transport.Faults{Loss: loss, Repeat: 0.2, Reorder: 0.3, Delay: g.random.IntN(5), Jitter: g.random.IntN(3)}
}

// join returns the entities that the client's callbacks say are in its world.
func (g *keyGame) join(outcomes map[string]int) map[sl.Entity]bool {
	c, alive, confirmed := g.Join(transport.Faults{}), map[sl.Entity]bool{}, map[sl.Entity]bool{}
	g.Spawn(func(e sl.Entity) { sl.Set(g, e, sl.Owner{Player: c.ID}); sl.Set(g, e, Tag{Part: -int(c.ID)}) })
	g.Step(1)
	for e := range tagged(c) {
		alive[e] = true
	}
	c.AddSystem(g.plant)
	sl.ProvideInput(c.Client, func(e sl.Entity) (Wish, bool) {
		return Wish{uint8(g.random.IntN(3))}, g.playing && sl.Get[Tag](c, e).Part < 0 && g.random.IntN(3) == 0
	})
	c.OnSpawned(func(e sl.Entity) {
		require.False(g.t, alive[e], "spawned twice")
		alive[e] = true
	})
	c.OnConfirmed(func(e sl.Entity) {
		require.True(g.t, alive[e] && !confirmed[e] && c.NetID(e) != 0 && sl.Get[Tag](c, e).Player == c.ID)
		confirmed[e] = true
		outcomes["confirmed"]++
	})
	c.OnDropped(func(e sl.Entity, why sl.Drop) {
		require.True(g.t, alive[e] && !confirmed[e] && c.NetID(e) == 0)
		delete(alive, e)
		outcomes[why.String()]++
	})
	c.OnRemoved(func(e sl.Entity, _ sl.Reason) {
		require.True(g.t, alive[e] && !isPending(c, e))
		delete(alive, e)
	})
	return alive
}

func (g *keyGame) plant(sim *sl.Sim) {
	for in := range sl.Inputs[Wish](sim) {
		if key := in.NextKey(); sim.IsServer() {
			g.answer(in.Player, key, int(in.Value.Pieces))
		} else {
			spawn(g.t, sim, in.Player, key, bomb, int(in.Value.Pieces))
		}
		if sim.IsServer() && g.random.IntN(5) == 0 {
			sl.Set(sim, in.Entity, sl.Position{X: g.random.Float64()})
		}
	}
}

func (g *keyGame) predictByHand(c *sightlinetest.Client, key sl.Key) {
	pieces := g.random.IntN(3)
	e := spawn(g.t, c.Sim, c.ID, key, bomb, pieces)
	g.due = append(g.due, func() { g.answer(c.ID, key, pieces) })
	if g.random.IntN(8) == 0 {
		g.due = append(g.due, func() { require.Equal(g.t, isPending(c, e), c.Discard(e) == nil) })
	}
}

// answer is the server's word on a key, which may be any that the rules allow.
func (g *keyGame) answer(player sl.PlayerID, key sl.Key, pieces int) {
	prefab, fate := bomb, g.random.IntN(10)
	switch fate {
	case 0:
		require.NoError(g.t, g.RejectSpawn(player, key))
		return
	case 1:
		prefab = mine
	case 2:
		pieces = g.random.IntN(3)
	}
	e := spawn(g.t, g.Sim, player, key, prefab, pieces)
	hide := func() { g.hidden[Tag{player, key, 0}] = g.HideFrom(player, e) }
	show := func() { g.hidden[Tag{player, key, 0}] = g.hidden[Tag{player, key, 0}] && !g.ShowTo(player, e) }
	switch despawn := func() { g.Despawn(e) }; fate {
	case 3:
		despawn()
	case 4:
		hide()
		g.due = append(g.due, show)
	case 5:
		g.due = append(g.due, hide, show)
	case 6, 7:
		sl.Set(g, e, sl.Owner{Player: player})
		g.due = append(g.due, despawn)
	}
}

func (g *keyGame) doSome(count int) {
	for ; count > 0 && len(g.due) > 0; count-- {
		at := g.random.IntN(len(g.due))
		do := g.due[at]
		g.due = append(g.due[:at], g.due[at+1:]...)
		do()
	}
}

// requireWhole holds in every tick: no duplicate, no piece without its root, and no entity that the game has not heard of.
func requireWhole(t *testing.T, c *sightlinetest.Client, alive map[sl.Entity]bool) {
	tags, seen := tagged(c), map[Tag]bool{}
	require.Len(t, alive, len(tags))
	for e, tag := range tags {
		root := c.Root(e)
		if !alive[e] || seen[tag] || tag.Part > 0 && tags[root] != (Tag{tag.Player, tag.Key, 0}) ||
			isPending(c, e) != isPending(c, root) || isPending(c, e) && c.NetID(e) != 0 {
			require.FailNow(t, "a stray entity", "%+v: heard of %v, seen %v, pending %v, root %+v", tag, alive[e], seen[tag], isPending(c, e), tags[root])
		}
		seen[tag] = true
	}
}

func (g *keyGame) requireSettled(c *sightlinetest.Client) {
	want, got := map[Tag]bool{}, map[Tag]bool{}
	for _, tag := range tagged(g) {
		if tag.Player != c.ID || !g.hidden[Tag{tag.Player, tag.Key, 0}] {
			want[tag] = true
		}
	}
	for e, tag := range tagged(c) {
		require.False(g.t, isPending(c, e), "an orphan: %+v", tag)
		got[tag] = true
	}
	require.Equal(g.t, want, got)
}
