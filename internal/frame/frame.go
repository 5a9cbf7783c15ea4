// Package frame has the entities' part of the wire format, with each writer beside its reader.
// docs/wire-format.md shows how the parts fit together.
package frame

import (
	"fmt"

	"github.com/sightline/sightline/internal/wire"
)

// NetID is an entity's number for one client, from 1. Ids are dense, and are given out in an order that hidden things
// cannot affect.
type NetID = uint32

// GraceTicks is how long after a player stops receiving an entity a command of theirs may still name it.
const GraceTicks = 60

// IDWidth is how many bits an id takes in one frame.
type IDWidth uint

const (
	idWidthBits = 5
	// MaxIDWidth lets a client hold 16 million entities.
	MaxIDWidth = 24
)

// Write appends the width itself.
func (width IDWidth) Write(w *wire.Writer) { w.Put(uint64(width), idWidthBits) }

// ReadIDWidth reads what Write wrote.
func ReadIDWidth(r *wire.Reader) IDWidth {
	width := IDWidth(r.Bits(idWidthBits))
	if width > MaxIDWidth {
		r.Fail(fmt.Errorf("ids of %d bits are past the limit of %d", width, MaxIDWidth))
	}
	return width
}

// WriteID appends an id.
func (width IDWidth) WriteID(w *wire.Writer, id NetID) { w.Put(uint64(id), uint(width)) }

// ReadID reads what WriteID wrote.
func (width IDWidth) ReadID(r *wire.Reader) NetID { return NetID(r.Bits(uint(width))) }

// WriteTickBefore appends a tick that is not after now, or 0 for none.
func WriteTickBefore(w *wire.Writer, tick, now uint64) {
	if w.Flag(tick != 0) {
		w.Uint(now - tick)
	}
}

// ReadTickBefore reads what WriteTickBefore wrote.
func ReadTickBefore(r *wire.Reader, now uint64) uint64 {
	if !r.Flag() {
		return 0
	}
	return now - r.Uint()
}
