package events

import (
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/message"
	"github.com/sightline/sightline/internal/server/replication"
)

// standing is what a client has been told of its own team and pawn. Each change goes as a built-in reliable event.
type standing struct {
	team ecs.TeamID
	pawn replication.Name // zero while the player has none, or does not receive it
	// settled is set while sight and hides cannot change it, since the player has no pawn or owns it.
	settled bool
}

func (o *Outbox) followStanding(es *Events, r *replication.Receiver) {
	if o.standing.settled && !es.standingsChanged {
		return
	}
	at := es.pawns.Of(r.Player())
	pawn := &es.snap.Nodes[at]
	now := standing{team: r.Player().Team, settled: at == 0 || pawn.Owner == r.Player().ID}
	if name, received := r.Names.Of(pawn.Entity); at != 0 && received {
		now.pawn = name
	}
	if now.team != o.standing.team || now.pawn != o.standing.pawn {
		news := &event{builtIn: message.StandingKind, to: Address{Team: now.team}}
		news.Refs = []codec.Ref{{Entity: pawn.Entity}}
		o.add(news, es, r)
	}
	o.standing = now
}
