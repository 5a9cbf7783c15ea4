package node

import (
	"cmp"
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/session"
	"github.com/sightline/sightline/systems/visibility"
	"github.com/sightline/sightline/transport"
)

// Directory is every player of the cluster, as JetStream has them.
type Directory struct {
	// Players has them all.
	Players map[ecs.PlayerID]*Player
	// ByToken finds whose session a token resumes.
	ByToken map[TokenHash]ecs.PlayerID

	clock *Clock
	// identities keeps a player's for as long as departed does, since the game's OnLeave comes later.
	identities session.Identities
	identified func(ecs.PlayerID, string)
	reteamed   func(*Player)
	listener   PlayerListener
	// teamSizes counts a team's players at a gateway.
	teamSizes  map[teamAt]int
	spectators map[uint64][]*Player // by gateway
	// departed has the tick at which each lately left, and presumed that at which one with no session was first named.
	departed, presumed map[ecs.PlayerID]uint64
	leavers            map[ecs.PlayerID]leaver
}

// A leaver is the stored identity of a player who has left, with the tick at which this node learnt it.
type leaver struct {
	identity string
	tick     uint64
}

type teamAt struct {
	team    ecs.TeamID
	gateway uint64
}

// Player is what every node knows of one.
type Player struct {
	ID ecs.PlayerID
	Session
	// Revision is that of the Session, or 0 until that has come.
	Revision uint64
	// Ending is set while a gateway finds out whether the session that timed out was still its own.
	Ending bool

	Team  ecs.TeamID
	Watch visibility.Watch
	// Budget counts if HasBudget.
	Budget    int
	HasBudget bool
	// settings are those in force. They differ from the lasting ones only on a worker that has yet to store its tick.
	settings, lasting [goneSetting]setting
}

// Spectates reports a player who gets the view of others.
func (p *Player) Spectates() bool { return p.Watch.All || p.Watch.Player != 0 || p.Watch.Team != 0 }

// MayBeAt reports the player's gateway, or any while the session of one who has only just joined has yet to come.
func (p *Player) MayBeAt(peer *Peer) bool {
	return peer.Gateway && (p.Gateway == peer.Node || p.Revision == 0)
}

func newDirectory(clock *Clock) *Directory {
	return &Directory{
		Players: map[ecs.PlayerID]*Player{}, ByToken: map[TokenHash]ecs.PlayerID{}, clock: clock, teamSizes: map[teamAt]int{},
		spectators: map[uint64][]*Player{}, departed: map[ecs.PlayerID]uint64{}, presumed: map[ecs.PlayerID]uint64{},
		leavers: map[ecs.PlayerID]leaver{},
	}
}

// Presume returns nil for a player who has left. Another node may name one before the session has come.
func (d *Directory) Presume(id ecs.PlayerID) *Player {
	if _, left := d.departed[id]; d.Players[id] == nil && !left && id != 0 && id != ecs.AbsentPlayer {
		d.Players[id], d.presumed[id] = &Player{ID: id}, d.clock.Tick
	}
	return d.Players[id]
}

// Identify notes the identity of a player who is in the game.
func (d *Directory) Identify(id ecs.PlayerID, identity string) {
	if d.Players[id] == nil {
		return
	}
	isNews := d.identities.Add(id, identity)
	if isNews {
		d.identified(id, identity)
	}
}

func (d *Directory) identityOf(id ecs.PlayerID) string {
	return cmp.Or(d.identities.Of(id), d.leavers[id].identity)
}

func (d *Directory) followLeaver(id ecs.PlayerID, identity string) {
	if identity == "" {
		delete(d.leavers, id)
	} else {
		d.leavers[id] = leaver{identity, d.clock.Tick}
	}
}

// IdentifyHeir follows a player's OnLeave. The account's next player may have come before it, and gets what it has kept.
func (d *Directory) IdentifyHeir(left ecs.PlayerID) {
	identity := d.identityOf(left)
	if heir := d.Players[d.identities.Find(identity)]; heir != nil && heir.HasAccount {
		d.identified(heir.ID, identity)
	}
}

func (d *Directory) index(p *Player) {
	d.teamSizes[teamAt{p.Team, p.Gateway}]++
	for _, token := range p.Tokens {
		if token != (TokenHash{}) {
			d.ByToken[token] = p.ID
		}
	}
	if p.Spectates() {
		d.spectators[p.Gateway] = append(d.spectators[p.Gateway], p)
	}
}

func (d *Directory) unindex(p *Player) {
	at := teamAt{p.Team, p.Gateway}
	d.teamSizes[at]--
	if d.teamSizes[at] == 0 {
		delete(d.teamSizes, at)
	}
	for _, token := range p.Tokens {
		delete(d.ByToken, token)
	}
	if p.Spectates() {
		d.spectators[p.Gateway] = slices.DeleteFunc(d.spectators[p.Gateway], func(other *Player) bool { return other == p })
	}
	if len(d.spectators[p.Gateway]) == 0 {
		delete(d.spectators, p.Gateway)
	}
}

