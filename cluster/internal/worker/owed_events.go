package worker

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/sightline/sightline/cluster/internal/journal"
	"github.com/sightline/sightline/cluster/internal/letter"
	"github.com/sightline/sightline/cluster/internal/node"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/message"
)

// owedEvents keeps the reliable events for players, teams and everyone until each client has acked them. They are logged,
// and are sent again to whichever gateway a player comes to. A client knows one that it has had by its stamp.
//
// A gateway gets each worker's in order. A parcel brings its new worker a copy of those that wait at the old one, which that
// sends before any of its own, so the order outlasts a handover.
type owedEvents struct {
	network   *node.Network
	directory *node.Directory
	clock     *node.Clock

	// events are in their order, and some may have no players left.
	events  []*owedEvent
	byStamp map[uint64]*owedEvent
	// paid has the tick at which each recent one was acked by its last player, in case a parcel brings it back.
	paid map[uint64]uint64
	// joining has the tick of each recent OnJoin here, which may have run before the player's session came.
	joining map[ecs.PlayerID]uint64
	// These are for the log's next entry.
	sent  []journal.Event
	heard []journal.Heard
}

type owedEvent struct {
	journal.Event
	// inheritedAt is the tick at which it came from another worker, or 0.
	inheritedAt uint64
	// sentOn are the routes whose parcels have had it.
	sentOn []route
}

func newOwedEvents(n *node.Node) *owedEvents {
	return &owedEvents{
		network: n.Network, directory: n.Directory, clock: n.Clock, byStamp: map[uint64]*owedEvent{}, paid: map[uint64]uint64{},
		joining: map[ecs.PlayerID]uint64{},
	}
}

// maxOwedEvents is the limit past which Emit fails.
const maxOwedEvents = 1 << 18

func (o *owedEvents) admit() error {
	if len(o.events) >= maxOwedEvents {
		return fmt.Errorf("%w: %d events, from clients", message.ErrBacklog, len(o.events))
	}
	return nil
}

func (o *owedEvents) mayHaveClient(p *node.Player) bool {
	return p.Joined || p.Revision == 0 || o.joining[p.ID] != 0
}

// sweep gives up on the events that have waited for longer than any session waits for its client.
func (o *owedEvents) sweep(calm *node.Calm, grace uint64) {
	maps.DeleteFunc(o.joining, func(_ ecs.PlayerID, tick uint64) bool { return tick+o.clock.Second < o.clock.Tick })
	maps.DeleteFunc(o.paid, func(_, tick uint64) bool { return tick+o.clock.Second < o.clock.Tick })
	for _, event := range o.events {
		if calm.Passed(grace+o.clock.Timeout, event.Tick) {
			o.takeHeard([]journal.Heard{{Stamp: event.Stamp, Players: event.Players}})
		}
	}
}

// add takes an event that lacks only its stamp and its tick.
func (o *owedEvents) add(event journal.Event) {
	event.Stamp, event.Tick = rand.Uint64()|1, o.clock.Tick
	o.keep(event, 0)
}

func (o *owedEvents) keep(event journal.Event, inheritedAt uint64) {
	if len(event.Players) == 0 {
		return
	}
	owed := &owedEvent{Event: event, inheritedAt: inheritedAt}
	o.events, o.byStamp[event.Stamp], o.sent = append(o.events, owed), owed, append(o.sent, event)
	o.send(&event, func(*node.Player) bool { return true })
}

// send tells the gateways of some of an event's players.
func (o *owedEvents) send(event *journal.Event, wanted func(*node.Player) bool) {
	byGateway := map[uint64][]ecs.PlayerID{}
	for _, id := range event.Players {
		if p := o.directory.Players[id]; p != nil && wanted(p) {
			byGateway[p.Gateway] = append(byGateway[p.Gateway], id)
		}
	}
	for gateway, players := range byGateway {
		o.network.Peer(gateway).Tell(letter.New(letter.OwedEvent, 0, event.For(players), nil))
	}
}

func (o *owedEvents) resend(wanted func(*node.Player) bool) {
	for _, event := range o.events {
		o.send(&event.Event, wanted)
	}
}

// repeat is for a gateway whose link is new.
func (o *owedEvents) repeat(gateway uint64) {
	o.resend(func(p *node.Player) bool { return p.Gateway == gateway })
}

// follow is for a player who has come to another gateway.
func (o *owedEvents) follow(id ecs.PlayerID) {
	for _, event := range o.events {
		if _, owed := slices.BinarySearch(event.Players, id); owed {
			o.send(new(event.For([]ecs.PlayerID{id})), func(*node.Player) bool { return true })
		}
	}
}

func (o *owedEvents) takeHeard(list []journal.Heard) {
	for _, heard := range list {
		if event := o.byStamp[heard.Stamp]; event != nil {
			event.Forgive(heard.Players)
			o.heard = append(o.heard, heard)
		}
	}
}

// forget is for a player who has left.
func (o *owedEvents) forget(id ecs.PlayerID) {
	for _, event := range o.events {
		if _, owed := slices.BinarySearch(event.Players, id); owed {
			o.takeHeard([]journal.Heard{{Stamp: event.Stamp, Players: []ecs.PlayerID{id}}})
		}
	}
}

func (o *owedEvents) takeChanges() (sent []journal.Event, heard []journal.Heard) {
	if len(o.heard) > 0 {
		o.events = slices.DeleteFunc(o.events, func(event *owedEvent) bool {
			if len(event.Players) == 0 {
				delete(o.byStamp, event.Stamp)
				o.paid[event.Stamp] = o.clock.Tick
			}
			return len(event.Players) == 0
		})
	}
	sent, heard, o.sent, o.heard = o.sent, o.heard, nil, nil
	return sent, heard
}

func (o *owedEvents) all() (events []journal.Event) {
	for _, event := range o.events {
		events = append(events, event.Event)
	}
	return events
}

func (o *owedEvents) clear() {
	clear(o.byStamp)
	clear(o.paid)
	o.events, o.sent, o.heard = nil, nil, nil
}

// inherit takes events from another worker, which may go on sending them too.
func (o *owedEvents) inherit(events []journal.Event) {
	for _, event := range events {
		if _, paid := o.paid[event.Stamp]; !paid && o.byStamp[event.Stamp] == nil {
			event.Players = slices.DeleteFunc(slices.Clone(event.Players), func(id ecs.PlayerID) bool { return o.directory.Presume(id) == nil })
			o.keep(event, o.clock.Tick)
		}
	}
}

// legacy is to events what the outbox's is to mail. With each it has all the earlier ones for the same players, unless an
// earlier parcel on the route had them.
func (o *owedEvents) legacy(way route, arrivedAt uint64) (events []journal.Event) {
	later := map[ecs.PlayerID]bool{}
	for _, event := range slices.Backward(o.events) {
		needed := event.inheritedAt <= arrivedAt || slices.ContainsFunc(event.Players, func(id ecs.PlayerID) bool { return later[id] })
		if !needed || slices.Contains(event.sentOn, way) {
			continue
		}
		for _, id := range event.Players {
			later[id] = true
		}
		events, event.sentOn = append(events, event.Event), append(event.sentOn, way)
	}
	slices.Reverse(events)
	return events
}
