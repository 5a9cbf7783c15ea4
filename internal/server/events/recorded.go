package events

import (
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/internal/snapshot"
)

// Committed is an event of the last commit, as a recording keeps it. Kind is nil for one that is built in.
// Unless it has Involved or is for Everyone, it goes to those whose AddressedTo has its number.
type Committed struct {
	Kind  *schema.Message
	Value *codec.Encoded
	*Address
}

// Count is how many events the last commit had.
func (es *Events) Count() int { return len(es.committed) }

// At returns one of those by its number.
func (es *Events) At(number int) Committed {
	e := es.committed[number]
	return Committed{e.kind, &e.Encoded, &e.to}
}

// AddressedTo lists the numbers of those that name a player, their team, or a place near them.
func (es *Events) AddressedTo(p *snapshot.Player) []int { return dense.At(es.forPlayer, p.Index) }

// StandingsChanged reports that the last commit may have changed a player's team or pawn.
func (es *Events) StandingsChanged() bool { return es.standingsChanged }

// Replay is Emit for a recorded event, which goes to everyone. It keeps value.
func (es *Events) Replay(kind *schema.Message, value codec.Encoded) {
	es.emitted = append(es.emitted, &event{kind: kind, Encoded: value, to: Address{Everyone: true}})
}

// AckAll is for a client in this process, which has all that it was sent.
func (o *Outbox) AckAll() {
	if o.sent > o.acked {
		o.acknowledge(o.sent)
	}
}