func (d *Directory) change(p *Player, edit func()) {
	before := *p
	d.unindex(p)
	edit()
	d.index(p)
	if p.Team != before.Team {
		d.reteamed(p)
	}
	d.listener.PlayerChanged(p, &before)
}

func (d *Directory) depart(id ecs.PlayerID, why transport.Closed) {
	if p := d.remove(id); p != nil {
		d.listener.PlayerLeft(p, why)
	}
}

// remove returns the player, if there was one.
func (d *Directory) remove(id ecs.PlayerID) *Player {
	p := d.Players[id]
	if _, known := d.departed[id]; !known {
		d.departed[id] = d.clock.Tick
	}
	if p != nil {
		d.unindex(p)
		d.identities.Retire(id)
		delete(d.Players, id)
		delete(d.presumed, id)
	}
	return p
}

// sweep returns the players whose sessions should have come by now: a checkpoint may name one who left long ago.
func (d *Directory) sweep() (doubtful []ecs.PlayerID) {
	now, timeout := d.clock.Tick, d.clock.Timeout
	for id, tick := range d.departed {
		if tick+4*timeout < now {
			delete(d.departed, id)
			d.identities.Forget(id)
		}
	}
	for id, since := range d.presumed {
		if since+timeout < now {
			d.presumed[id], doubtful = now, append(doubtful, id)
		}
	}
	return doubtful
}

// TeamSize counts a team's players at a gateway.
func (d *Directory) TeamSize(gateway uint64, team ecs.TeamID) int {
	return d.teamSizes[teamAt{team, gateway}]
}

// Grants reports that someone at a gateway may receive a player's private components, or with allies, those of the team.
func (d *Directory) Grants(gateway uint64, id ecs.PlayerID, allies bool) bool {
	p := cmp.Or(d.Players[id], &nobody)
	if p.Gateway == gateway || allies && p.Team != 0 && d.TeamSize(gateway, p.Team) > 0 {
		return true
	}
	return slices.ContainsFunc(d.spectators[gateway], func(s *Player) bool {
		return s.Watch.Private && (s.Watch.All || s.follows(p) || allies && d.followsTeam(s, p.Team))
	})
}

var nobody Player

func (p *Player) follows(other *Player) bool {
	return other.ID != 0 && p.Watch.Player == other.ID || other.Team != 0 && p.Watch.Team == other.Team
}

// followsTeam reports a spectator who follows any player of a team.
func (d *Directory) followsTeam(spectator *Player, team ecs.TeamID) bool {
	return team != 0 && (spectator.Watch.Team == team || cmp.Or(d.Players[spectator.Watch.Player], &nobody).Team == team)
}

// HearsTeam reports a player who gets a team's events: one of the team, or a spectator of it.
func (d *Directory) HearsTeam(p *Player, team ecs.TeamID) bool {
	return team != 0 && (p.Team == team || p.Watch.All || d.followsTeam(p, team))
}

// WithSpectators lists some players, those who follow any of them, and those who watch everything, by id.
func (d *Directory) WithSpectators(ids []ecs.PlayerID) (players []*Player) {
	for _, id := range ids {
		if p := d.Players[id]; p != nil {
			players = append(players, p)
		}
	}
	watched := slices.Clip(players)
	for _, spectators := range d.spectators {
		for _, s := range spectators {
			if s.Watch.All || slices.ContainsFunc(watched, s.follows) {
				players = append(players, s)
			}
		}
	}
	slices.SortFunc(players, func(a, b *Player) int { return cmp.Compare(a.ID, b.ID) })
	return slices.Compact(players)
}

// HasSpectators reports any in the cluster.
func (d *Directory) HasSpectators() bool { return len(d.spectators) > 0 }

// Serves reports that a gateway works out the view of a player, or with allies, of anyone in that team: it has the player,
// or a spectator who follows them.
func (d *Directory) Serves(gateway uint64, id ecs.PlayerID, allies bool) bool {
	p := d.Players[id]
	switch {
	case p == nil:
		return false
	case p.Gateway == gateway, allies && d.ServesTeam(gateway, p.Team):
		return true
	}
	return slices.ContainsFunc(d.spectators[gateway], func(s *Player) bool { return s.follows(p) })
}

// ServesTeam is Serves for any player of a team.
func (d *Directory) ServesTeam(gateway uint64, team ecs.TeamID) bool {
	return team != 0 && (d.TeamSize(gateway, team) > 0 || slices.ContainsFunc(d.spectators[gateway], func(s *Player) bool { return d.followsTeam(s, team) }))
}

// SeesAll reports a gateway with a spectator who watches everything.
func (d *Directory) SeesAll(gateway uint64) bool {
	return slices.ContainsFunc(d.spectators[gateway], func(s *Player) bool { return s.Watch.All })
}

// A PlayerListener hears of each change to the directory.
type PlayerListener interface {
	PlayerChanged(now, before *Player)
	PlayerLeft(p *Player, why transport.Closed)
	// PlayerStayed is for one who was Ending, but has resumed at another gateway.
	PlayerStayed(ecs.PlayerID)
}
