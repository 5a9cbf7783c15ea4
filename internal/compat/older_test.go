package compat_test

import (
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/internal/compat/testdata/after"
	"github.com/sightline/sightline/internal/compat/testdata/before"
	"github.com/sightline/sightline/transport"
)

// rig is a server and one client, whose schemas may differ.
type rig struct {
	t      *testing.T
	server *sightline.Server
	client *sightline.Client
	link   *transport.Link
	player sightline.PlayerID
	faults []error
}

func newRig(t *testing.T, server, client *sightline.Schema, link *transport.Link, options ...sightline.ServerOption) *rig {
	r := &rig{t: t, link: link}
	note := sightline.OnFault(func(fault error) { r.faults = append(r.faults, fault) })
	var err error
	r.server, err = sightline.NewServer(sightline.NewWorld(), server, append(options, note)...)
	require.NoError(t, err)
	r.player = r.server.AddPlayer()
	require.NoError(t, r.server.Connect(r.player, link.ServerEnd()))
	r.client, err = sightline.NewClient(sightline.NewWorld(), client, link.ClientEnd(), note)
	require.NoError(t, err)
	return r
}

func (r *rig) step(ticks int) (err error) {
	for ; ticks > 0 && err == nil; ticks-- {
		require.NoError(r.t, r.server.Tick())
		r.link.Advance()
		err = r.client.Update()
	}
	return err
}

// view is what the old build can know of each entity, by the number in its Same.
func view[Body, Health, Purse, Same, Bag any](side sightline.Side, number func(*Same) uint8, describe func(*Body, *Health, *Purse, *Bag) string) map[uint8]string {
	seen := map[uint8]string{}
	for e, same := range sightline.All[Same](side) {
		bag, _ := sightline.StoreOf[Bag](side).Get(e)
		seen[number(same)] = describe(sightline.Get[Body](side, e), sightline.Get[Health](side, e), sightline.Get[Purse](side, e), &bag)
	}
	return seen
}

func newView(side sightline.Side) map[uint8]string {
	name := func(e sightline.Entity) *after.Same { return sightline.Get[after.Same](side, e) }
	return view(side, func(s *after.Same) uint8 { return s.N }, func(body *after.Body, health *after.Health, purse *after.Purse, bag *after.Bag) string {
		text := fmt.Sprintf("%v,%v %.1f", body.X, body.Y, body.Facing[3])
		if health != nil {
			text += fmt.Sprint(" health ", health.Now, name(health.Target))
		}
		if purse != nil {
			text += fmt.Sprint(" gold ", purse.Gold)
		}
		for i := 0; i < len(bag.Items); i++ {
			text += fmt.Sprint(" item ", bag.Items[i].Name, name(bag.Items[i].Maker), bag.Worn["head"].Name)
		}
		return text
	})
}

func oldView(side sightline.Side) map[uint8]string {
	name := func(e sightline.Entity) *before.Same { return sightline.Get[before.Same](side, e) }
	return view(side, func(s *before.Same) uint8 { return s.N }, func(body *before.Body, health *before.Health, purse *before.Purse, bag *before.Bag) string {
		text := fmt.Sprintf("%v,%v %.1f", body.X, body.Y, body.Facing[3])
		if health != nil {
			text += fmt.Sprint(" health ", health.Now, name(health.Target))
		}
		if purse != nil {
			text += fmt.Sprint(" gold ", purse.Gold)
		}
		for i := 0; i < len(bag.Items); i++ {
			text += fmt.Sprint(" item ", bag.Items[i].Name, name(bag.Items[i].Maker), bag.Worn["head"].Name)
		}
		return text
	})
}

