// Package replication turns what each player may know into frames, and frames back into a client's world.
//
// On the server a Receiver holds one client's baseline, and the exceptions to it. On the client a Mirror holds what
// the frames said. docs/wire-format.md has the format.
package replication

import (
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/snapshot"
	"github.com/sightline/sightline/internal/wire"
	"github.com/sightline/sightline/systems/audience"
)

type slot = snapshot.Slot

// NetID is an entity's number for one client, from 1. Ids are dense, and are given out in an order that hidden things
// cannot affect.
type NetID = uint32

// System is what all receivers of a server share.
type System struct {
	Snap      *snapshot.Snapshot
	Audiences *audience.System
	Intervals Intervals
}

// Scratch is one thread's working space, which it lends to each receiver in turn.
type Scratch struct {
	records records
	changed []NetID
	slots   []slot
	gains   []gain
	marks   dense.Bits
	queues  [classes][]waiting
	path    []NetID
	carried []NetID
	bytes   []byte
}

// records keeps updates that have been encoded, for the next receiver with the same baseline. Receivers are served in
// order of baseline, so each change is encoded once for each age that somebody needs.
type records struct {
	tick, base uint64
	bySlot     []record
	filled     []slot
	long       wire.Writer
}

// A record is an update's bits above its length. If it does not fit there, it is its place in records.long instead.
type record uint64

const (
	lengthBits  = 6
	longestHeld = wire.MaxPut - 16
	longRecord  = 1<<lengthBits - 1
	offsetBits  = 32
)

func (r record) length() uint { return uint(r & (1<<lengthBits - 1)) }

func (c *records) reset(snap *snapshot.Snapshot, base uint64) {
	if c.tick == snap.Tick && c.base == base {
		return
	}
	for _, at := range c.filled {
		c.bySlot[at] = 0
	}
	c.tick, c.base, c.filled = snap.Tick, base, c.filled[:0]
	c.long.Rewind(0)
	dense.Reach(&c.bySlot, slot(len(snap.Nodes)))
}

func (c *records) encode(snap *snapshot.Snapshot, at slot) (encoded record) {
	start := c.long.Len()
	writeUpdate(&c.long, snap, at, c.base)
	switch length := c.long.Len() - start; {
	case length <= longestHeld:
		encoded = record(c.long.TakeBack(start)<<lengthBits) | record(length)
	default:
		c.long.Put(0, uint(-length&7))
		encoded = (record(length)<<offsetBits|record(start/8))<<lengthBits | longRecord
	}
	c.bySlot[at], c.filled = encoded, append(c.filled, at)
	return encoded
}

func (c *records) write(w *wire.Writer, r record) {
	if r.length() != longRecord {
		w.Put(uint64(r>>lengthBits), r.length())
	} else {
		w.Raw(c.long.Bytes()[uint32(r>>lengthBits):], int(r>>lengthBits>>offsetBits))
	}
}
