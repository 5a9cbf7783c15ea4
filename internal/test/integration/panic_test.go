package integration

import (
	"errors"
	"testing"

	arche "github.com/mlange-42/arche/ecs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/sightlinetest"
	"github.com/sightline/sightline/systems/audience"
	"github.com/sightline/sightline/transport"
)

type (
	purse  struct{ Coins int }
	ledger struct{ Lines [8]byte }
	cheer  struct{ Number int }
	nudge  struct{ X int8 }
	shove  struct{ Number int }
)

// tripwire panics once, at one place in a game's code, with an arche query open if it can be.
type tripwire struct {
	place   string
	tripped bool
}

func (w *tripwire) pass(place string, world *sightline.World) {
	if place != w.place || w.tripped {
		return
	}
	w.tripped = true
	if world != nil {
		world.Query(arche.All())
	}
	panic(place)
}

func recovered(call func()) (value any) {
	defer func() { value = recover() }()
	call()
	return nil
}

func (w *tripwire) schema() *sightline.Schema {
	schema := newSchema()
	sightline.Replicate[purse](schema, audience.Custom)
	sightline.RegisterEvent[cheer](schema)
	sightline.RegisterInput[nudge](schema)
	sightline.Replicate[ledger](schema, sightline.Functions(func(to []byte, value, base *ledger) []byte {
		if base != nil {
			w.pass("write a difference", nil)
			return append(to, value.Lines[0])
		}
		w.pass("write", nil)
		return append(to, value.Lines[:]...)
	}, func(from []byte, value *ledger, full bool) error {
		if !full {
			w.pass("read a difference", nil)
		}
		w.pass("read", nil)
		copy(value.Lines[:], from)
		return nil
	}))
	return schema
}

func TestTheGameGoesOnAfterARecoveredPanicAndLeaksNothing(t *testing.T) {
	for _, place := range []string{
		"Do", "system", "All", "a spawn that waited", "OnJoin", "OnGained", "OnLost", "OnFault", "rule", "sight test",
		"write", "write a difference", "read", "read a difference",
		"OnConnect", "OnSpawned", "OnChanged", "OnRemoved", "OnEvent", "ProvideInput", "client system",
	} {
		t.Run(place, func(t *testing.T) {
			w := &tripwire{place: place}
			var g *sightlinetest.Game
			g = sightlinetest.New(t, w.schema(), sightline.DefaultScope(sightline.ScopeEveryone),
				sightline.OnFault(func(error) { w.pass("OnFault", g.World) }),
				sightline.TuneSight(sightline.SightOptions{Test: func(s sightline.Sighting) bool {
					w.pass("sight test", nil)
					return s.To.X < 5
				}}))
			ada := g.Join(transport.Faults{})
			unit := func(points int, scope sightline.Scope) sightline.Entity {
				return g.Spawn(func(e sightline.Entity) {
					sightline.Set(g, e, health{points})
					sightline.Set(g, e, sightline.Position{X: float64(points)})
					sightline.Set(g, e, scope)
				})
			}
			pawn, doomed := unit(1, sightline.ScopeSight), unit(3, sightline.ScopeEveryone)
			unit(2, sightline.ScopeSight)
			unit(9, sightline.ScopeSight)
			sightline.Set(g, pawn, sightline.Owner{Player: ada.ID})
			sightline.Set(g, pawn, sightline.Sight{Radius: 20})
			sightline.Set(g, pawn, purse{7})
			sightline.Set(g, pawn, ledger{[8]byte{1, 1}})
			sightline.Set(g, doomed, sightline.Sight{Radius: -1}) // a fault
			g.SetPawn(ada.ID, pawn)
			require.NoError(t, sightline.SetRule[purse](g.Server, func(sightline.Entity, sightline.PlayerID, sightline.Entity) bool {
				w.pass("rule", g.World)
				return true
			}, audience.Refresh(0)))
			posted := 0
			g.Do(func() { w.pass("Do", g.World) })
			g.Do(func() { posted++ })
			g.OnJoin(func(sightline.PlayerID, string) { w.pass("OnJoin", g.World) })
			g.OnGained(func(sightline.PlayerID, sightline.Entity) { w.pass("OnGained", g.World) })
			g.OnLost(func(sightline.PlayerID, sightline.Entity) { w.pass("OnLost", g.World) })
			g.AddSystem(func(sim *sightline.Sim) {
				w.pass("system", g.World)
				for range sightline.All[purse](sim) {
					secret := sim.Spawn(func(e sightline.Entity) { sightline.Set(sim, e, health{66}) })
					sim.Spawn(func(e sightline.Entity) {
						sightline.Set(sim, e, health{67})
						w.pass("a spawn that waited", g.World)
						sim.HideFrom(ada.ID, e)
					})
					sim.HideFrom(ada.ID, secret)
					w.pass("All", nil)
				}
			})

			var cheers []cheer
			ada.OnConnect(func() { w.pass("OnConnect", ada.World) })
			ada.OnSpawned(func(e sightline.Entity) {
				assert.Less(t, sightline.Get[health](ada, e).Points, 5, "a secret leaked")
				w.pass("OnSpawned", ada.World)
			})
			ada.OnRemoved(func(sightline.Entity, sightline.Reason) { w.pass("OnRemoved", ada.World) })
			sightline.OnChanged[ledger](ada.Client, func(sightline.Entity) { w.pass("OnChanged", ada.World) })
			sightline.OnEvent(ada.Client, func(c cheer) {
				cheers = append(cheers, c)
				w.pass("OnEvent", ada.World)
			})
			sightline.ProvideInput(ada.Client, func(sightline.Entity) (nudge, bool) {
				w.pass("ProvideInput", ada.World)
				return nudge{}, true
			})
			ada.AddSystem(func(*sightline.Sim) { w.pass("client system", ada.World) })
			ada.Predict(pawn, false)

			var panics []any
			for tick := range 30 {
				if tick == 15 {
					g.Despawn(doomed)
					sightline.Get[ledger](g, pawn).Lines[0] = 2
					require.NoError(t, errors.Join(sightline.Emit(g, cheer{1}, sightline.ToEveryone()), sightline.Emit(g, cheer{2}, sightline.ToEveryone())))
				}
				for _, call := range []func() error{g.Tick, ada.Update} {
					if value := recovered(func() { require.NoError(t, call()) }); value != nil {
						panics = append(panics, value)
					}
				}
			}
			assert.Equal(t, []any{place}, panics)
			assert.Equal(t, 1, posted)
			assert.Equal(t, []cheer{{1}, {2}}, cheers)
			assert.ElementsMatch(t, []health{{1}, {2}}, held[health](ada))
			assert.Equal(t, []purse{{7}}, held[purse](ada))
			assert.Equal(t, []ledger{{[8]byte{2, 1}}}, held[ledger](ada))
		})
	}
}

