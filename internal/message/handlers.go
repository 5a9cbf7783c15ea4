// Package message has what the server and the client share of events and commands: their format, their limits, and the
// game's handlers.
package message

import (
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/schema"
)

// Handler is given a decoded message, and for a command, who sent it.
type Handler func(from ecs.PlayerID, value codec.Pointer)

// Handlers are the game's, by the index of a message's kind.
type Handlers []handlersOfKind

type handlersOfKind struct {
	list []Handler
	// value is used again for each message. What it points to is not, so a handler may keep a copy.
	value codec.Pointer
}

// Add appends a handler.
func (h *Handlers) Add(kind *schema.Message, handler Handler) {
	of := h.of(kind)
	of.list = append(of.list, handler)
}

func (h *Handlers) of(kind *schema.Message) *handlersOfKind {
	of := dense.Reach((*[]handlersOfKind)(h), uint32(kind.Index))
	if of.value == nil {
		of.value = kind.Codec.New()
	}
	return of
}

// Call decodes a message, and gives it to each handler of its kind.
func (h *Handlers) Call(kind *schema.Message, from ecs.PlayerID, data []byte, resolve codec.Resolver, untrusted bool) error {
	of, decode := *h.of(kind), kind.Codec.Decode
	if untrusted {
		decode = kind.Codec.DecodeUntrusted
	}
	if err := decode(of.value, data, resolve); err != nil {
		return err
	}
	for _, handler := range of.list {
		handler(from, of.value)
	}
	return nil
}

// Of returns the handlers of one kind.
func (h *Handlers) Of(kind *schema.Message) []Handler { return h.of(kind).list }
