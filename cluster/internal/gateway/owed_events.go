package gateway

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/sightline/sightline/cluster/internal/journal"
	"github.com/sightline/sightline/cluster/internal/letter"
	"github.com/sightline/sightline/cluster/internal/node"
	"github.com/sightline/sightline/cluster/internal/ordered"
	"github.com/sightline/sightline/cluster/internal/replica"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/engine"
	"github.com/sightline/sightline/internal/server/events"
)

// owedEvents gives clients the events that workers keep for them, and tells those workers of each ack. It is the host's Relay.
type owedEvents struct {
	engine  *engine.Engine
	index   *replica.Index
	joins   *joins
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
	*journal.Event
	keepers []uint64
	// asOf is the gateway's tick whose view the event belongs to.
	asOf uint64
}

// take emits an event at once for the players who wait for no earlier one, so that it keeps its place among other events.
// It is late if the gateway is about to commit a later tick of its worker's.
func (o *owedEvents) take(keeper uint64, event journal.Event, late bool) {
	var ready []ecs.PlayerID
	for _, id := range event.Players {
		if _, paid := o.paid[payment{event.Stamp, id}]; paid {
			o.settle(id, debt{Event: &event, keepers: []uint64{keeper}})
			continue
		}
		if o.debts[id] == nil {
			o.debts[id] = &debts{seenAt: o.clock.Tick}
		}
		d := o.debts[id]
		if at := slices.IndexFunc(d.list, func(known debt) bool { return known.Stamp == event.Stamp }); at >= 0 {
			d.list[at].keepers = append(slices.DeleteFunc(d.list[at].keepers, func(id uint64) bool { return id == keeper }), keeper)
			continue
		}
		onTime := !late && o.servedSince(id) <= event.Tick && o.engine.Host.InSession(id)
		d.list = append(d.list, debt{&event, []uint64{keeper}, o.viewOf(&event, id, onTime)})
		if d.emitted == len(d.list)-1 && onTime {
			d.emitted, ready = d.emitted+1, append(ready, id)
		} else {
			o.emitDue(id, d)
		}
	}
	if len(ready) > 0 {
		o.emit(events.Origin{Stamp: event.Stamp}, event.Value, ready...)
	}
}

// servedSince is the tick of a player's first frame here, or the next if there has been none.
func (o *owedEvents) servedSince(id ecs.PlayerID) uint64 {
	if r := o.engine.Host.Receiver(id); r != nil {
		return r.Names.Start
	}
	return o.clock.Tick + 1
}

// viewOf returns the tick by whose view a player gets an event.
func (o *owedEvents) viewOf(event *journal.Event, player ecs.PlayerID, onTime bool) uint64 {
	switch {
	case o.joins.waiting[player] != nil: // as on one server, an event from OnJoin goes by the first frame
		return math.MaxUint64
	case onTime:
		return o.clock.Tick + 1
	}
	return min(event.Tick, o.clock.Tick+1)
}

// emitDue emits what has waited for a player. After a resume it gives the workers a second to send what the events name.
func (o *owedEvents) emitDue(id ecs.PlayerID, d *debts) {
	filling := o.clock.Tick <= o.servedSince(id)+o.clock.Second
	for ; o.engine.Host.InSession(id) && d.emitted < len(d.list); d.emitted++ {
		owed := &d.list[d.emitted]
		origin := o.originOf(owed, id)
		if filling && slices.ContainsFunc(origin.Vouched, func(e ecs.Entity) bool { return !o.engine.Receives(id, e) }) {
			return
		}
		o.emit(origin, owed.Value, id)
		owed.asOf = min(owed.asOf, o.clock.Tick)
	}
}

func (o *owedEvents) originOf(owed *debt, player ecs.PlayerID) events.Origin {
	origin := events.Origin{Stamp: owed.Stamp}
	if owed.asOf > o.clock.Tick {
		return origin
	}
	origin.Tick = max(owed.asOf, 1)
	for entity, witnesses := range ordered.Map(owed.Witnesses) {
		if witnesses.Have(player) {
			origin.Vouched = append(origin.Vouched, o.index.RefEntity(entity))
		}
	}
	return origin
}

func (o *owedEvents) emit(origin events.Origin, data []byte, players ...ecs.PlayerID) {
	err := letter.Try(&letter.Letter{Body: data}, nil, func(body letter.OwedBody) error {
		kind, value, err := body.Decode(o.engine.Snap.Schema.Events, o.index)
		if err != nil {
			return err
		}
		return o.engine.Events.EmitFrom(origin, kind, value, events.ToPlayers(players...))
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
		if at := slices.IndexFunc(d.list[:d.emitted], func(known debt) bool { return known.Stamp == stamps[i] }); at >= 0 {
			o.settle(id, d.list[at])
			copy(d.list[1:], d.list[:at])
			d.list, d.emitted = d.list[1:], d.emitted-1
		}
	}
}

func (o *owedEvents) settle(id ecs.PlayerID, paid debt) {
	o.paid[payment{paid.Stamp, id}] = o.clock.Tick
	for _, keeper := range paid.keepers {
		if o.heard[keeper] == nil {
			o.heard[keeper] = map[uint64][]ecs.PlayerID{}
		}
		o.heard[keeper][paid.Stamp] = append(o.heard[keeper][paid.Stamp], id)
	}
}

func (o *owedEvents) sweep() {
	maps.DeleteFunc(o.paid, func(_ payment, tick uint64) bool { return tick+2*o.clock.Second < o.clock.Tick })
}

// update comes before each commit. It emits what has waited for a session, drops what is for a player who has had none
// here for a while, and tells the workers of the acks.
func (o *owedEvents) update() {
	for id, d := range ordered.Map(o.debts) {
		if o.engine.Host.InSession(id) || o.expected(id) {
			d.seenAt = o.clock.Tick
		}
		o.emitDue(id, d)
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
