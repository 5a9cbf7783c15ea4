package worker

import (
	"fmt"
	"reflect"

	"github.com/sightline/sightline/cluster/internal/letter"
	"github.com/sightline/sightline/cluster/internal/node"
	"github.com/sightline/sightline/cluster/internal/replica"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/engine"
	messages "github.com/sightline/sightline/internal/message"
	"github.com/sightline/sightline/internal/scenes"
	"github.com/sightline/sightline/internal/server/rewind"
	"github.com/sightline/sightline/systems/visibility"
)

// calls makes the game's calls on entities: at once on the worker's own, and by mail on any other.
type calls struct {
	*replica.Index
	*acquisitions
	engine    *engine.Engine
	policies  *replica.PolicyRecords
	publisher *replica.Publisher
	mailbox   *mailbox
	outbox    *outbox
	network   *node.Network
	roster    *node.Roster
	guests    *guests
}

// Call answers for a ghost from what this worker knows of its policy.
func (c *calls) Call(verb engine.Verb, id ecs.PlayerID, entity ecs.Entity) bool {
	if (verb.OnPolicy() || verb == engine.MakePawn) && !c.roster.Known(id) {
		return false
	}
	e := c.Of(entity)
	if verb.OnPolicy() {
		e = c.Tree.Root(entity)
	} else if verb == engine.MakePawn {
		c.announcePawn(id, c.RefID(entity))
	}
	switch {
	case e == nil && verb.OnPolicy():
		c.callWhenAdopted(verb, id, entity)
		return false
	case e == nil:
		return verb == engine.MakePawn
	case c.mailbox.caughtUp(e):
		return c.do(verb, id, e)
	}
	call := letter.New(letter.Call, id, verb, nil)
	if verb.OnPolicy() && e.Shown {
		c.outbox.sendAhead(e, call, c.network)
		return c.do(verb, id, e)
	}
	c.outbox.send(e, call)
	return !verb.OnPolicy()
}

func (c *calls) callWhenAdopted(verb engine.Verb, id ecs.PlayerID, entity ecs.Entity) {
	c.engine.Scene.Spawner.WhenAdopted(entity, id, scenes.EarlyCall{
		Hides: verb == engine.Hide, Lists: verb == engine.Show || verb == engine.Relist, Make: func() { c.Call(verb, id, entity) },
	})
}

// Acquire also knows a player whom another node has just added.
func (c *calls) Acquire(id ecs.PlayerID, entity ecs.Entity) (inert visibility.Handle) {
	if !c.roster.Known(id) {
		return inert
	}
	return c.acquisitions.Acquire(id, entity)
}

// take makes a call that came by mail. It passes one on to the root, if its sender knew only a piece.
func (c *calls) take(verb engine.Verb, id ecs.PlayerID, e *replica.Entry) {
	if verb.OnPolicy() && c.Tree.Root(e.Entity) != e {
		c.Call(verb, id, e.Entity)
	} else {
		c.do(verb, id, e)
	}
}

// do makes a call in this worker's engine, and has the entity's record show it.
func (c *calls) do(verb engine.Verb, id ecs.PlayerID, e *replica.Entry) (changed bool) {
	switch verb {
	case engine.MakePawn: // the engine knows only the pawns that it has
		return scenes.Set(c.engine.Scene, e.Entity, ecs.Pawn{Player: id}) == nil
	case engine.Teleport:
		c.guests.settle(e)
		c.publisher.NoteTeleport(e)
	default:
	}
	before := c.engine.Viewers.Policies.WishOf(e.Entity, id)
	changed = c.engine.Call(verb, id, e.Entity)
	if c.engine.Viewers.Policies.WishOf(e.Entity, id) != before {
		c.policies.NoteChange(e)
	}
	return changed
}

func (c *calls) announcePawn(id ecs.PlayerID, pawn uint64) {
	c.network.TellWorkers(letter.New(letter.PawnChanged, id, pawn, nil))
	c.engine.Scene.Deferred.Do(func() { c.dropOtherPawns(id, pawn) })
}

// dropOtherPawns leaves a player no pawn here but the one with an id.
func (c *calls) dropOtherPawns(id ecs.PlayerID, pawn uint64) {
	if !c.roster.Enrolled[id] {
		return
	}
	scene := c.engine.Scene
	for e, claim := range engine.Each[ecs.Pawn](scene, scene.IDs.Pawn) {
		if claim.Player == id && !c.IsGhost(e) && c.RefID(e) != pawn {
			scenes.Remove[ecs.Pawn](scene, e)
		}
	}
}

// Tell goes by mail unless the handler can have all that it needs at once, with no earlier letter still on its way.
func (c *calls) Tell(to ecs.Entity, message reflect.Value) error {
	e, typ := c.Of(to), message.Type().Elem()
	joint := c.engine.Joint[typ]
	if e == nil || !joint && c.mailbox.caughtUp(e) {
		return c.engine.Tell(to, message)
	}
	refs := &foreignRefs{Index: c.Index}
	data, err := codec.ExactFor(typ).Append(nil, message.UnsafePointer(), refs)
	switch {
	case !refs.found && c.mailbox.caughtUp(e):
		return c.engine.Tell(to, message)
	case err != nil:
		return fmt.Errorf("a %v cannot go to another worker: %w", typ, err)
	}
	return c.sendUnlessFull(e, letter.New(letter.Tell, 0, letter.TellBody{Type: letter.TypeName(typ), Value: data}, nil))
}

// foreignRefs notes whether a value names an entity that another worker simulates.
type foreignRefs struct {
	*replica.Index
	found bool
}

func (f *foreignRefs) RefID(entity ecs.Entity) uint64 {
	id := f.Index.RefID(entity)
	f.found = f.found || id != 0 && !f.Find(id).Own
	return id
}

func (c *calls) sendUnlessFull(e *replica.Entry, l letter.Letter) error {
	if c.outbox.full() {
		return fmt.Errorf("%w: %d, of %d bytes, from other workers", messages.ErrBacklog, c.outbox.count, c.outbox.bytes)
	}
	c.outbox.send(e, l)
	return nil
}

// Attach has the two meet, if the child is another worker's or the parent is too far away to be a ghost.
func (c *calls) Attach(child, parent ecs.Entity) error {
	e := c.Of(child)
	if e == nil || c.mailbox.caughtUp(e) && !c.IsDistant(parent) {
		return c.engine.Scene.Hierarchy.Attach(child, parent)
	}
	if ecs.IsPlaceholder(parent) {
		return c.engine.Scene.Placeholders.Await(parent, func(made ecs.Entity) { c.engine.Misuse(c.Attach(child, made)) })
	}
	id := c.RefID(parent)
	if id == 0 && !parent.IsZero() {
		return &ecs.EntityError{Entity: parent, Err: ecs.ErrDead}
	}
	return c.sendUnlessFull(e, letter.New(letter.Attach, 0, id, nil))
}

// LookBack goes by whether the player receives the entity now, as far as this worker can tell from what it has. It knows
// nothing of where an entity was before it came into the band.
func (c *calls) LookBack(id ecs.PlayerID, e ecs.Entity, tick float64) (rewind.View, bool) {
	entry := c.Of(e)
	if entry == nil || tick < float64(entry.ShownAt) && tickOf(entry.ID) < entry.ShownAt {
		return rewind.View{}, false
	}
	tick = entry.CommittedAt(tick)
	return c.engine.LookBackWithoutFrames(id, e, tick)
}
