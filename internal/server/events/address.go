package events

import (
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/spatial"
)

// Address is Recipients with its fields exported, so that an event can be routed and encoded. At most one kind of
// recipient is set, and none for a player or a team of 0.
type Address struct {
	Involved       []ecs.Entity
	Player         ecs.PlayerID
	Team           ecs.TeamID
	Everyone, Near bool
	Layer          spatial.Layer
	Centre         spatial.Point
	Radius         float64
}

// Recipients converts it back.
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

// Emitted is an event that no commit has addressed. Kind is nil for one that drops the Key.
type Emitted struct {
	Kind  *schema.Message
	Value codec.Encoded
	Key   ecs.Key
	To    Address
}

// Take stands in for Commit on a server that has no clients. It visits the events emitted so far, and forgets them all.
func (es *Events) Take(yield func(Emitted) bool) {
	for _, e := range es.emitted {
		to := Address{e.to.involved, e.to.player, e.to.team, e.to.kind == toEveryone, e.to.kind == toNear, e.to.layer, e.to.centre, e.to.radius}
		if !yield(Emitted{e.kind, e.Encoded, e.key, to}) {
			break
		}
	}
	es.emitted = slices.Delete(es.emitted, 0, len(es.emitted))
}
