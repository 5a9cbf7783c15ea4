package match

import (
	"math"
	"slices"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/examples/shooter/game"
)

// A seat is a person's or a bot's place in the match. It outlasts their soldiers.
type seat struct {
	game.Line
	bornAt, respawnAt uint64
	killCam           killCam
	bot               *bot // nil for a person
}

func (m *match) seatOf(player sightline.PlayerID) *seat {
	for _, s := range m.seats {
		if s.Player == player {
			return s
		}
	}
	return nil
}

// join puts a person in the team with fewer people.
func (m *match) join(player sightline.PlayerID, name string) {
	team := game.Red
	if len(m.members(game.Blue, false)) < len(m.members(game.Red, false)) {
		team = game.Blue
	}
	m.sit(&seat{Line: game.Line{Player: player, Name: name, Team: team}})
	m.balanceBots()
}

func (m *match) leave(player sightline.PlayerID) {
	if s := m.seatOf(player); s != nil && !s.Bot {
		m.vacate(s)
		m.balanceBots()
	}
}

func (m *match) sit(s *seat) {
	m.server.SetTeam(s.Player, s.Team)
	m.seats = append(m.seats, s)
}

func (m *match) vacate(s *seat) {
	m.server.Despawn(m.server.Pawn(s.Player))
	m.server.Despawn(s.killCam.holder)
	m.seats = slices.DeleteFunc(m.seats, func(other *seat) bool { return other == s })
}

func (m *match) members(team sightline.TeamID, bots bool) []*seat {
	return slices.DeleteFunc(slices.Clone(m.seats), func(s *seat) bool { return s.Team != team || s.Bot != bots })
}

// balanceBots adds or removes bots until both teams have their size. A bot is a player with no connection.
func (m *match) balanceBots() {
	for _, team := range []sightline.TeamID{game.Red, game.Blue} {
		bots, wanted := m.members(team, true), max(0, m.TeamSize-len(m.members(team, false)))
		for _, spare := range bots[min(wanted, len(bots)):] {
			m.vacate(spare)
			m.server.RemovePlayer(spare.Player, "a person has taken the seat")
		}
		for range wanted - len(bots) {
			player := m.server.AddPlayer()
			m.sit(&seat{Line: game.Line{Player: player, Name: botNames[int(player)%len(botNames)], Team: team, Bot: true}, bot: &bot{}})
		}
	}
	m.publishScore()
}

// startingPlace is one of a team's tiles, facing the other team's side.
func (m *match) startingPlace(team sightline.TeamID) game.Transform {
	mark, facing := byte('R'), float32(0)
	if team == game.Blue {
		mark, facing = 'B', -math.Pi
	}
	at := m.randomTile(mark).centre()
	return game.Transform{X: float32(at.X), Y: float32(at.Y), Facing: facing}
}
