package gateway

import (
	"fmt"
	"maps"
	"slices"

	"github.com/sightline/sightline/cluster/internal/journal"
	"github.com/sightline/sightline/cluster/internal/letter"
	"github.com/sightline/sightline/cluster/internal/node"
	"github.com/sightline/sightline/cluster/internal/ordered"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/engine"
	"github.com/sightline/sightline/internal/server/events"
)

// owedEvents gives clients the events that workers keep for them, and tells those workers of each ack. It is the host's Relay.
type owedEvents struct {
	engine  *engine.Engine
	refs    codec.Refs
	network *node.Network
	clock   *node.Clock
	report  func(error)
	// expected reports a player whose client is on its way here.
	expected func(ecs.PlayerID) bool

	debts map[ecs.PlayerID]*debts
	// heard is what each worker is to be told, by stamp.
	heard map[uint64]map[uint64][]ecs.PlayerID
	// paid has the tick of each recent ack, since a handover can have a second worker send an event after it. Were that passed
	// on, it would tell the client of the handover.
	paid map[payment]uint64
}

type payment struct {
	stamp  uint64
	player ecs.PlayerID
}

// debts are one player's events, in order. The first so many have been emitted.
type debts struct {
	list    []debt
	emitted int
	// seenAt is the last tick at which the player had a session here.
	seenAt uint64
}

// A debt has the workers that keep its event.
type debt struct {
	stamp   uint64
	value   []byte
	keepers []uint64
}

// take emits an event at once for the players who wait for no earlier one, so that it keeps its place among other events.
func (o *owedEvents) take(keeper uint64, event journal.Event) {
	var ready []ecs.PlayerID
	for _, id := range event.Players {
		if _, paid := o.paid[payment{event.Stamp, id}]; paid {
			o.settle(id, debt{stamp: event.Stamp, keepers: []uint64{keeper}})
			continue
		}
		if o.debts[id] == nil {
			o.debts[id] = &debts{seenAt: o.clock.Tick}
		}
		d := o.debts[id]
		if at := slices.IndexFunc(d.list, func(known debt) bool { return known.stamp == event.Stamp }); at >= 0 {
			d.list[at].keepers = append(slices.DeleteFunc(d.list[at].keepers, func(id uint64) bool { return id == keeper }), keeper)
			continue
		}
		if d.emitted == len(d.list) && o.engine.Host.InSession(id) {
			d.emitted, ready = d.emitted+1, append(ready, id)
		}
		d.list = append(d.list, debt{event.Stamp, event.Value, []uint64{keeper}})
	}
	if len(ready) > 0 {
		o.emit(event.Stamp, event.Value, ready...)
	}
}

func (o *owedEvents) emit(stamp uint64, data []byte, players ...ecs.PlayerID) {
	err := letter.Try(&letter.Letter{Body: data}, nil, func(body letter.OwedBody) error {
		kind, value, err := body.Decode(o.engine.Snap.Schema.Events, o.refs)
		if err != nil {
			return err
		}
		return o.engine.Events.EmitStamped(kind, value, events.ToPlayers(players...), stamp)
	})
	if err != nil {
		o.report(fmt.Errorf("an event from a worker: %w", err))
	}
}

// Restarted has all of a player's events emitted again.
func (o *owedEvents) Restarted(id ecs.PlayerID) {
	if d := o.debts[id]; d != nil {
		o.engine.Events.Withdraw(id)
		d.emitted = 0
	}
}

// Heard is for events that the player's client has acked.
func (o *owedEvents) Heard(id ecs.PlayerID, stamps []uint64) {
	d := o.debts[id]
	for i := 0; d != nil && i < len(stamps); i++ {
		if at := slices.IndexFunc(d.list[:d.emitted], func(known debt) bool { return known.stamp == stamps[i] }); at >= 0 {
			o.settle(id, d.list[at])
			copy(d.list[1:], d.list[:at])
			d.list, d.emitted = d.list[1:], d.emitted-1
		}
	}
}

func (o *owedEvents) settle(id ecs.PlayerID, paid debt) {
	o.paid[payment{paid.stamp, id}] = o.clock.Tick
	for _, keeper := range paid.keepers {
		if o.heard[keeper] == nil {
			o.heard[keeper] = map[uint64][]ecs.PlayerID{}
		}
		o.heard[keeper][paid.stamp] = append(o.heard[keeper][paid.stamp], id)
	}
}

func (o *owedEvents) sweep() {
	maps.DeleteFunc(o.paid, func(_ payment, tick uint64) bool { return tick+2*o.clock.Second < o.clock.Tick })
}

// update comes before each commit. It emits what has waited for a session, drops what is for a player who has had none
// here for a while, and tells the workers of the acks.
func (o *owedEvents) update() {
	for id, d := range ordered.Map(o.debts) {
		inSession := o.engine.Host.InSession(id)
		if inSession || o.expected(id) {
			d.seenAt = o.clock.Tick
		}
		for ; inSession && d.emitted < len(d.list); d.emitted++ {
			o.emit(d.list[d.emitted].stamp, d.list[d.emitted].value, id)
		}
		if len(d.list) == 0 || d.seenAt+2*o.clock.Second < o.clock.Tick {
			delete(o.debts, id)
		}
	}
	for keeper, byStamp := range o.heard {
		var list []journal.Heard
		for stamp, players := range ordered.Map(byStamp) {
			list = append(list, journal.Heard{Stamp: stamp, Players: players})
		}
		o.network.Peer(keeper).Tell(letter.New(letter.Heard, 0, list, nil))
	}
	clear(o.heard)
}