func TestAClientReadsAgainWhatItsReadFunctionPanickedOn(t *testing.T) {
	for _, place := range []string{"read", "read a difference"} {
		server, client := &tripwire{}, &tripwire{place: place}
		g := sightlinetest.New(t, server.schema())
		e, player := g.Spawn(nil), g.AddPlayer()
		serverEnd, clientEnd := transport.Pipe()
		require.NoError(t, g.Connect(player, serverEnd))
		c, err := sightline.NewClient(sightline.NewWorld(), client.schema(), clientEnd, sightline.OnFault(func(error) {}))
		require.NoError(t, err)
		for line := range byte(3) {
			sightline.Set(g, e, ledger{[8]byte{line, 9}})
			for range 4 {
				g.Step(1)
				recovered(func() { require.NoError(t, c.Update()) })
			}
			assert.Equal(t, []ledger{{[8]byte{line, 9}}}, held[ledger](c), place)
		}
		assert.True(t, client.tripped, place)
	}
}

func TestAPanicInACommandsHandlerEndsThatClientAlone(t *testing.T) {
	schema := newSchema()
	sightline.RegisterCommand[shove](schema)
	g := sightlinetest.New(t, schema)
	ada, bob := g.Join(transport.Faults{}), g.Join(transport.Faults{})
	var handled []int
	sightline.OnCommand(g.Server, func(_ sightline.PlayerID, s shove) {
		handled = append(handled, s.Number)
		if s.Number == 1 {
			g.World.Query(arche.All())
			panic("the treasure is at 12,7")
		}
	})
	g.Step(3)
	require.NoError(t, errors.Join(sightline.Send(ada.Client, shove{1}), sightline.Send(ada.Client, shove{2}), sightline.Send(bob.Client, shove{3})))
	require.NoError(t, errors.Join(ada.Update(), bob.Update(), g.Tick(), bob.Update()))

	why, _ := errors.AsType[*transport.Closed](ada.Update())
	require.NotNil(t, why)
	assert.Equal(t, transport.HandlerPanicked, why.Code)
	assert.NotContains(t, why.Reason, "treasure")
	assert.Equal(t, []int{1, 3}, handled)
	caught, _ := errors.AsType[*sightline.PanicError](errors.Join(g.TakeFaults()...))
	require.NotNil(t, caught)
	assert.Contains(t, string(caught.Stack), "panic_test.go")
}

func TestAllClosesItsQueryWhenItsBodyPanics(t *testing.T) {
	g := newGame(t)
	g.unit(1)
	recovered(func() {
		for range sightline.All[health](g) {
			panic("boom")
		}
	})
	assert.False(t, g.World.IsLocked())
}

func TestAPlayerIsRemovedThoughOnLeavePanics(t *testing.T) {
	g := sightlinetest.New(t, newSchema())
	ada := g.Join(transport.Faults{})
	g.OnLeave(func(sightline.PlayerID) { panic("boom") })
	g.Step(2)
	assert.Equal(t, "boom", recovered(func() { g.RemovePlayer(ada.ID, "") }))
	g.Step(2)
	assert.Empty(t, g.Players())
}

func TestAnEnginesOwnSchedulerMayGiveATickUp(t *testing.T) {
	g := newGame(t)
	g.unit(1)
	require.NoError(t, g.BeginTick())
	g.World.Query(arche.All())
	require.ErrorContains(t, g.BeginTick(), "must take turns")
	g.Step(3)
	assert.Equal(t, []health{{1}}, held[health](g.client))
}

type panickingConn struct{ transport.Conn }

func (panickingConn) Send([]byte) error { panic("boom") }

func TestAPanicInTheGamesTransportBreaksThatLinkAlone(t *testing.T) {
	g := newGame(t)
	g.unit(1)
	serverEnd, clientEnd := transport.Pipe()
	g.JoinOver(g.AddPlayer(), panickingConn{serverEnd}, clientEnd)
	g.Clients = g.Clients[:1]
	g.Step(3)
	assert.Equal(t, []health{{1}}, held[health](g.client))
	assert.ErrorContains(t, errors.Join(g.TakeFaults()...), "panic: boom")
}
