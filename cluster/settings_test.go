package cluster

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/cluster/internal/node"
	"github.com/sightline/sightline/cluster/internal/store"
	"github.com/sightline/sightline/sightlinetest"
)

// newCamp has an outsider, and in the east a spy whom only team 7 receives.
func newCamp(t *testing.T) (*rig, *sightlinetest.Client) {
	rig := newRig(t, gameConfig(2), 2, 1)
	outsider, member, east := rig.join(0), rig.join(0), rig.Workers[1].Server
	east.SetTeam(member.ID, 7)
	spy := spawnAt(east.Sim, 1, 15)
	sightline.Set(east, spy, sightline.ScopeTeam)
	sightline.Set(east, spy, sightline.Owner{Player: member.ID})
	rig.step(3)
	require.Len(t, view(member), 1)
	require.Empty(t, view(outsider))
	return rig, outsider
}

// The worker dies after it has stored the tick, and before it has sent or written anything else.
func TestACrashUndoesNoTeamWatchOrBudget(t *testing.T) {
	rig, c := newCamp(t)
	spectator, west, heir := rig.join(0), rig.Workers[0], rig.nodes[1]
	rig.step(3)
	require.NoError(t, rig.deliver())
	west.Server.SetTeam(c.ID, 7)
	west.Server.SetBudget(c.ID, 5000)
	west.Server.Spectate(spectator.ID, sightline.Watch{Team: 7})
	logged := func() uint64 {
		_, chunks, _ := heir.Store.Journals.Read(t.Context(), store.Log(west.w.Members.Self, 0))
		return store.Last(chunks)
	}
	before := logged()
	require.NoError(t, west.w.Advance())
	require.Eventually(t, func() bool { return logged() > before }, time.Minute, time.Millisecond)
	west.w.Store.Close()

	_, err := heir.Store.Values.Edit(t.Context(), node.RegionKey(0), func([]byte) ([]byte, bool) { return fmt.Append(nil, heir.Members.Self), true })
	require.NoError(t, err)
	rig.Workers, rig.nodes, rig.flushed = rig.Workers[1:], rig.nodes[1:], rig.flushed[1:]
	rig.step(5)
	assert.Len(t, view(c), 1)
	assert.Len(t, view(spectator), 1)
	assert.Equal(t, 5000, rig.Gateways[0].g.Directory.Players[c.ID].Budget)

	config := gameConfig(2)
	config.Lease, config.local, config.NATS = localLease, true, []nats.Option{nats.InProcessServer(rig.embedded.server)}
	late, err := NewGateway(t.Context(), config)
	require.NoError(t, err)
	defer late.g.Store.Close()
	late.g.Clock.Tick = heir.Clock.Tick
	late.g.Receive()
	found := late.g.Directory.Players
	assert.Equal(t, []any{sightline.TeamID(7), 5000, sightline.Watch{Team: 7}}, []any{found[c.ID].Team, found[c.ID].Budget, found[spectator.ID].Watch})
}

func TestNoClientFeelsATeamWhoseTickIsNotStored(t *testing.T) {
	rig, c := newCamp(t)
	west := rig.Workers[0].Server
	require.NoError(t, rig.Settle())
	rig.seal(0)
	west.Do(func() { west.SetTeam(c.ID, 7) })
	rig.game.Step(1)
	require.ErrorContains(t, errors.Join(rig.faults...), "goes back to its last stored tick")
	rig.faults = nil
	rig.step(25)
	assert.Empty(t, view(c))

	west.SetTeam(c.ID, 7) // as when the tick runs again
	rig.step(2)
	assert.Len(t, view(c), 1)
}

// A gateway runs some ticks behind the workers, but hears from JetStream at once.
func TestATeamCountsNoSoonerThanTheHidesOfItsTick(t *testing.T) {
	rig, c := newCamp(t)
	east := rig.Workers[1].Server
	c.OnSpawned(func(sightline.Entity) { t.Error("the spy was sent") })
	for tick := range 3 {
		if tick == 2 {
			east.Do(func() {
				east.SetTeam(c.ID, 7)
				east.HideFrom(c.ID, tagged(east, 1))
			})
		}
		require.NoError(t, errors.Join(rig.Workers[0].w.Advance(), rig.Workers[1].w.Advance(), rig.deliver()))
	}
	rig.step(6)
	assert.EqualValues(t, 7, rig.Gateways[0].Server.Team(c.ID))
}
