package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/sightline/sightline/cluster/internal/exact"
	"github.com/sightline/sightline/cluster/internal/replica"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/bridge"
	"github.com/sightline/sightline/systems/predict"
	"github.com/sightline/sightline/transport"
)

func (w *worker) read(l *letter) {
	e := w.world.Find(l.entity)
	if l.kind == inputLetter {
		w.inputs = append(w.inputs, *l)
		return
	} else if e != nil && e.Own {
		others := slices.DeleteFunc(w.heard[e], func(c chain) bool { return c.Sender == l.sender })
		w.heard[e] = append(others, chain{l.sender, l.serial, w.tick})
	}
	if l.player != 0 && !w.meet(l.player) && l.kind != commandLetter && l.kind != disconnectLetter {
		return
	}
	if err := w.handle(e, l); err != nil {
		w.report(fmt.Errorf("a letter of kind %d: %w", l.kind, err))
	}
	w.inner.Scene.Flush()
}

func (w *worker) handle(e *replica.Entry, l *letter) error {
	switch l.kind {
	case commandLetter:
		return open(&w.node, l, func(command typed) error { return w.dispatch(l, &command) })
	case tellLetter:
		return open(&w.node, l, func(told tellBody) error { return w.hear(e, told) })
	case callLetter:
		return open(&w.node, l, func(verb bridge.Verb) error { w.takeCall(verb, l.player, e); return nil })
	case acquireLetter:
		return open(&w.node, l, func(reveal replica.Reveal) error { w.reveal(cmp.Or(w.rootOf(e.Entity), e), reveal); return nil })
	case wallLetter:
		return open(&w.node, l, func(body wallBody) error { w.takeWall(body); return nil })
	case joinLetter:
		w.replyAfter(0, l.sender, letter{kind: joinedLetter, player: l.player})
		for i := 0; i < len(w.game.Joined) && w.players[l.player] != nil; i++ {
			w.game.Joined[i](l.player, string(l.body))
		}
	case resumeLetter:
		for _, callback := range w.game.Resumed {
			callback(l.player)
		}
	default:
		return open(&w.node, l, func(why *transport.Closed) error {
			cause := errors.New("the connection broke")
			if why != nil {
				cause = why
			}
			for _, callback := range w.game.Disconnected {
				callback(l.player, cause)
			}
			return nil
		})
	}
	return nil
}

func (w *worker) dispatch(l *letter, command *typed) error {
	kind, err := command.kindIn(w.inner.Snap.Schema.Commands)
	if err != nil {
		return err
	}
	value := kind.Codec.New()
	if err := command.decode(kind, value); err != nil {
		return err
	}
	for _, handle := range w.inner.Dispatcher.Handlers.Of(kind) {
		handle(l.player, value)
	}
	return nil
}

func (w *worker) hear(e *replica.Entry, told tellBody) error {
	for typ, handlers := range w.inner.Tells {
		if nameOf(typ) != told.Type {
			continue
		}
		value := reflect.New(typ).UnsafePointer()
		if err := exact.For(typ).Read(value, told.Value, w.world); err != nil {
			return err
		}
		for i := 0; i < len(handlers) && w.inner.Scene.Alive(e.Entity); i++ {
			handlers[i](e.Entity, value)
		}
		return nil
	}
	return fmt.Errorf("nothing handles a %.100q", told.Type)
}

func nameOf(typ reflect.Type) string { return typ.PkgPath() + " " + typ.String() }

// feedInputs lists an input that came late before the tick's own, so that none is lost. InputOf passes it over, so
// its client is told.
func (w *worker) feedInputs() {
	slices.SortStableFunc(w.inputs, func(a, b letter) int { return cmp.Or(cmp.Compare(a.player, b.player), cmp.Compare(a.tick, b.tick)) })
	for i := range w.inputs {
		l, e := &w.inputs[i], w.world.Find(w.inputs[i].entity)
		if e == nil || w.inner.Scene.Owner(e.Entity) != l.player {
			continue
		}
		err := open(&w.node, l, func(in inputBody) error {
			kind, err := in.kindIn(w.inner.Snap.Schema.Inputs)
			if err != nil {
				return err
			}
			if w.inner.Feeder.Inputs.Find(kind, e.Entity) != nil {
				w.loseInput(l.player)
			}
			return w.inner.Feeder.Inputs.Add(kind, predict.Input{Entity: e.Entity, Player: l.player, ViewTick: in.ViewTick}, in.Key,
				func(value unsafe.Pointer) error { return in.decode(kind, value) })
		})
		if err != nil {
			w.report(fmt.Errorf("an input: %w", err))
		}
	}
	w.inputs = w.inputs[:0]
}

func (w *worker) loseInput(id ecs.PlayerID) {
	if p := w.players[id]; p != nil && w.peers[p.Gateway] != nil {
		w.peers[p.Gateway].Post((&letter{kind: lostInputLetter, player: id}).bytes())
	}
}
