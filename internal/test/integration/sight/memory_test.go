package sight

import (
	"bytes"
	"maps"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/sightlinetest"
	"github.com/sightline/sightline/systems/visibility"
	"github.com/sightline/sightline/transport"
)

type attack struct{ Target sightline.Entity }

// siege is a player whose scout has seen a remembered keep with a gate, and has just walked away.
type siege struct {
	*sightlinetest.Game
	client            *sightlinetest.Client
	scout, keep, gate sightline.Entity
	local             sightline.Entity // the keep on the client
	removals          []sightline.Reason
	attacked          []sightline.Entity
}

func newSiege(t *testing.T, faults transport.Faults, seed uint64) *siege {
	schema := sightline.NewSchema()
	sightline.Replicate[label](schema)
	sightline.RegisterCommand[attack](schema)
	s := &siege{Game: sightlinetest.New(t, schema, sightline.DefaultScope(sightline.ScopeSight))}
	s.Seed = seed
	s.client = s.Join(faults)
	s.scout, s.keep = spawnAt(s.Game, 0), spawnAt(s.Game, 5)
	s.gate, _ = s.SpawnPiece(s.keep, nil)
	sightline.Set(s, s.scout, sightline.Owner{Player: s.client.ID})
	sightline.Set(s, s.scout, sightline.Sight{Radius: 10})
	sightline.Set(s, s.keep, sightline.Remembered{})
	sightline.Set(s, s.keep, label{Health: 100})
	s.client.OnRemoved(func(_ sightline.Entity, why sightline.Reason) { s.removals = append(s.removals, why) })
	// A game's answer to an order shows, as when a unit sets off.
	sightline.OnCommand(s.Server, func(_ sightline.PlayerID, order attack) {
		if s.attacked = append(s.attacked, order.Target); !order.Target.IsZero() {
			sightline.Get[sightline.Position](s, s.scout).Y++
		}
	})
	s.Step(40)
	for e := range sightline.All[label](s.client) {
		s.local = e
	}
	require.False(t, s.local.IsZero())
	s.walkTo(100)
	return s
}

func spawnAt(g *sightlinetest.Game, x float64) sightline.Entity {
	return g.Spawn(func(e sightline.Entity) { sightline.Set(g, e, sightline.Position{X: x}) })
}

func (s *siege) walkTo(x float64) {
	sightline.Get[sightline.Position](s, s.scout).X = x
	s.Step(1)
}

func (s *siege) isStale() bool { return sightline.Get[sightline.Stale](s.client, s.local) != nil }

func (s *siege) raze(wanted bool) {
	if wanted {
		s.Despawn(s.keep)
	}
	s.Step(1)
}

func TestCommandsDoNotTellWhetherARememberedObjectStands(t *testing.T) {
	sightlinetest.RequireSecret(t, func(razed bool) *sightlinetest.Client {
		s := newSiege(t, transport.Faults{}, 0)
		s.raze(razed)
		for range 70 {
			require.NoError(t, sightline.Send(s.client.Client, attack{s.local}))
			s.Step(1)
		}
		s.Step(2)
		assert.Equal(t, make([]sightline.Entity, 70), s.attacked)
		return s.client
	})
}

func TestACommandNamesARememberedObjectOnceItIsSeenAgain(t *testing.T) {
	s := newSiege(t, transport.Faults{}, 0)
	s.walkTo(0)
	require.NoError(t, sightline.Send(s.client.Client, attack{s.local}))
	s.Step(2)
	assert.Equal(t, []sightline.Entity{s.keep}, s.attacked)
}

// tap keeps all that the server sends.
type tap struct {
	transport.Conn
	sent [][]byte
}

func (c *tap) Send(packet []byte) error {
	c.sent = append(c.sent, bytes.Clone(packet))
	return c.Conn.Send(packet)
}

