package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"unsafe"

	"github.com/sightline/sightline/cluster/internal/exact"
	"github.com/sightline/sightline/cluster/internal/replica"
	"github.com/sightline/sightline/internal/bridge"
	"github.com/sightline/sightline/systems/predict"
	"github.com/sightline/sightline/transport"
)

// forwardMail sends on the mail for entities and regions that this worker has given up, waiting inputs included.
func (w *worker) forwardMail() {
	waiting := w.mail
	w.mail = nil
	for _, l := range waiting {
		e := w.world.Find(l.entity)
		if to, left := w.gone[l.entity]; left {
			l.region = to.region
		}
		if e != nil && e.Own {
			w.mail = append(w.mail, l)
		} else if !w.expired(&l) {
			w.route(l)
		}
	}
}

// readMail runs the game's handlers, and gives the tick its inputs. What is not due, or whose entity has not yet
// come, stays.
func (w *worker) readMail() {
	w.forwardMail()
	for progress := true; progress; {
		waiting, overtaken := w.mail, false
		w.mail, progress = nil, false
		for _, l := range waiting {
			switch w.judge(&l) {
			case due:
				w.read(&l)
				progress = progress || overtaken
			case outOfTurn:
				overtaken = true
				fallthrough
			case early:
				w.mail = append(w.mail, l)
			case void:
			}
		}
	}
	w.feedInputs()
}

type verdict uint8

const (
	due verdict = iota
	early
	outOfTurn
	void
)

func (w *worker) judge(l *letter) verdict {
	e, waited := w.world.Find(l.entity), l.tick+w.second <= w.tick
	if e == nil || !e.Own || !w.inner.Scene.Alive(e.Entity) {
		switch dead := w.world.Dead(l.entity) || e != nil && e.Own; {
		case l.entity != 0 && !dead && !waited:
			return early
		case l.kind == commandLetter || l.kind >= joinLetter: // these are the player's, whatever became of the entity
			return due
		case dead || l.entity == 0:
			return void
		}
		return early // until it expires
	}
	last := w.lastHeard(e, l.sender)
	switch {
	case l.kind == inputLetter && waited, l.kind != inputLetter && l.serial <= last:
		return void
	case l.kind == inputLetter && l.tick > w.tick:
		return early
	case l.after > last && !waited:
		return outOfTurn
	}
	return due
}

func (w *worker) lastHeard(e *replica.Entry, sender uint64) uint64 {
	for _, c := range w.heard[e] {
		if c.Sender == sender {
			return c.Serial
		}
	}
	return 0
}

// atOnce reports that a call on an entity need not wait behind those that this worker mailed while it was a ghost.
func (w *worker) atOnce(e *replica.Entry) bool {
	return e.Own && (len(w.chains) == 0 || w.chains[e.ID].Serial <= w.lastHeard(e, w.id))
}

func (w *worker) sweepMail() {
	maps.DeleteFunc(w.gone, func(_ uint64, f forwarding) bool { return f.tick+2*w.patience < w.tick })
	for e, heard := range w.heard {
		w.heard[e] = slices.DeleteFunc(heard, func(c chain) bool { return c.Tick+chainSeconds*w.second+2*w.patience < w.tick })
		if len(w.heard[e]) == 0 {
			delete(w.heard, e)
		}
	}
}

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
		return open(&w.node, l, func(verb bridge.Verb) error { w.do(verb, l.player, e); return nil })
	case acquireLetter:
		return open(&w.node, l, func(reveal replica.Reveal) error { w.reveal(e, reveal); return nil })
	case joinLetter:
		w.replies = append(w.replies, reply{letter{kind: joinedLetter, player: l.player}, l.sender, w.tick})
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

// feedInputs lists an input that came late before the tick's own, so that none is lost.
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
			return w.inner.Feeder.Inputs.Add(kind, predict.Input{Entity: e.Entity, Player: l.player, ViewTick: in.ViewTick}, in.Key,
				func(value unsafe.Pointer) error { return in.decode(kind, value) })
		})
		if err != nil {
			w.report(fmt.Errorf("an input: %w", err))
		}
	}
	w.inputs = w.inputs[:0]
}
