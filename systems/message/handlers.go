package message

import (
	"unsafe"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/schema"
)

// Handler is given a decoded message, and for a command, who sent it.
type Handler func(from ecs.PlayerID, value unsafe.Pointer)

// Handlers are the game's, by the index of a message's kind.
type Handlers [][]Handler

// Add appends a handler.
func (h *Handlers) Add(kind *schema.Message, handler Handler) {
	list := dense.Reach((*[][]Handler)(h), uint32(kind.Index))
	*list = append(*list, handler)
}

func (h Handlers) call(kind *schema.Message, from ecs.PlayerID, data []byte, resolve schema.Resolver, untrusted bool) error {
	value, decode := kind.Codec.New(), kind.Codec.Decode
	if untrusted {
		decode = kind.Codec.DecodeUntrusted
	}
	if err := decode(value, data, resolve); err != nil {
		return err
	}
	for _, handler := range dense.At(h, uint32(kind.Index)) {
		handler(from, value)
	}
	return nil
}