func TestAResumeKeepsMemoriesAndTellsNothing(t *testing.T) {
	resume := func(razed bool) (*siege, [][]byte) {
		s := newSiege(t, transport.Faults{}, 0)
		s.client.Link.SetFaults(transport.Faults{Loss: 1}, transport.Faults{Loss: 1})
		s.raze(razed)
		s.Step(5)
		serverEnd, clientEnd := transport.Pipe()
		tapped := &tap{Conn: serverEnd}
		require.NoError(t, s.Connect(s.client.ID, tapped))
		require.NoError(t, s.client.Reconnect(clientEnd))
		s.Step(5)
		require.True(t, s.client.Connected() && s.isStale() && s.Explain(s.client.ID, s.keep).Stale)
		return s, tapped.sent
	}
	razed, sentIfRazed := resume(true)
	standing, sentIfStanding := resume(false)
	assert.NotEmpty(t, sentIfRazed)
	assert.Equal(t, sentIfStanding, sentIfRazed)
	razed.walkTo(0)
	standing.walkTo(0)
	assert.Equal(t, []sightline.Reason{sightline.Destroyed, sightline.Destroyed}, razed.removals)
	assert.Empty(t, standing.removals)
	assert.False(t, standing.isStale())
}

func TestANewClientHasNoMemoriesAndIsToldNothing(t *testing.T) {
	sightlinetest.RequireSecret(t, func(razed bool) *sightlinetest.Client {
		s := newSiege(t, transport.Faults{}, 0)
		s.raze(razed)
		serverEnd, clientEnd := transport.Pipe()
		c := s.JoinOver(s.client.ID, serverEnd, clientEnd)
		s.Step(3)
		for range sightline.All[label](c) {
			t.Error("the new client was sent the keep")
		}
		assert.True(t, c.Connected())
		assert.False(t, s.Explain(c.ID, s.keep).Stale)
		return c
	})
}

func TestWhatARememberedObjectDidUnseenStaysSecret(t *testing.T) {
	sightlinetest.RequireSecret(t, func(wandered bool) *sightlinetest.Client {
		s := newSiege(t, transport.Faults{}, 0)
		for _, y := range []float64{30, 0} {
			if wandered {
				sightline.Get[sightline.Position](s, s.keep).Y = y
				sightline.Get[label](s, s.keep).Health--
			}
			s.Step(1)
		}
		s.raze(true)
		s.walkTo(0)
		assert.Equal(t, []sightline.Reason{sightline.Destroyed, sightline.Destroyed}, s.removals)
		return s.client
	})
}

func TestTheFateOfARememberedObjectThatLeftStaysSecret(t *testing.T) {
	sightlinetest.RequireSecret(t, func(razed bool) *sightlinetest.Client {
		s := newSiege(t, transport.Faults{}, 0)
		sightline.Get[sightline.Position](s, s.keep).Y = 300
		s.Step(1)
		s.raze(razed)
		s.walkTo(0)
		assert.Equal(t, []sightline.Reason{sightline.Hidden, sightline.Hidden}, s.removals)
		return s.client
	})
}

func TestMemoriesOutlastABadLink(t *testing.T) {
	for seed := range uint64(20) {
		s := newSiege(t, transport.Faults{Loss: 0.3, Repeat: 0.2, Reorder: 0.3, Delay: 1}, seed)
		for i := range int(seed) {
			sightline.Get[label](s, s.keep).Health--
			s.walkTo(float64(100 * (i / 2 % 2)))
		}
		s.walkTo(0)
		s.Step(30)
		require.False(t, s.isStale())
		require.Equal(t, sightline.Get[label](s, s.keep), sightline.Get[label](s.client, s.local))
		s.walkTo(100)
		s.raze(true)
		s.Step(30)
		require.True(t, s.isStale() && len(s.removals) == 0)
		s.walkTo(0)
		s.Step(30)
		require.Equal(t, []sightline.Reason{sightline.Destroyed, sightline.Destroyed}, s.removals)
	}
}

func TestAHiddenRememberedObjectsDeathIsSecret(t *testing.T) {
	for name, hide := range map[string]func(*siege){
		"a hide":                      func(s *siege) { s.HideFrom(s.client.ID, s.keep); s.Step(1) },
		"a hide in the tick it falls": func(s *siege) { s.HideFrom(s.client.ID, s.keep) },
		"a list":                      func(s *siege) { sightline.Set(s, s.keep, sightline.ScopeListed); s.Step(1) },
		"a team":                      func(s *siege) { sightline.Set(s, s.keep, sightline.ScopeTeam); s.Step(1) },
	} {
		t.Run(name, func(t *testing.T) {
			sightlinetest.RequireSecret(t, func(razed bool) *sightlinetest.Client {
				s := newSiege(t, transport.Faults{}, 0)
				hide(s)
				s.raze(razed)
				s.walkTo(0)
				assert.Equal(t, []sightline.Reason{sightline.Hidden, sightline.Hidden}, s.removals)
				return s.client
			})
		})
	}
}

