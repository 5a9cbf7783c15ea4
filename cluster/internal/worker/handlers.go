package worker

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/sightline/sightline/cluster/internal/letter"
	"github.com/sightline/sightline/cluster/internal/node"
	"github.com/sightline/sightline/cluster/internal/replica"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/engine"
	"github.com/sightline/sightline/internal/input"
	"github.com/sightline/sightline/internal/message"
	"github.com/sightline/sightline/internal/server/host"
	"github.com/sightline/sightline/transport"
)

// handlers gives the mail that is due to the game's code.
type handlers struct {
	engine    *engine.Engine
	index     *replica.Index
	directory *node.Directory
	roster    *node.Roster
	calls     *calls
	walls     *walls
	rollCalls *rollCalls
	meetings  *meetings
	trials    *trials
	players   *players
	owed      *owedEvents
	loseInput func(ecs.PlayerID)
	report    func(error)

	// These are the game's.
	callbacks *host.Callbacks
	commands  message.Handlers
	// inputs wait until all other mail has been read.
	inputs []letter.Letter
}

// ready reports that this worker has authority over all that a letter's handler needs, and else sees to that.
func (h *handlers) ready(l *letter.Letter) bool {
	var named names
	subject := h.simulated(h.index.Find(l.Entity))
	// What cannot be read is reported when it is handled.
	switch l.Kind {
	case letter.Command:
		_ = letter.Open(l, &named, func(letter.Value) {})
		if pawn := h.index.Of(h.engine.Audiences.Pawns.Entity(h.engine.Scene, l.Player)); pawn != nil && pawn.ID != l.Entity {
			named.RefEntity(pawn.ID)
			subject = cmp.Or(subject, h.simulated(pawn))
		}
	case letter.Attach:
		_ = letter.Open(l, nil, func(parent uint64) { named.RefEntity(parent) })
	case letter.Tell:
		if h.trials.convicts(l) {
			h.discard(l)
			return true
		}
		_ = letter.Open(l, nil, func(told letter.TellBody) {
			if typ := h.typeOf(told); h.engine.Joint[typ] {
				_, _ = decode(typ, told, &named)
			}
		})
	default:
	}
	admitted := func() bool { return l.Kind != letter.Command && l.Kind != letter.Tell || h.trials.admit(l) }
	if len(named.ids) == 0 {
		return admitted()
	}
	return h.meetings.ready(l, subject, named.ids, admitted)
}

// discard leaves only a Tell's place among its entity's letters.
func (h *handlers) discard(l *letter.Letter) {
	_ = letter.Open(l, nil, func(told letter.TellBody) {
		h.report(fmt.Errorf("a %.100q that was told to entity %d is dropped, since its handler ends each worker that runs it", told.Type, l.Entity))
	})
	l.Kind = letter.Blank
}

// simulated returns nil for an entity that this worker does not simulate.
func (h *handlers) simulated(e *replica.Entry) *replica.Entry {
	if e == nil || !e.Own || !h.engine.Scene.Alive(e.Entity) {
		return nil
	}
	return e
}

// read lets no panic in the game's code out. The letter counts as read, so no other worker is given it.
func (h *handlers) read(l *letter.Letter) {
	if l.Kind == letter.Input {
		h.inputs = append(h.inputs, *l)
		return
	}
	left := l.Player != 0 && !h.roster.Enrol(l.Player)
	if left && l.Kind != letter.Command && l.Kind != letter.Disconnect {
		return
	}
	h.dropHeldPanic()
	var err error
	caught := h.engine.Scene.Faults.Catch(func() {
		err = h.handle(h.index.Find(l.Entity), l)
		h.engine.Scene.Faults.ResumePanic()
	})
	if caught != nil {
		err = caught
	}
	if err != nil {
		h.report(fmt.Errorf("a letter of kind %d: %w", l.Kind, err))
	}
	if caught != nil && l.Kind == letter.Command {
		h.players.RemovePlayer(l.Player, handlerFailed)
	}
}

// dropHeldPanic is for one in a callback such as OnLeave, which has been reported. It would otherwise be blamed on the next
// letter's handler, or cost every entity the tick.
func (h *handlers) dropHeldPanic() {
	faults := &h.engine.Scene.Faults
	_ = faults.Catch(faults.ResumePanic)
}

