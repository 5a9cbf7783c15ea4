package sightline

import (
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/engine"
)

// Players lists those in the game, connected or not, by id. A client is not told, so there it is empty.
func (s *Sim) Players() []PlayerID { return s.side.Players() }

// SetTeam puts a player in a team, or with 0 in none, and reports whether there is such a player. On a client it does nothing.
func (s *Sim) SetTeam(player PlayerID, team TeamID) bool { return s.side.SetTeam(player, team) }

// Team returns what SetTeam was last given. A client knows its own player's, as of the last frame. Who else is in which
// team may be a secret, so for others it has 0 unless the game sends a component of its own.
func (s *Sim) Team(player PlayerID) TeamID { return s.side.team(player) }

// SetPawn makes e the one entity that stands for a player in audience rules and for [Near]. The zero entity leaves the
// player without one. It reports whether there is such a player. On a client it does nothing.
func (s *Sim) SetPawn(player PlayerID, e Entity) bool {
	if ecs.IsPlaceholder(e) {
		s.await(e, func(e Entity) { s.SetPawn(player, e) })
		return s.side.hasPlayer(player)
	}
	return s.side.Call(engine.MakePawn, player, e)
}

// Pawn returns a player's pawn, or the zero entity. A client knows only its own player's, while it receives it. A
// cluster's worker knows of those that it held at the last commit, ghosts included.
func (s *Sim) Pawn(player PlayerID) Entity { return s.side.pawn(player) }
