package events

import (
	"errors"
	"fmt"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/message"
	"github.com/sightline/sightline/spatial"
)

// Recipients says who gets an event. The zero value is an error, not everyone.
type Recipients struct {
	kind     recipientsKind
	involved []ecs.Entity
	player   ecs.PlayerID
	players  []ecs.PlayerID
	team     ecs.TeamID
	layer    spatial.Layer
	centre   spatial.Point
	radius   float64
}

type recipientsKind uint8

const (
	toViewers recipientsKind = 1 + iota
	toNear
	toPlayer
	toPlayers // Emit makes an event to each
	toTeam
	toEveryone
)

// Involving is the players who receive all of these entities at this tick's commit.
func Involving(entities ...ecs.Entity) Recipients {
	return Recipients{kind: toViewers, involved: entities}
}

// Near is the players whose pawns are on a layer, within a ground distance of a place.
func Near(layer spatial.Layer, centre spatial.Point, radius float64) Recipients {
	return Recipients{kind: toNear, layer: layer, centre: centre, radius: radius}
}

func toOne(player ecs.PlayerID) Recipients { return Recipients{kind: toPlayer, player: player} }

// ToPlayers is these players, each once.
func ToPlayers(players ...ecs.PlayerID) Recipients {
	return Recipients{kind: toPlayers, players: players}
}

// ToTeam is a team's players. No team has none.
func ToTeam(team ecs.TeamID) Recipients { return Recipients{kind: toTeam, team: team} }

// ToEveryone is every player.
func ToEveryone() Recipients { return Recipients{kind: toEveryone} }

func (to *Recipients) check() error {
	switch {
	case to.kind == 0:
		return errors.New("it has no recipients")
	case to.kind == toViewers && (len(to.involved) == 0 || len(to.involved) > message.MaxInvolved):
		return fmt.Errorf("it involves %d entities, but must involve from 1 to %d", len(to.involved), message.MaxInvolved)
	case !to.centre.Finite() || !spatial.ValidRadius(to.radius):
		return fmt.Errorf("its place %v and radius %v must be finite, and the radius not negative", to.centre, to.radius)
	}
	return nil
}
