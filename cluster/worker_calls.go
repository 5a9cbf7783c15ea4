package cluster

import (
	"fmt"
	"reflect"
	"unsafe"

	"github.com/sightline/sightline/cluster/internal/exact"
	"github.com/sightline/sightline/cluster/internal/replica"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/bridge"
	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/spatial"
	"github.com/sightline/sightline/systems/message"
)

// Call answers for a ghost from the ghost's own copy of the policy.
func (w *worker) Call(verb bridge.Verb, id ecs.PlayerID, entity ecs.Entity) bool {
	wishes := verb <= bridge.Reset
	if own := entity; wishes && !w.inner.Scene.IsReplicated(own) && !w.Absent(own) && w.inner.Snap.Roster.Known(id) {
		w.inner.Scene.WhenAdopted(own, id, func() { w.Call(verb, id, own) })
	}
	if wishes {
		entity = w.inner.Scene.Root(entity)
	}
	if (wishes || verb == bridge.MakePawn) && !w.inner.Snap.Roster.Known(id) {
		return false
	}
	e := w.world.Of(entity)
	if verb == bridge.MakePawn {
		pawn := w.world.RefID(entity)
		w.broadcast(letter{kind: resignLetter, player: id, body: seal(&w.node, pawn)}, false)
		w.inner.Scene.Do(func() { w.resign(id, pawn) })
	}
	switch {
	case e == nil || !e.Shown:
		return verb == bridge.MakePawn
	case w.atOnce(e):
		return w.do(verb, id, e)
	}
	w.mailTo(e, letter{kind: callLetter, player: id, body: seal(&w.node, verb)})
	return !wishes || w.do(verb, id, e)
}

func (w *worker) do(verb bridge.Verb, id ecs.PlayerID, e *replica.Entry) (changed bool) {
	viewers := w.inner.Viewers
	switch verb {
	case bridge.Hide:
		changed = viewers.HideFrom(id, e.Entity)
	case bridge.Show:
		changed = viewers.ShowTo(id, e.Entity)
	case bridge.Reset:
		changed = viewers.Reset(id, e.Entity)
	case bridge.Despawn:
		w.inner.Scene.Despawn(e.Entity)
	case bridge.MarkDirty:
		w.inner.Audiences.MarkDirty(e.Entity)
	case bridge.Teleport:
		w.inner.Capture.Teleport(e.Entity)
		w.world.NoteTeleport(e, w.tick)
	case bridge.MakePawn:
		return ecs.Set(w.inner.Scene, e.Entity, ecs.Pawn{Player: id}) == nil
	default:
	}
	if verb <= bridge.Reset {
		w.world.NoteWish(e, id)
	}
	return changed
}

func (w *worker) Tell(to ecs.Entity, typ reflect.Type, value unsafe.Pointer) error {
	data, err := exact.For(typ).Append(nil, value, w.world)
	if err != nil {
		return fmt.Errorf("a %v cannot go to another worker: %w", typ, err)
	}
	w.mailTo(w.world.Of(to), letter{kind: tellLetter, body: seal(&w.node, tellBody{nameOf(typ), data})})
	return nil
}

// SeenAt goes by whether the player receives the entity now, as far as this worker can tell from what it has.
func (w *worker) SeenAt(id ecs.PlayerID, e ecs.Entity, tick float64) (spatial.Point, bool) {
	return w.inner.Rewinder.PlaceIf(e, tick, func(uint64) bool { return w.server.Receives(id, e) })
}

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
