package sightline

import (
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/engine"
)

// Players lists the players in the game, connected or not, in order of id. On a client it is empty.
func (s *Sim) Players() []PlayerID { return s.side.Players() }

// SetTeam puts a player in a team, or in none if team is 0. It reports whether the player exists. On a client it does
// nothing.
func (s *Sim) SetTeam(player PlayerID, team TeamID) bool { return s.side.SetTeam(player, team) }

// Team returns a player's team. A client knows only its own player's, as of the last frame, and returns 0 for the others,
// because their teams may be secret. To show them, replicate a component of your own.
func (s *Sim) Team(player PlayerID) TeamID { return s.side.team(player) }

// SetPawn makes e the player's pawn: the one entity that stands for them in audience rules, [Near] and [SlowBeyond]. The
// zero entity leaves them without one. It reports whether the player exists. On a client it does nothing.
func (s *Sim) SetPawn(player PlayerID, e Entity) bool {
	if ecs.IsPlaceholder(e) {
		s.await(e, func(e Entity) { s.SetPawn(player, e) })
		return s.side.hasPlayer(player)
	}
	return s.side.Call(engine.MakePawn, player, e)
}

// Pawn returns a player's pawn, or the zero entity. A client knows only its own player's, and only while it receives it. A
// cluster's worker knows the pawns that were in its world at the last commit, including ghosts.
func (s *Sim) Pawn(player PlayerID) Entity { return s.side.pawn(player) }
