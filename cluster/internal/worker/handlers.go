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
	loseInput func(ecs.PlayerID)
	report    func(error)

	// These are the game's.
	callbacks *host.Callbacks
	commands  message.Handlers
	// inputs wait until all other mail has been read.
	inputs []letter.Letter
}

func (h *handlers) read(l *letter.Letter) {
	if l.Kind == letter.Input {
		h.inputs = append(h.inputs, *l)
		return
	}
	left := l.Player != 0 && !h.roster.Enrol(l.Player)
	if left && l.Kind != letter.Command && l.Kind != letter.Disconnect {
		return
	}
	if err := h.handle(h.index.Find(l.Entity), l); err != nil {
		h.report(fmt.Errorf("a letter of kind %d: %w", l.Kind, err))
	}
	h.engine.Scene.Flush()
}

func (h *handlers) handle(e *replica.Entry, l *letter.Letter) error {
	switch l.Kind {
	case letter.Command:
		return letter.Try(l, h.index, func(command letter.Value) error { return h.command(l.Player, &command) })
	case letter.Tell:
		return letter.Try(l, nil, func(told letter.TellBody) error { return h.tell(e, told) })
	case letter.Call:
		return letter.Open(l, nil, func(verb engine.Verb) { h.calls.take(verb, l.Player, e) })
	case letter.Acquire:
		return letter.Open(l, nil, func(a replica.Acquisition) { h.calls.add(cmp.Or(h.index.Root(e.Entity), e), a) })
	case letter.Wall:
		return letter.Try(l, nil, h.walls.take)
	case letter.Join:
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

func (h *handlers) tell(e *replica.Entry, told letter.TellBody) error {
	for typ := range h.engine.Tells {
		if nameOf(typ) != told.Type {
			continue
		}
		value := reflect.New(typ)
		err := codec.ExactFor(typ).Read(value.UnsafePointer(), told.Value, h.index)
		if err == nil {
			h.engine.Deliver(e.Entity, value)
		}
		return err
	}
	return fmt.Errorf("nothing handles a %.100q", told.Type)
}

func nameOf(typ reflect.Type) string { return typ.PkgPath() + " " + typ.String() }

// feedInputs lists an input that came late before the tick's own, so that none is lost. InputOf passes it over, so
// its client is told.
func (h *handlers) feedInputs() {
	slices.SortStableFunc(h.inputs, func(a, b letter.Letter) int {
		return cmp.Or(cmp.Compare(a.Player, b.Player), cmp.Compare(a.Tick, b.Tick))
	})
	for i := range h.inputs {
		l, e := &h.inputs[i], h.index.Find(h.inputs[i].Entity)
		if e == nil || h.engine.Scene.Owner(e.Entity) != l.Player {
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