// change does one random thing to the new build's world.
func change(r *rig, random *rand.Rand, entities []sightline.Entity) {
	s, at, n := r.server, random.IntN(len(entities)), random.IntN(100)
	e, other := entities[at], entities[random.IntN(len(entities))]
	if !s.Alive(e) || n < 3 {
		s.Despawn(e)
		entities[at] = s.Spawn(func(e sightline.Entity) {
			sightline.Set(s, e, after.Same{N: uint8(at)})
			sightline.Set(s, e, after.Body{Facing: [4]float32{3: 1}})
			sightline.Set(s, e, sightline.Owner{Player: r.player})
		})
		return
	}
	item := after.Item{Tags: []string{"a", fmt.Sprint(n)}, Name: fmt.Sprint("item", n), Aim: [4]float64{3: 1}, Maker: other}
	[]func(){
		func() {
			sightline.Set(s, e, after.Body{Lean: float32(n), X: float32(n), Y: 0.25, Facing: [4]float32{0.6, 0, 0, 0.8}})
		},
		func() {
			sightline.Set(s, e, after.Health{Healer: e, Shield: random.Float64(), Now: int16(n), Target: other})
		},
		func() { sightline.Set(s, e, after.Purse{Gems: -n, Gold: n}) },
		func() {
			require.NoError(r.t, sightline.StoreOf[after.Bag](s).Set(e, after.Bag{Weight: 1, Worn: map[string]*after.Item{"head": &item, "feet": nil}, Items: []after.Item{item, {Aim: item.Aim}}}))
		},
		func() { sightline.Set(s, e, after.Aura{Glow: float32(n), From: other}) },
		func() { sightline.Set(s, e, after.Ammo{Left: n}) },
		func() {
			require.NoError(r.t, sightline.StoreOf[after.Album](s).Set(e, after.Album{Pages: make([]string, 30*n)}))
		},
		func() { sightline.Remove[after.Health](s, e) },
		func() { sightline.Remove[after.Purse](s, e); sightline.Remove[after.Aura](s, e) },
		func() { sightline.StoreOf[after.Bag](s).Remove(e); sightline.StoreOf[after.Album](s).Remove(e) },
	}[random.IntN(10)]()
}

func TestAnOlderClientHoldsAllThatItKnowsOfANewerWorld(t *testing.T) {
	for seed := range uint64(6) {
		faults := transport.Faults{Loss: 0.1 * float64(seed%3), Repeat: 0.1, Reorder: 0.1 * float64(seed%2), Delay: int(seed % 3)}
		r := newRig(t, after.Schema(), before.Schema(), transport.NewLink(seed, faults), sightline.AdmitOlderClients())
		random, entities := rand.New(rand.NewPCG(seed, 0)), make([]sightline.Entity, 12)
		var emitted, heard []int
		sightline.OnEvent(r.client, func(hit before.Hit) { heard = append(heard, hit.Damage) })
		truth, compared := map[uint64]map[uint8]string{}, 0
		for tick := range 200 {
			for i := 0; i < 6 && tick < 160; i++ {
				change(r, random, entities)
			}
			if r.client.Connected() && tick < 160 {
				emitted = append(emitted, tick)
				require.NoError(t, sightline.Emit(r.server, after.Confetti{Colour: "red"}, sightline.ToEveryone()))
				require.NoError(t, sightline.Emit(r.server, after.Flash{}, sightline.ToEveryone()))
				require.NoError(t, sightline.Emit(r.server, after.Hit{Critical: true, Damage: tick}, sightline.ToEveryone()))
			}
			if tick == 100 {
				r.link = transport.NewLink(seed, faults)
				require.NoError(t, r.server.Connect(r.player, r.link.ServerEnd()))
				require.NoError(t, r.client.Reconnect(r.link.ClientEnd()))
			}
			require.NoError(t, r.step(1))
			truth[r.server.Now()] = newView(r.server)
			if assert.ObjectsAreEqual(truth[r.client.Stats().ServerTick], oldView(r.client)) {
				compared++
			} else if faults.Loss == 0 && faults.Delay == 0 && r.client.Connected() {
				require.Equal(t, truth[r.client.Stats().ServerTick], oldView(r.client), "seed %d, tick %d", seed, tick)
			}
		}
		require.Equal(t, newView(r.server), oldView(r.client), "seed %d", seed)
		require.Greater(t, compared, 60, "the client held few whole ticks")
		require.Equal(t, emitted, heard)
		require.Empty(t, r.faults)
	}
}

func TestAnOlderClientHearsNothingOfChangesThatItCannotSee(t *testing.T) {
	r := newRig(t, after.Schema(), before.Schema(), transport.NewLink(0, transport.Faults{}), sightline.AdmitOlderClients())
	e := r.server.Spawn(func(e sightline.Entity) {
		sightline.Set(r.server, e, after.Health{})
		require.NoError(r.t, sightline.StoreOf[after.Bag](r.server).Set(e, after.Bag{}))
	})
	require.NoError(t, r.step(5))
	changes := 0
	sightline.OnChanged[before.Health](r.client, func(sightline.Entity) { changes++ })
	sightline.OnChanged[before.Bag](r.client, func(sightline.Entity) { changes++ })
	sightline.Set(r.server, e, after.Health{Shield: 1})
	require.NoError(r.t, sightline.StoreOf[after.Bag](r.server).Set(e, after.Bag{Weight: 1}))
	require.NoError(t, r.step(2))
	assert.Zero(t, changes)
	sightline.Set(r.server, e, after.Health{Now: 1})
	require.NoError(r.t, sightline.StoreOf[after.Bag](r.server).Set(e, after.Bag{Items: []after.Item{{Aim: [4]float64{3: 1}}}}))
	require.NoError(t, r.step(2))
	assert.Equal(t, 2, changes)
}

