package worker

import (
	"cmp"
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
type owedEvents struct {
	network   *node.Network
	directory *node.Directory
	clock     *node.Clock

	// events are in their order, and some may have no players left.
	events  []*journal.Event
	byStamp map[uint64]*journal.Event
	// joining has the tick of each recent OnJoin here, which may have run before the player's session came.
	joining map[ecs.PlayerID]uint64
	// These are for the log's next entry.
	sent  []journal.Event
	heard []journal.Heard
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
func (o *owedEvents) sweep(calm *calm, grace uint64) {
	maps.DeleteFunc(o.joining, func(_ ecs.PlayerID, tick uint64) bool { return tick+o.clock.Second < o.clock.Tick })
	for _, event := range o.events {
		if calm.passed(grace+o.clock.Timeout, event.Tick) {
			o.takeHeard([]journal.Heard{{Stamp: event.Stamp, Players: event.Players}})
		}
	}
}

// add takes an encoded letter.OwedBody, and some players in ascending order.
func (o *owedEvents) add(value []byte, players []ecs.PlayerID) {
	if len(players) == 0 {
		return
	}
	event := &journal.Event{Stamp: rand.Uint64() | 1, Tick: o.clock.Tick, Players: players, Value: value}
	o.events, o.byStamp[event.Stamp], o.sent = append(o.events, event), event, append(o.sent, *event)
	o.send(event, func(*node.Player) bool { return true })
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
		o.network.Peer(gateway).Tell(letter.New(letter.OwedEvent, 0, journal.Event{Stamp: event.Stamp, Players: players, Value: event.Value}, nil))
	}
}

func (o *owedEvents) resend(wanted func(*node.Player) bool) {
	for _, event := range o.events {
		o.send(event, wanted)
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
			o.send(&journal.Event{Stamp: event.Stamp, Players: []ecs.PlayerID{id}, Value: event.Value}, func(*node.Player) bool { return true })
		}
	}
}

// without leaves both lists as they are, since the log may be reading them.
func without(players, heard []ecs.PlayerID) []ecs.PlayerID {
	heard = slices.Sorted(slices.Values(heard))
	return slices.DeleteFunc(slices.Clone(players), func(id ecs.PlayerID) bool {
		_, found := slices.BinarySearch(heard, id)
		return found
	})
}

func (o *owedEvents) takeHeard(list []journal.Heard) {
	for _, heard := range list {
		if event := o.byStamp[heard.Stamp]; event != nil {
			event.Players, o.heard = without(event.Players, heard.Players), append(o.heard, heard)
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
		o.events = slices.DeleteFunc(o.events, func(event *journal.Event) bool {
			if len(event.Players) == 0 {
				delete(o.byStamp, event.Stamp)
			}
			return len(event.Players) == 0
		})
	}
	sent, heard, o.sent, o.heard = o.sent, o.heard, nil, nil
	return sent, heard
}

func (o *owedEvents) all() (events []journal.Event) {
	for _, event := range o.events {
		events = append(events, *event)
	}
	return events
}

func (o *owedEvents) clear() {
	clear(o.byStamp)
	o.events, o.sent, o.heard = nil, nil, nil
}

// inherit takes the events of a region's last worker.
func (o *owedEvents) inherit(events []journal.Event) {
	for _, event := range events {
		event.Players = slices.DeleteFunc(slices.Clone(event.Players), func(id ecs.PlayerID) bool { return o.directory.Presume(id) == nil })
		if o.byStamp[event.Stamp] == nil && len(event.Players) > 0 {
			o.events, o.byStamp[event.Stamp] = append(o.events, &event), &event
			o.send(&event, func(*node.Player) bool { return true })
		}
	}
	slices.SortStableFunc(o.events, func(a, b *journal.Event) int { return cmp.Compare(a.Tick, b.Tick) })
}

// unheard is what is left of some events that were stored. Any goroutine may call it.
func unheard(events []journal.Event, list []journal.Heard) []journal.Event {
	heard := map[uint64][]ecs.PlayerID{}
	for _, h := range list {
		heard[h.Stamp] = append(heard[h.Stamp], h.Players...)
	}
	for i := range events {
		events[i].Players = without(events[i].Players, heard[events[i].Stamp])
	}
	return slices.DeleteFunc(events, func(event journal.Event) bool { return len(event.Players) == 0 })
}
