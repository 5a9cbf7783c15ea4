package cluster

import (
	"github.com/sightline/sightline/cluster/internal/replica"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/systems/message"
)

// A pendingEvent waits until it is known which gateways have the entity that it involves.
type pendingEvent struct {
	letter []byte
	to     message.Address
	// first is the first involved, if it is this worker's, and had the nodes that had a copy before the commit.
	first *replica.Entry
	had   map[uint64]bool
}

func (w *worker) divertEvent(kind *schema.Message, value *schema.Encoded, key ecs.Key, to message.Address) {
	body := eventBody{DropsKey: kind == nil, Key: key, To: to}
	if kind != nil {
		body.typed = typed{uint16(kind.Index), *value}
	}
	event := pendingEvent{letter: (&letter{kind: eventLetter, body: seal(&w.node, body)}).bytes(), to: to}
	if len(to.Involved) > 0 {
		if first := w.world.Of(to.Involved[0]); first != nil && first.Own {
			event.first, event.had = first, map[uint64]bool{}
			first.Holders(func(feed *replica.Feed) { event.had[feed.Node] = true })
		}
	}
	w.events = append(w.events, event)
}

func (w *worker) divertKey(key ecs.SpawnKey, e ecs.Entity) {
	l := letter{kind: spawnedLetter, player: key.Player, body: seal(&w.node, spawnedBody{key.Key, e})}
	w.events = append(w.events, pendingEvent{letter: l.bytes(), to: message.Address{Player: key.Player}})
}

func (w *worker) sendEvents() {
	for i := range w.events {
		event := &w.events[i]
		if event.first != nil {
			event.first.Holders(func(feed *replica.Feed) { event.had[feed.Node] = true })
		}
		for _, p := range w.inOrder {
			if p.Gateway && w.mayHear(p, event) {
				p.Post(event.letter)
			}
		}
	}
	clear(w.events)
	w.events = w.events[:0]
}

func (w *worker) mayHear(p *peer, event *pendingEvent) bool {
	switch to := &event.to; {
	case event.first != nil:
		return event.had[p.Node]
	case len(to.Involved) > 0 || to.Everyone:
		return true
	case to.Near:
		for region := range w.config.Grid.each(w.config.Grid.around(to.Centre, to.Radius)) {
			if p.interest.Has(uint32(region)) {
				return true
			}
		}
		return false
	case to.Team != 0:
		return w.teamSeats[teamAt{to.Team, p.Node}] > 0
	}
	// A player who has only just joined may have no seat here yet.
	return w.hosts(p.Node, event.to.Player, false) || w.players[event.to.Player] != nil && w.players[event.to.Player].revision == 0
}