func TestAnOlderClientsInputsAndCommandsGetTheDefaults(t *testing.T) {
	r := newRig(t, after.Schema(), before.Schema(), transport.NewLink(1, transport.Faults{Loss: 0.1, Delay: 2}), sightline.AdmitOlderClients())
	var said []after.Say
	sightline.OnCommand(r.server, func(_ sightline.PlayerID, say after.Say) { said = append(said, say) })
	steered := map[after.Steer]int{}
	r.server.AddSystem(func(sim *sightline.Sim) {
		for in := range sightline.Inputs[after.Steer](sim) {
			steered[in.Value]++
		}
	})
	predicted := 0
	r.client.AddSystem(func(sim *sightline.Sim) {
		for in := range sightline.Inputs[before.Steer](sim) {
			assert.Equal(t, before.Steer{Speed: -7}, in.Value)
			predicted++
		}
	})
	sightline.ProvideInput(r.client, func(sightline.Entity) (before.Steer, bool) { return before.Steer{Speed: -7}, true })
	const units = 200 // their inputs fit one batch only in the older form
	for range units {
		r.server.Spawn(func(e sightline.Entity) { sightline.Set(r.server, e, sightline.Owner{Player: r.player}) })
	}
	require.NoError(t, sightline.Send(r.client, before.Say{Text: "before the handshake"}))
	require.NoError(t, r.step(60))
	require.NoError(t, sightline.Send(r.client, before.Say{Text: "after it"}))
	require.NoError(t, r.step(20))
	assert.Equal(t, []after.Say{{Channel: "all", Text: "before the handshake"}, {Channel: "all", Text: "after it"}}, said)
	assert.Len(t, steered, 1)
	assert.Greater(t, steered[after.Steer{Boost: 1.5, Speed: -7}], 10*units)
	assert.Greater(t, predicted, 10*units)
	assert.Empty(t, r.faults)
}

func TestAClientGoesBackToAServerOfItsOwnBuild(t *testing.T) {
	r := newRig(t, after.Schema(), before.Schema(), transport.NewLink(0, transport.Faults{}), sightline.AdmitOlderClients())
	r.server.Spawn(func(e sightline.Entity) {
		sightline.Set(r.server, e, after.Same{N: 1})
		sightline.Set(r.server, e, after.Body{Facing: [4]float32{3: 1}})
	})
	require.NoError(t, r.step(5))
	require.Len(t, oldView(r.client), 1)

	old := newRig(t, before.Schema(), before.Schema(), transport.NewLink(0, transport.Faults{}))
	old.server.Spawn(func(e sightline.Entity) {
		sightline.Set(old.server, e, before.Same{N: 2})
		sightline.Set(old.server, e, before.Body{Facing: [4]float32{3: 1}})
	})
	r.server, r.link = old.server, transport.NewLink(0, transport.Faults{})
	require.NoError(t, r.server.Connect(r.server.AddPlayer(), r.link.ServerEnd()))
	require.NoError(t, r.client.Reconnect(r.link.ClientEnd()))
	require.NoError(t, r.step(5))
	assert.Equal(t, oldView(old.server), oldView(r.client))
}

func TestAnOlderClientThatClosesAtOnceDeliversItsCommandsOrSaysSo(t *testing.T) {
	for _, admitted := range []bool{true, false} {
		synctest.Test(t, func(t *testing.T) {
			var options []sightline.ServerOption
			if admitted {
				options = append(options, sightline.AdmitOlderClients())
			}
			server, err := sightline.NewServer(sightline.NewWorld(), after.Schema(), append(options, sightline.OnFault(func(error) {}))...)
			require.NoError(t, err)
			var said []after.Say
			sightline.OnCommand(server, func(_ sightline.PlayerID, say after.Say) { said = append(said, say) })
			serverEnd, clientEnd := transport.Pipe()
			require.NoError(t, server.Connect(server.AddPlayer(), serverEnd))
			var fault error
			client, err := sightline.NewClient(sightline.NewWorld(), before.Schema(), clientEnd, sightline.OnFault(func(err error) { fault = err }))
			require.NoError(t, err)
			require.NoError(t, sightline.Send(client, before.Say{Text: "bye"}))
			var closing sync.WaitGroup
			closing.Go(client.Close)
			for range 30 {
				time.Sleep(time.Second / 60)
				require.NoError(t, server.Tick())
			}
			closing.Wait()
			if admitted {
				assert.Equal(t, []after.Say{{Channel: "all", Text: "bye"}}, said)
				assert.NoError(t, fault)
			} else {
				assert.ErrorContains(t, fault, "may not have its last 1 commands")
			}
		})
	}
}
