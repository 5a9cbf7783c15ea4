package worker

import (
	"slices"

	"github.com/sightline/sightline/cluster/internal/letter"
	"github.com/sightline/sightline/cluster/internal/node"
	"github.com/sightline/sightline/cluster/internal/replica"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/engine"
	addressing "github.com/sightline/sightline/internal/server/events"
)

// events sends a tick's events and predicted spawns to the gateways that may have a player for them.
type events struct {
	index     *replica.Index
	network   *node.Network
	directory *node.Directory
	owed      *owedEvents
	pending   []pendingEvent
}

// A pendingEvent waits until it is known which gateways have the entity that it involves.
type pendingEvent struct {
	// letter is, if the event is owed, only its value.
	letter []byte
	owed   bool
	to     addressing.Address
	// first is the first involved, if it is this worker's, and had the nodes with a copy of it before or after the commit.
	first *replica.Entry
	had   map[uint64]bool
}

func (p *pendingEvent) noteHolders() {
	if p.first != nil {
		p.first.Holders(func(feed *replica.Feed) { p.had[feed.Node] = true })
	}
}

func (es *events) collect(from *engine.Engine) {
	for emitted := range from.Events.Take {
		body := letter.EventBody{DropsKey: emitted.Kind == nil, Key: emitted.Key, To: emitted.To}
		if emitted.Kind != nil {
			body.Value = letter.Value{Index: uint16(emitted.Kind.Index), Encoded: emitted.Value}
		}
		if to := emitted.To; emitted.Kind != nil && !emitted.Kind.Unreliable && len(to.Involved) == 0 && !to.Near {
			owed, err := letter.Owe(emitted.Kind, &emitted.Value, es.index)
			from.Misuse(err)
			es.pending = append(es.pending, pendingEvent{letter: owed, owed: true, to: to})
			continue
		}
		event := pendingEvent{letter: letter.New(letter.Event, 0, body, es.index).Bytes(), to: emitted.To}
		if len(event.to.Involved) > 0 {
			if first := es.index.Of(event.to.Involved[0]); first != nil && first.Own {
				event.first, event.had = first, map[uint64]bool{}
			}
		}
		event.noteHolders()
		es.pending = append(es.pending, event)
	}
	for key, e := range from.Keys.Take {
		l := letter.New(letter.Spawned, key.Player, letter.SpawnedBody{Key: key.Key, Entity: e}, es.index)
		es.pending = append(es.pending, pendingEvent{letter: l.Bytes(), to: addressing.Address{Player: key.Player}})
	}
}

func (es *events) send() {
	for i := range es.pending {
		event := &es.pending[i]
		if event.owed {
			es.owed.add(event.letter, es.playersOf(&event.to))
			continue
		}
		event.noteHolders()
		for _, p := range es.network.Peers {
			if p.Gateway && es.mayHear(p, event) {
				p.Post(event.letter)
			}
		}
	}
	clear(es.pending)
	es.pending = es.pending[:0]
}

// playersOf lists those whom an event for a player, a team or everyone is for, if they may have a client.
func (es *events) playersOf(to *addressing.Address) (players []ecs.PlayerID) {
	if to.Player != 0 {
		if p := es.directory.Players[to.Player]; p != nil && es.owed.mayHaveClient(p) {
			return []ecs.PlayerID{p.ID}
		}
		return nil
	}
	for id, p := range es.directory.Players {
		if es.owed.mayHaveClient(p) && (to.Everyone || es.directory.HearsTeam(p, to.Team)) {
			players = append(players, id)
		}
	}
	slices.Sort(players)
	return players
}

func (es *events) mayHear(p *node.Peer, event *pendingEvent) bool {
	switch to := &event.to; {
	case event.first != nil:
		return event.had[p.Node]
	// A pawn may just have jumped to any place, so an event near one goes to every gateway. Sent only to those that have
	// the region, it would be lost, or its coming would tell that another player is there.
	case len(to.Involved) > 0 || to.Everyone || to.Near, to.Team != 0 && es.directory.SeesAll(p.Node):
		return true
	case to.Team != 0:
		return es.directory.ServesTeam(p.Node, to.Team)
	}
	// The session of a player who has only just joined may not have come yet.
	player := es.directory.Players[event.to.Player]
	return player != nil && (player.Gateway == p.Node || player.Revision == 0)
}