func (h *handlers) handle(e *replica.Entry, l *letter.Letter) error {
	switch l.Kind {
	case letter.Command:
		return letter.Try(l, ownOnly{h.index}, func(command letter.Value) error { return h.command(l.Player, &command) })
	case letter.Tell:
		return letter.Try(l, nil, func(told letter.TellBody) error { return h.tell(e, told) })
	case letter.Call:
		return letter.Open(l, nil, func(verb engine.Verb) { h.calls.take(verb, l.Player, e) })
	case letter.Acquire:
		return letter.Open(l, nil, func(a replica.Acquisition) { h.calls.add(cmp.Or(h.index.Tree.Root(e.Entity), e), a) })
	case letter.Attach:
		return letter.Try(l, nil, func(parent uint64) error { return h.attach(e, parent) })
	case letter.Blank:
	case letter.Wall:
		return letter.Try(l, nil, h.walls.take)
	case letter.Join:
		h.players.cursors.find(l.Player)
		h.owed.joining[l.Player] = h.engine.Tick
		return letter.Open(l, nil, func(login letter.JoinBody) { h.join(l, login) })
	case letter.Resume:
		for _, callback := range h.callbacks.Resumed {
			callback(l.Player)
		}
	default:
		return letter.Open(l, nil, func(why *transport.Closed) { h.disconnect(l.Player, why) })
	}
	return nil
}

func (h *handlers) join(l *letter.Letter, login letter.JoinBody) {
	h.rollCalls.reply(0, l.Sender, letter.Letter{Kind: letter.Joined, Player: l.Player})
	h.directory.Identify(l.Player, login.Identity)
	h.callbacks.Join(l.Player, login.Identity, login.Data, func() bool { return h.directory.Players[l.Player] != nil })
}

func (h *handlers) disconnect(id ecs.PlayerID, why *transport.Closed) {
	cause := errors.New("the connection broke")
	if why != nil {
		cause = why
	}
	for _, callback := range h.callbacks.Disconnected {
		callback(id, cause)
	}
}

func (h *handlers) command(from ecs.PlayerID, command *letter.Value) error {
	kind, value, err := command.Decode(h.engine.Snap.Schema.Commands)
	if err != nil {
		return err
	}
	for _, handle := range h.commands.Of(kind) {
		handle(from, value)
	}
	return nil
}

func (h *handlers) attach(child *replica.Entry, parent uint64) error {
	above := ownOnly{h.index}.RefEntity(parent)
	if parent != 0 && above.IsZero() { // it has died
		return nil
	}
	return h.engine.Scene.Hierarchy.Attach(child.Entity, above)
}

func (h *handlers) tell(e *replica.Entry, told letter.TellBody) error {
	typ, refs := h.typeOf(told), codec.Refs(h.index)
	if typ == nil {
		return fmt.Errorf("nothing handles a %.100q", told.Type)
	} else if h.engine.Joint[typ] {
		refs = ownOnly{h.index}
	}
	value, err := decode(typ, told, refs)
	if err == nil {
		h.engine.Deliver(e.Entity, value)
	}
	return err
}

func (h *handlers) typeOf(told letter.TellBody) reflect.Type {
	for typ := range h.engine.Tells {
		if letter.TypeName(typ) == told.Type {
			return typ
		}
	}
	return nil
}

func decode(typ reflect.Type, told letter.TellBody, refs codec.Refs) (reflect.Value, error) {
	value := reflect.New(typ)
	return value, codec.ExactFor(typ).Read(value.UnsafePointer(), told.Value, refs)
}

// feedInputs lists an input that came late before the tick's own, so that none is lost. InputOf passes it over, so
// its client is told.
func (h *handlers) feedInputs() {
	slices.SortStableFunc(h.inputs, func(a, b letter.Letter) int {
		return cmp.Or(cmp.Compare(a.Player, b.Player), cmp.Compare(a.Tick, b.Tick))
	})
	for i := range h.inputs {
		l, e := &h.inputs[i], h.index.Find(h.inputs[i].Entity)
		if e == nil || h.engine.Scene.Hierarchy.Owner(e.Entity) != l.Player {
			continue
		}
		if err := letter.Try(l, h.index, func(in letter.InputBody) error { return h.feed(l.Player, e.Entity, &in) }); err != nil {
			h.report(fmt.Errorf("an input: %w", err))
		}
	}
	h.inputs = h.inputs[:0]
}

func (h *handlers) feed(player ecs.PlayerID, e ecs.Entity, in *letter.InputBody) error {
	kind, err := in.Check(h.engine.Snap.Schema.Inputs)
	if err != nil {
		return err
	}
	if h.engine.Inputs.Find(kind, e) != nil {
		h.loseInput(player)
	}
	return h.engine.Inputs.Add(kind, input.Input{Entity: e, Player: player, ViewTick: in.ViewTick}, in.Key, &in.Encoded)
}
