// Package events collects the events that a game emits, finds who may hear each, and queues them for each client.
package events

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/message"
	"github.com/sightline/sightline/internal/pawns"
	"github.com/sightline/sightline/internal/scenes"
	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/internal/snapshot"
	"github.com/sightline/sightline/systems/visibility"
)

type event struct {
	kind    *schema.Message // nil for one that is built in
	builtIn int
	key     ecs.Key
	Origin
	codec.Encoded
	to Address
}

// Origin is what a cluster's gateway knows of an event from a worker. It is zero for any other.
type Origin struct {
	// Stamp is set for one that the client may have had through another gateway.
	Stamp uint64
	// Tick is set for one that comes after the commit that it belongs to. An entity that the player has gained since then
	// may have been hidden at the time, and counts as such unless it is Vouched for.
	Tick    uint64
	Vouched []ecs.Entity
	// Only, unless it is empty, has all who may get an event for a place or a team, in ascending order.
	Only []ecs.PlayerID
}

func (o *Origin) admits(player ecs.PlayerID) bool {
	_, listed := slices.BinarySearch(o.Only, player)
	return listed || len(o.Only) == 0
}

// Events collects a tick's events, and sorts them by who may get them.
type Events struct {
	// Admit, if it is set, may refuse a reliable event for players, a team or everyone.
	Admit func() error

	placeholders *scenes.Placeholders
	snap         *snapshot.Snapshot
	viewers      *visibility.System
	pawns        *pawns.Pawns
	emitted      []*event
	encoded      codec.Encoded

	// The last commit's events, and their numbers by whom they are for.
	committed []*event
	forAll    []int
	forPlayer [][]int // by player index
	addressed []uint32
	// Those that involve entities are found from the first: a player who does not receive that one never looks.
	firsts  dense.Set
	byFirst dense.Table[[]int]
	dead    map[ecs.Entity]snapshot.Slot
	// standingsChanged is set if the last commit changed a team, a pawn or an owner.
	standingsChanged bool
}

// New makes a server's events.
func New(placeholders *scenes.Placeholders, snap *snapshot.Snapshot, viewers *visibility.System, pawnsOf *pawns.Pawns) *Events {
	return &Events{placeholders: placeholders, snap: snap, viewers: viewers, pawns: pawnsOf, dead: map[ecs.Entity]snapshot.Slot{}}
}

// Emit copies value, which is of kind's type. If it fails, nobody gets the event.
func (es *Events) Emit(kind *schema.Message, value codec.Pointer, recipients Recipients) error {
	clamped, err := kind.Codec.Encode(&es.encoded, value, message.MaxEventSize)
	if err := errors.Join(err, clamped, recipients.check()); err != nil {
		return fmt.Errorf("event %s: %w", kind.Name, err)
	}
	to := recipients.address
	if es.Admit != nil && !kind.Unreliable && len(to.Involved) == 0 && !to.Near {
		if err := es.Admit(); err != nil {
			return fmt.Errorf("event %s: %w", kind.Name, err)
		}
	}
	encoded := es.encoded.Clone()
	to.Involved = slices.Clone(to.Involved)
	if err := es.awaitPlaceholders(encoded.Refs, to.Involved); err != nil {
		return fmt.Errorf("event %s: %w", kind.Name, err)
	}
	if recipients.kind == toPlayers {
		players := slices.Clone(recipients.players)
		slices.Sort(players)
		for _, player := range slices.Compact(players) {
			es.emitted = append(es.emitted, &event{kind: kind, Encoded: encoded, to: Address{Player: player}})
		}
		return nil
	}
	es.emitted = append(es.emitted, &event{kind: kind, Encoded: encoded, to: to})
	return nil
}

// EmitFrom is Emit for an event that another server has passed on.
func (es *Events) EmitFrom(origin Origin, kind *schema.Message, value codec.Pointer, to Recipients) error {
	before := len(es.emitted)
	err := es.Emit(kind, value, to)
	for _, e := range es.emitted[before:] {
		e.Origin = origin
	}
	return err
}

