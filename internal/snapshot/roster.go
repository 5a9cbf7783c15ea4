package snapshot

import (
	"cmp"
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/dense"
)

// Player is a player as of the last commit.
type Player struct {
	ID ecs.PlayerID
	// Index is small, and is given out again after the commit that reported the player gone.
	Index uint32
	// FormerTeam differs from Team in the commit that changed it.
	Team, FormerTeam ecs.TeamID
	Gone             bool

	wantsTeam ecs.TeamID
	leaving   bool
}

// Roster holds the players. Its calls record wishes, which the next commit carries out.
type Roster struct {
	// Players are in the order of their ids.
	Players                []*Player
	Joined, Left, Reteamed []*Player
	// Missing is set on a cluster's node, whose roster has only the players that it deals with. Known calls it for any
	// other, and it may Enrol the player.
	Missing func(ecs.PlayerID)

	byID        dense.Table[*Player]
	teams       map[ecs.TeamID][]*Player
	waiting     []*Player
	lastID      ecs.PlayerID
	freeIndexes []uint32
	indexes     uint32
}

// Add makes a player.
func (r *Roster) Add() ecs.PlayerID {
	r.lastID++
	r.Enrol(r.lastID)
	return r.lastID
}

// SkipIDs has Add give out only ids above last.
func (r *Roster) SkipIDs(last ecs.PlayerID) { r.lastID = max(r.lastID, last) }

// Enrol adds a player whose id a cluster chose. It does nothing if the roster has the player, even as one who is leaving.
func (r *Roster) Enrol(id ecs.PlayerID) {
	if kept := r.byID.Put(uint32(id)); *kept == nil {
		*kept = &Player{ID: id}
		r.waiting = append(r.waiting, *kept)
	}
}

// Known reports whether a player has been added and not removed, committed or not.
func (r *Roster) Known(id ecs.PlayerID) bool {
	p := r.byID.Get(uint32(id))
	if p == nil && r.Missing != nil && id != 0 && id != ecs.AbsentPlayer {
		r.Missing(id)
		p = r.byID.Get(uint32(id))
	}
	return p != nil && !p.leaving
}

// Remove reports whether the player was known.
func (r *Roster) Remove(id ecs.PlayerID) bool {
	return r.wish(id, func(p *Player) { p.leaving = true })
}

// SetTeam reports whether the player is known.
func (r *Roster) SetTeam(id ecs.PlayerID, team ecs.TeamID) bool {
	return r.wish(id, func(p *Player) { p.wantsTeam = team })
}

// WantedTeam returns what SetTeam was last given.
func (r *Roster) WantedTeam(id ecs.PlayerID) ecs.TeamID {
	if !r.Known(id) {
		return 0
	}
	return r.byID.Get(uint32(id)).wantsTeam
}

func (r *Roster) wish(id ecs.PlayerID, change func(*Player)) bool {
	if !r.Known(id) {
		return false
	}
	p := r.byID.Get(uint32(id))
	change(p)
	r.waiting = append(r.waiting, p)
	return true
}

// Find returns nil unless the player was in the game at the last commit.
func (r *Roster) Find(id ecs.PlayerID) *Player {
	if p := r.byID.Get(uint32(id)); p != nil && p.Index != 0 {
		return p
	}
	return nil
}

// Team lists a team's players. No team has none.
func (r *Roster) Team(team ecs.TeamID) []*Player { return r.teams[team] }

// Allies lists a player and their team mates, in buffer if there is no team.
func (r *Roster) Allies(id ecs.PlayerID, buffer *[1]*Player) []*Player {
	buffer[0] = r.Find(id)
	switch {
	case buffer[0] == nil:
		return nil
	case buffer[0].Team == 0:
		return buffer[:]
	}
	return r.teams[buffer[0].Team]
}

// Allied reports whether owner is p or a team mate.
func (r *Roster) Allied(p *Player, owner ecs.PlayerID) bool {
	if owner == p.ID || p.Team == 0 {
		return owner == p.ID
	}
	other := r.Find(owner)
	return other != nil && other.Team == p.Team
}

func (r *Roster) commit() {
	for _, p := range r.Left {
		r.freeIndexes = append(r.freeIndexes, p.Index)
	}
	for _, p := range r.Reteamed {
		p.FormerTeam = p.Team
	}
	r.Joined, r.Left, r.Reteamed = r.Joined[:0], r.Left[:0], r.Reteamed[:0]
	r.Apply()
}

// Apply carries out the wishes so far as part of the commit under way, until visibility has read the roster.
func (r *Roster) Apply() {
	if len(r.waiting) == 0 {
		return
	}
	for _, p := range r.waiting {
		if p.Index == 0 {
			r.admit(p)
		}
		if p.leaving && !p.Gone {
			p.Gone, p.wantsTeam, r.Left = true, 0, append(r.Left, p)
			r.byID.Delete(uint32(p.ID))
		}
		if p.wantsTeam != p.Team {
			r.changeTeam(p)
		}
	}
	r.waiting = r.waiting[:0]
	if len(r.Left) > 0 {
		r.Players = slices.DeleteFunc(r.Players, func(p *Player) bool { return p.Gone })
	}
}

func (r *Roster) admit(p *Player) {
	if len(r.freeIndexes) == 0 {
		r.indexes++
		r.freeIndexes = append(r.freeIndexes, r.indexes)
	}
	p.Index = dense.Pop(&r.freeIndexes)
	at, _ := slices.BinarySearchFunc(r.Players, p.ID, func(q *Player, id ecs.PlayerID) int { return cmp.Compare(q.ID, id) })
	r.Players, r.Joined = slices.Insert(r.Players, at, p), append(r.Joined, p)
}

func (r *Roster) changeTeam(p *Player) {
	if r.teams == nil {
		r.teams = map[ecs.TeamID][]*Player{}
	}
	r.teams[p.Team] = slices.DeleteFunc(r.teams[p.Team], func(q *Player) bool { return q == p })
	if len(r.teams[p.Team]) == 0 {
		delete(r.teams, p.Team)
	}
	p.Team = p.wantsTeam
	if p.Team != 0 {
		r.teams[p.Team] = append(r.teams[p.Team], p)
	}
	r.Reteamed = append(r.Reteamed, p)
}