func TestASpectatorRemembersNothing(t *testing.T) {
	s := newSiege(t, transport.Faults{}, 0)
	spectator := s.Join(transport.Faults{})
	s.Spectate(spectator.ID, sightline.Watch{All: true})
	s.Step(2)
	require.True(t, s.Receives(spectator.ID, s.keep))
	s.Spectate(spectator.ID, sightline.Watch{})
	s.Step(2)
	for range sightline.All[label](spectator) {
		t.Error("it kept the keep")
	}
}

func TestTheOldestMemoriesMakeRoom(t *testing.T) {
	s := newSiege(t, transport.Faults{}, 0)
	c, removed := s.Join(transport.Faults{}), 0
	c.OnRemoved(func(_ sightline.Entity, why sightline.Reason) {
		if why == sightline.Hidden {
			removed++
		}
	})
	player := c.ID
	remember := func(entities int) (roots []sightline.Entity) {
		for range entities / 64 {
			root := spawnAt(s.Game, 1000)
			for range 63 {
				_, _ = s.SpawnPiece(root, nil)
			}
			sightline.Set(s, root, sightline.Remembered{})
			roots = append(roots, root)
		}
		eye := spawnAt(s.Game, 1000)
		sightline.Set(s, eye, sightline.Owner{Player: player})
		sightline.Set(s, eye, sightline.Sight{Radius: 1})
		s.Step(40)
		s.Despawn(eye)
		s.Step(20)
		return roots
	}
	roots := remember(visibility.MaxRemembered)
	require.True(t, s.Explain(player, roots[0]).Stale, "at the limit")
	newest := remember(64)[0]
	assert.False(t, s.Explain(player, roots[0]).Stale)
	assert.True(t, s.Explain(player, roots[len(roots)/4]).Stale)
	assert.True(t, s.Explain(player, newest).Stale)
	assert.Equal(t, visibility.MaxRemembered/8+64, removed)
}

func TestAHideInTheTickOfADeathCountsThoughItsIDIsUsedAgain(t *testing.T) {
	s := newSiege(t, transport.Faults{}, 0)
	s.HideFrom(s.client.ID, s.keep)
	s.Despawn(s.keep)
	for range 2 { // they take the ids of the keep and its gate
		s.HideFrom(s.client.ID, spawnAt(s.Game, 5))
	}
	s.Step(1)
	s.walkTo(0)
	assert.Equal(t, []sightline.Reason{sightline.Hidden, sightline.Hidden}, s.removals)
}

func TestExplainSaysRememberedExactlyIfTheClientHasACopy(t *testing.T) {
	lost := transport.Faults{Loss: 1}
	for name, outage := range map[string][2]transport.Faults{"frames": {lost, {}}, "acks": {{}, lost}, "both": {lost, lost}} {
		for _, ticks := range []int{1, 3, 40} {
			s := newSiege(t, transport.Faults{}, 0)
			s.Step(10)
			tower := spawnAt(s.Game, 8)
			sightline.Set(s, tower, sightline.Remembered{})
			sightline.Set(s, tower, label{Health: 1})
			flag, _ := s.SpawnPiece(s.keep, func(e sightline.Entity) { sightline.Set(s, e, label{Health: 2}) })
			s.client.Link.SetFaults(outage[0], outage[1])
			s.walkTo(0)
			s.Step(ticks)
			s.walkTo(100)
			s.client.Link.SetFaults(transport.Faults{}, transport.Faults{})
			s.Step(120)

			held := map[int]bool{}
			for _, l := range sightline.All[label](s.client) {
				held[int(l.Health)] = true
			}
			assert.True(t, held[100], "a copy from before the outage stays")
			for health, e := range map[int]sightline.Entity{100: s.keep, 1: tower, 2: flag} {
				assert.Equal(t, held[health], s.Explain(s.client.ID, e).Stale, "%s lost for %d ticks: %d", name, ticks, health)
			}
			s.walkTo(0)
			s.Step(10)
			assert.Len(t, maps.Collect(sightline.All[label](s.client)), 3)
		}
	}
}