// Withdraw takes back the stamped events for a player that no commit has addressed.
func (es *Events) Withdraw(player ecs.PlayerID) {
	es.emitted = slices.DeleteFunc(es.emitted, func(e *event) bool { return e.Stamp != 0 && e.to.Player == player })
}

// awaitPlaceholders has each placeholder become its entity, which is made before the commit.
func (es *Events) awaitPlaceholders(refs []codec.Ref, involved []ecs.Entity) (err error) {
	await := func(held *ecs.Entity) {
		if ecs.IsPlaceholder(*held) {
			err = cmp.Or(err, es.placeholders.Await(*held, func(made ecs.Entity) { *held = made }))
		}
	}
	for i := range refs {
		await(&refs[i].Entity)
	}
	for i := range involved {
		await(&involved[i])
	}
	return err
}

// DropKey tells a player that a predicted spawn will not be confirmed.
func (es *Events) DropKey(player ecs.PlayerID, key ecs.Key) {
	es.emitted = append(es.emitted, &event{key: key, to: Address{Player: player}})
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
		if !yield(Emitted{e.kind, e.Encoded, e.key, e.to}) {
			break
		}
	}
	es.emitted = slices.Delete(es.emitted, 0, len(es.emitted))
}

// Commit must follow the commit of audiences.
func (es *Events) Commit() {
	es.standingsChanged = len(es.snap.Roster.Reteamed)+es.snap.Pawns.Changed.Len()+len(es.snap.Reowned) > 0
	if len(es.committed)+len(es.emitted) == 0 {
		return
	}
	for _, index := range es.addressed {
		es.forPlayer[index] = es.forPlayer[index][:0]
	}
	for _, first := range es.firsts.Keys() {
		es.byFirst.Delete(first)
	}
	es.firsts.Clear()
	clear(es.committed)
	clear(es.dead)
	es.committed, es.emitted, es.forAll, es.addressed = es.emitted, es.committed[:0], es.forAll[:0], es.addressed[:0]
	for _, at := range es.snap.Died {
		es.dead[es.snap.Nodes[at].Entity] = at
	}
	for number, e := range es.committed {
		es.route(number, &e.to)
	}
}

func (es *Events) route(number int, to *Address) {
	switch {
	case len(to.Involved) > 0:
		if first := max(es.snap.SlotOf(to.Involved[0]), es.dead[to.Involved[0]]); first != 0 {
			es.firsts.Add(first)
			numbers := es.byFirst.Put(first)
			*numbers = append(*numbers, number)
		}
	case to.Near:
		es.addressWithSpectators(number, es.pawns.Near(to.Layer, to.Centre, to.Radius))
	case to.Everyone:
		es.forAll = append(es.forAll, number)
	case to.Team != 0:
		es.addressWithSpectators(number, es.snap.Roster.Team(to.Team))
	default:
		es.address(number, es.snap.Roster.Find(to.Player))
	}
}

func (es *Events) addressWithSpectators(number int, players []*snapshot.Player) {
	es.address(number, players...)
	if len(es.viewers.Watches.Spectators()) == 0 {
		return
	}
	es.address(number, es.viewers.Watches.SpectatorsOfAll()...)
	for _, p := range players {
		es.address(number, es.viewers.Viewer(p).Watchers()...)
	}
}

// address gives each player the event once, however often it is called for them.
func (es *Events) address(number int, players ...*snapshot.Player) {
	for _, p := range players {
		if p == nil || !es.committed[number].admits(p.ID) {
			continue
		}
		numbers := dense.Reach(&es.forPlayer, p.Index)
		if len(*numbers) == 0 {
			es.addressed = append(es.addressed, p.Index)
		} else if (*numbers)[len(*numbers)-1] == number {
			continue
		}
		*numbers = append(*numbers, number)
	}
}
