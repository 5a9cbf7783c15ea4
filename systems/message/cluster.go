package message

import (
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/spatial"
)

// Address is Recipients laid open, so that a cluster can route an event. At most one of its ways is set, and none
// for a player or a team of 0.
type Address struct {
	Involved       []ecs.Entity
	Player         ecs.PlayerID
	Team           ecs.TeamID
	Everyone, Near bool
	Layer          spatial.Layer
	Centre         spatial.Point
	Radius         float64
}

// Recipients undoes the laying open.
func (a *Address) Recipients() Recipients {
	switch {
	case len(a.Involved) > 0:
		return Involving(a.Involved...)
	case a.Near:
		return Near(a.Layer, a.Centre, a.Radius)
	case a.Everyone:
		return ToEveryone()
	case a.Team != 0:
		return ToTeam(a.Team)
	}
	return toOne(a.Player)
}

// Divert takes what has been emitted since the last commit, which then finds nothing. kind is nil for a dropped key.
func (es *Events) Divert(take func(kind *schema.Message, value *schema.Encoded, key ecs.Key, to Address)) {
	for _, e := range es.emitted {
		to := &e.to
		take(e.kind, &e.Encoded, e.key,
			Address{to.involved, to.player, to.team, to.kind == toEveryone, to.kind == toNear, to.layer, to.centre, to.radius})
	}
	clear(es.emitted)
	es.emitted = es.emitted[:0]
}

// Of returns the handlers of one kind.
func (h *Handlers) Of(kind *schema.Message) []Handler { return h.of(kind).list }
