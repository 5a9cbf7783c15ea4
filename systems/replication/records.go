package replication

import (
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/snapshot"
	"github.com/sightline/sightline/internal/wire"
)

// records keeps updates that have been encoded, for the next receiver with the same baseline. Receivers are served in
// order of baseline, so each change is encoded once for each age that somebody needs.
type records struct {
	tick, base     uint64
	bySlot         []record
	filled, others []slot
	complete       bool // every change since base has its record
	long           wire.Writer
}

// A record is an update's bits above its length. If it does not fit there, it is its place in records.long instead.
type record uint64

const (
	lengthBits = 6
	longRecord = 1<<lengthBits - 1
	offsetBits = 32
)

func (r record) length() uint { return uint(r & (1<<lengthBits - 1)) }

func (r record) bits() uint64 { return uint64(r >> lengthBits) }

func takeRecord(w *wire.Writer, start int) record {
	length := w.Len() - start
	return record(w.TakeBack(start)<<lengthBits) | record(length)
}

func (c *records) reset(snap *snapshot.Snapshot, base uint64) {
	if c.tick == snap.Tick && c.base == base {
		return
	}
	bySlot := c.bySlot
	for _, at := range c.filled {
		bySlot[at] = 0
	}
	c.tick, c.base, c.filled, c.complete = snap.Tick, base, c.filled[:0], false
	c.long.Rewind(0)
	dense.Reach(&c.bySlot, slot(len(snap.Nodes)))
}

// provide makes sure that each of a receiver's changed ids has its record.
func (c *records) provide(r *Receiver, changed []NetID) {
	// One who needs this share of all changes is likely in a crowd, which will need the rest.
	const crowdShare = 3
	c.reset(r.Snap, r.Baseline())
	first, window := len(c.filled), r.changedSince(c.base)
	switch {
	case c.complete:
		return
	case window != nil && crowdShare*len(changed) >= window.Count:
		for at := range window.Any.All() {
			if c.bySlot[at] == 0 && r.Snap.Nodes[at].Alive {
				c.filled = append(c.filled, at)
			}
		}
		c.complete = true
	default:
		c.listMissing(r.watch, changed)
	}
	if missing := c.filled[first:]; window != nil && r.Snap.Schema.PlainAxes != nil {
		c.assemble(r.System, window, missing)
	} else {
		for _, at := range missing {
			c.bySlot[at] = c.encode(r.Snap, at)
		}
	}
}

// listMissing has no branch on what it reads, so that its waits for memory overlap.
func (c *records) listMissing(watch []slot, changed []NetID) {
	count, bySlot := len(c.filled), c.bySlot
	filled := dense.Spare(c.filled, len(changed))
	for _, id := range changed {
		at := watch[id]
		filled[count] = at
		count += int((uint64(bySlot[at].length()) - 1) >> 63)
	}
	c.filled = filled[:count]
}

// encode is the plain way to a record.
func (c *records) encode(snap *snapshot.Snapshot, at slot) record {
	start := c.long.Len()
	writeUpdate(&c.long, snap, at, c.base)
	length := c.long.Len() - start
	if length <= wire.MaxPut {
		return takeRecord(&c.long, start)
	}
	c.long.Put(0, uint(-length&7))
	return (record(length)<<offsetBits|record(start/8))<<lengthBits | longRecord
}

func (c *records) write(w *wire.Writer, r record) {
	if r.length() != longRecord {
		w.Put(r.bits(), r.length())
	} else {
		w.Raw(c.long.Bytes()[uint32(r.bits()):], int(r.bits()>>offsetBits))
	}
}
