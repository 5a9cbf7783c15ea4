package cluster

import (
	"maps"
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/systems/visibility"
	"github.com/sightline/sightline/transport"
)

// directory is every player of the cluster, as JetStream has them. A node's server hears only of those that it meets.
type directory struct {
	players map[ecs.PlayerID]*player
	byToken map[tokenHash]ecs.PlayerID
	// teamSeats counts a team's players at a gateway.
	teamSeats  map[teamAt]int
	spectators map[uint64][]*player // by gateway
	// departed has the tick at which each lately left, and presumed that at which one with no seat was first named.
	// removals has that at which this node left it to a gateway to end a seat.
	departed, presumed, removals map[ecs.PlayerID]uint64
	met                          map[ecs.PlayerID]bool
}

type teamAt struct {
	team    ecs.TeamID
	gateway uint64
}

type player struct {
	id ecs.PlayerID
	seat
	revision uint64 // of the seat, or 0 until that has come
	// ending is set while the gateway finds out whether the session that timed out was still its own.
	ending bool
	// inputsTo is, on the player's gateway, the worker that the last input went to.
	inputsTo uint64

	team   ecs.TeamID
	watch  visibility.Watch
	budget int
	facts  [goneFact]fact
}

// leaving is what a player who is removed is told.
type leaving = transport.Closed

var removed = leaving{Code: transport.Left, Reason: "the game removed the player"}

func playerOf(number string) ecs.PlayerID { return ecs.PlayerID(parseNumber([]byte(number))) }

func (d *directory) initDirectory() {
	*d = directory{
		map[ecs.PlayerID]*player{}, map[tokenHash]ecs.PlayerID{}, map[teamAt]int{}, map[uint64][]*player{},
		map[ecs.PlayerID]uint64{}, map[ecs.PlayerID]uint64{}, map[ecs.PlayerID]uint64{}, map[ecs.PlayerID]bool{},
	}
}

// presume returns nil for a player who has left. Another node may name one before the seat has come.
func (n *node) presume(id ecs.PlayerID) *player {
	if _, left := n.departed[id]; n.players[id] == nil && !left && id != 0 {
		n.players[id], n.presumed[id] = &player{id: id}, n.tick
	}
	return n.players[id]
}

func (d *directory) index(p *player, by int) {
	at := teamAt{p.team, p.Gateway}
	if d.teamSeats[at] += by; d.teamSeats[at] == 0 {
		delete(d.teamSeats, at)
	}
	for _, token := range p.Tokens {
		if delete(d.byToken, token); by > 0 && token != (tokenHash{}) {
			d.byToken[token] = p.id
		}
	}
	if p.watch != (visibility.Watch{}) && by > 0 {
		d.spectators[p.Gateway] = append(d.spectators[p.Gateway], p)
	} else if p.watch != (visibility.Watch{}) {
		d.spectators[p.Gateway] = slices.DeleteFunc(d.spectators[p.Gateway], func(other *player) bool { return other == p })
	}
}

func (n *node) change(p *player, edit func()) {
	before := *p
	n.index(p, -1)
	edit()
	if n.index(p, +1); n.met[p.id] && p.team != before.team {
		n.inner.Snap.Roster.SetTeam(p.id, p.team)
	}
	n.role.playerChanged(p, &before)
}

func (n *node) depart(id ecs.PlayerID, why leaving) {
	p := n.players[id]
	if _, known := n.departed[id]; !known {
		n.departed[id] = n.tick
	}
	if p != nil {
		n.index(p, -1)
		delete(n.players, id)
		delete(n.presumed, id)
		n.role.playerLeft(p, why)
	}
}

// hosts reports that a gateway has a player, or with allies, anyone of that team.
func (d *directory) hosts(gateway uint64, id ecs.PlayerID, allies bool) bool {
	p := d.players[id]
	return p != nil && (p.Gateway == gateway || allies && p.team != 0 && d.teamSeats[teamAt{p.team, gateway}] > 0)
}

// serves is hosts, but counts those whom the gateway's spectators follow.
func (d *directory) serves(gateway uint64, id ecs.PlayerID, allies bool) bool {
	p := d.players[id]
	switch {
	case p == nil:
		return false
	case p.Gateway == gateway, allies && d.servesTeam(gateway, p.team):
		return true
	}
	return slices.ContainsFunc(d.spectators[gateway], func(s *player) bool {
		return s.watch.Player == id || p.team != 0 && s.watch.Team == p.team
	})
}

func (d *directory) servesTeam(gateway uint64, team ecs.TeamID) bool {
	return team != 0 && (d.teamSeats[teamAt{team, gateway}] > 0 || slices.ContainsFunc(d.spectators[gateway], func(s *player) bool {
		followed := d.players[s.watch.Player]
		return s.watch.Team == team || followed != nil && followed.team == team
	}))
}

func (d *directory) seesAll(gateway uint64) bool {
	return slices.ContainsFunc(d.spectators[gateway], func(s *player) bool { return s.watch.All })
}

// Players lists the whole cluster's.
func (n *node) Players() []ecs.PlayerID { return slices.Sorted(maps.Keys(n.players)) }
