package node

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sightline/sightline/cluster/internal/letter"
	"github.com/sightline/sightline/cluster/internal/store"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/systems/visibility"
)

func TestAWatchThatWasStoredWithoutPrivateIsRead(t *testing.T) {
	type stored struct {
		Player ecs.PlayerID
		Team   ecs.TeamID
		All    bool
	}
	assert.Equal(t, visibility.Watch{Team: 3}, parseWatch(codec.Marshal(nil, &stored{Team: 3}, nil)))
	assert.Equal(t, visibility.Watch{}, parseWatch(nil))
}

func TestWhomAGatewayServesAndIsGranted(t *testing.T) {
	const here, there = 1, 3
	d := newDirectory(&Clock{})
	add := func(id ecs.PlayerID, gateway uint64, team ecs.TeamID, watch visibility.Watch) {
		p := d.Presume(id)
		p.Gateway, p.Team, p.Watch = gateway, team, watch
		d.index(p)
	}
	add(1, there, 7, visibility.Watch{})
	add(2, there, 7, visibility.Watch{})
	answers := func() []bool {
		return []bool{d.Serves(here, 1, false), d.Serves(here, 2, false), d.Serves(here, 2, true), d.Grants(here, 1, false), d.Grants(here, 2, false), d.Grants(here, 2, true)}
	}
	assert.NotContains(t, answers(), true)
	add(3, here, 0, visibility.Watch{Player: 1})
	assert.Equal(t, []bool{true, false, true, false, false, false}, answers())
	add(4, here, 0, visibility.Watch{Player: 1, Private: true})
	assert.Equal(t, []bool{true, false, true, true, false, true}, answers())
	d.remove(3)
	d.remove(4)
	assert.NotContains(t, answers(), true)
	assert.False(t, d.HasSpectators())
	assert.Nil(t, d.Presume(3), "a player who has left stays gone")
}

func TestMailWaitsForItsRegionToHaveAWorker(t *testing.T) {
	clock, members := newClock(10, time.Second), newMembers(false, 2, func(uint16) {})
	network := &Network{members: members, clock: clock, byID: map[uint64]*Peer{}}
	var lost []ecs.PlayerID
	m := &Mailer{
		network: network, members: members, clock: clock,
		holds: func(uint16) bool { return false }, loseInput: func(id ecs.PlayerID) { lost = append(lost, id) },
	}
	m.Route(letter.Letter{Kind: letter.Input, Player: 5, Region: 1})
	m.Route(letter.Letter{Kind: letter.Command, Player: 6, Region: 1})
	m.Route(letter.Letter{Kind: letter.Join, Player: 7, Region: 1})
	clock.Tick += clock.Second + 1

	worker := network.add(2, nil)
	members.FollowRegion(1, store.Change{Value: []byte("2"), Revision: 1})
	m.Reroute()
	assert.Equal(t, []ecs.PlayerID{5}, lost, "an input is of no use after a second")
	assert.Empty(t, m.Unrouted)

	network.remove(worker)
	m.recall(worker)
	require.Len(t, m.Unrouted, 1)
	assert.Equal(t, letter.Join, m.Unrouted[0].Kind, "a command is left to its gateway")
}
