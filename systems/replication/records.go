package replication

import (
	"github.com/sightline/sightline/internal/cache"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/snapshot"
	"github.com/sightline/sightline/internal/wire"
)

// records keeps updates that have been encoded, for the next receiver with the same baseline. Receivers are served in
// order of baseline, so each change is encoded once for each age that somebody needs. A short move is kept only if
// many need it: making it again costs less than a visit to memory.
type records struct {
	tick, base  uint64
	bySlot      []record
	filled      []slot
	asked       int                            // how many records the receivers with this base have needed so far
	askedBefore [snapshot.HistoryTicks + 1]int // by age: the same, in all, at the last tick
	complete    bool                           // every change since base is in bySlot
	long        wire.Writer
	window      snapshot.Window
	// These are for the receiver in hand.
	slots   []slot
	list    []record
	others  []uint32
	inOrder []uint32 // each is its own index
}

func (c *records) reset(snap *snapshot.Snapshot, base uint64) {
	if c.tick == snap.Tick && c.base == base {
		return
	}
	bySlot := c.bySlot
	for _, at := range c.filled {
		bySlot[at] = 0
	}
	c.askedBefore[min(c.tick-c.base, snapshot.HistoryTicks)] = c.asked
	c.tick, c.base, c.filled, c.asked, c.complete = snap.Tick, base, c.filled[:0], 0, false
	c.long.Rewind(0)
	dense.Reach(&c.bySlot, slot(len(snap.Nodes)))
}

// takeUp turns to a receiver who needs about count records.
func (c *records) takeUp(r *Receiver, count int) {
	// If each change is needed this often, it pays to encode them all.
	const sharedUses = 2
	c.reset(r.Snap, r.Baseline())
	window := c.window.Since(r.Snap, c.base)
	if c.asked += count; c.complete || window == nil || max(c.asked, c.askedBefore[c.tick-c.base]) < sharedUses*window.Count {
		return
	}
	c.slots = c.slots[:0]
	for at := range window.Any.All() {
		if r.Snap.Columns[0].HasCell(at) || r.Snap.Nodes[at].Alive { // the first is cheaper, and most often enough
			c.slots = append(c.slots, at)
		}
	}
	for i, encoded := range c.listSlots(r.System, c.slots) {
		c.bySlot[c.slots[i]] = encoded
	}
	c.filled, c.complete = append(c.filled, c.slots...), true
}

// tableFor returns the record of each of a receiver's ids as table[keys[id]], or nil if there is no quick way.
func (c *records) tableFor(r *Receiver) (keys []uint32, table []record) {
	if c.complete {
		return r.watch, c.bySlot
	}
	if c.composesFrom(r.Snap) == nil {
		return nil, nil
	}
	for id := len(c.inOrder); id < len(r.watch); id++ {
		c.inOrder = append(c.inOrder, uint32(id))
	}
	return c.inOrder[:len(r.watch)], c.listSlots(r.System, r.watch)
}

// composesFrom returns what changed since the baseline, if that is enough for compose.
func (c *records) composesFrom(snap *snapshot.Snapshot) *snapshot.Stirred {
	if snap.Schema.PlainAxes == nil {
		return nil
	}
	return c.window.Since(snap, c.base)
}

// listFor returns the record of each of a receiver's changed ids.
func (c *records) listFor(r *Receiver, changed []NetID) []record {
	slots, watch := dense.Spare(c.slots[:0], len(changed))[:len(changed)], dense.Uncheck(r.watch)
	for i, id := range changed {
		slots[i] = *watch.At(id)
	}
	c.slots = slots
	return c.listSlots(r.System, slots)
}

func (c *records) listSlots(s *System, slots []slot) []record {
	list, bySlot := dense.Spare(c.list[:0], len(slots))[:len(slots)], c.bySlot
	c.list = list
	if window := c.composesFrom(s.Snap); !c.complete && window != nil {
		c.compose(s, window, slots)
		return list
	}
	if s.Snap.Large() {
		cache.FetchEach(bySlot, slots)
	}
	for i, at := range slots {
		if list[i] = bySlot[at]; list[i] == 0 {
			list[i] = c.share(s.Snap, at, 0)
		}
	}
	return list
}

func (c *records) share(snap *snapshot.Snapshot, at slot, move record) record {
	if c.bySlot[at] == 0 {
		c.bySlot[at], c.filled = c.encode(snap, at, move), append(c.filled, at)
	}
	return c.bySlot[at]
}

// encode is the plain way to a record.
func (c *records) encode(snap *snapshot.Snapshot, at slot, move record) record {
	start := c.long.Len()
	writeUpdate(&c.long, snap, at, c.base, move)
	length := c.long.Len() - start
	if length <= wire.MaxPut {
		return takeRecord(&c.long, start)
	}
	c.long.Put(0, uint(-length&7))
	return newRecord(uint64(length)<<offsetBits|uint64(start/8), longRecord)
}

func (c *records) write(w *wire.Writer, r record) {
	if r.length() != longRecord {
		w.Put(r.bits(), r.length())
	} else {
		w.Raw(c.long.Bytes()[uint32(r.bits()):], int(r.bits()>>offsetBits))
	}
}
