package events

import (
	"errors"
	"fmt"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/message"
	"github.com/sightline/sightline/spatial"
)

// Address is who gets one event. At most one kind of recipient is set, and none for a player or a team of 0.
type Address struct {
	Involved       []ecs.Entity
	Player         ecs.PlayerID
	Team           ecs.TeamID
	Everyone, Near bool
	Layer          spatial.Layer
	Centre         spatial.Point
	Radius         float64
}

// Personal reports an address that names one player or nobody, so that no spectator hears the event.
func (a *Address) Personal() bool {
	return len(a.Involved) == 0 && !a.Everyone && !a.Near && a.Team == 0
}

// Recipients says who gets an event. The zero value is an error, not everyone.
type Recipients struct {
	kind    recipientsKind
	address Address
	players []ecs.PlayerID
}

type recipientsKind uint8

const (
	toViewers recipientsKind = 1 + iota
	toPlayers                // Emit makes an event for each
	toAddress
)

// Recipients are those at the address.
func (a Address) Recipients() Recipients { return Recipients{kind: toAddress, address: a} }

// Involving is the players who receive all of these entities at this tick's commit.
func Involving(entities ...ecs.Entity) Recipients {
	return Recipients{kind: toViewers, address: Address{Involved: entities}}
}

// Near is the players whose pawns are on a layer, within a ground distance of a place.
func Near(layer spatial.Layer, centre spatial.Point, radius float64) Recipients {
	return Address{Near: true, Layer: layer, Centre: centre, Radius: radius}.Recipients()
}

// ToPlayers is these players, each once.
func ToPlayers(players ...ecs.PlayerID) Recipients {
	return Recipients{kind: toPlayers, players: players}
}

// ToTeam is a team's players. No team has none.
func ToTeam(team ecs.TeamID) Recipients { return Address{Team: team}.Recipients() }

// ToEveryone is every player.
func ToEveryone() Recipients { return Address{Everyone: true}.Recipients() }

func (r *Recipients) check() error {
	switch to := &r.address; {
	case r.kind == 0:
		return errors.New("it has no recipients")
	case r.kind == toViewers && len(to.Involved) == 0 || len(to.Involved) > message.MaxInvolved:
		return fmt.Errorf("it involves %d entities, but must involve from 1 to %d", len(to.Involved), message.MaxInvolved)
	case !to.Centre.Finite() || !spatial.ValidRadius(to.Radius):
		return fmt.Errorf("its place %v and radius %v must be finite, and the radius not negative", to.Centre, to.Radius)
	}
	return nil
}
