package replication

import (
	"github.com/sightline/sightline/internal/cache"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/snapshot"
	"github.com/sightline/sightline/internal/wire"
)

// records keeps updates that have been encoded, for the next receiver with the same baseline. Receivers are served in
// order of baseline, so each change is encoded once for each age that somebody needs.
type records struct {
	tick, base uint64
	bySlot     []record
	filled     []slot
	complete   bool // every change since base has its record
	long       wire.Writer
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

// fitsInCache is the count of slots up to which asking for memory ahead costs more than it saves.
const fitsInCache = 1 << 13

// assemble gives the same bits as encode. It puts the common updates together in a register: a short move, one other
// difference that Prepare has encoded, or both.
func (c *records) assemble(s *System, window *snapshot.Stirred, missing []slot) {
	snap, position, base := s.Snap, &s.Snap.Columns[0], c.base
	for i := 0; i < len(missing) && len(snap.Nodes) > fitsInCache; i++ {
		if position.FetchCell(missing[i]); window.Rest.Has(missing[i]) {
			cache.Fetch(&s.lastRest[missing[i]])
		}
	}
	hasHeight, indexWidth := snap.Schema.PlainAxes.HasHeight(), wire.WidthFor(len(snap.Schema.Public)+1)
	for _, at := range missing {
		var bits uint64
		var length uint
		if position.HasCell(at) {
			if cell := position.Cell(at).Axes(); cell.ChangedAt > base {
				bits, length = shortMove(cell, base, hasHeight)
			}
		}
		if !window.Rest.Has(at) {
			bits, length = bits<<1|1, length+1
		} else if rest := s.lastRest[at]; rest.record == 0 || isAfter(rest.previous, base, snap.Tick) {
			length = tooLong
		} else if length == 0 {
			bits, length = rest.record.bits()<<1, rest.record.length()+2
		} else {
			bits = (bits | (rest.record.bits()<<1|1)<<length) << (1 + indexWidth)
			length += rest.record.length() + indexWidth + 3
		}
		if length > 1 && length <= wire.MaxPut {
			c.bySlot[at] = record(bits<<lengthBits) | record(length)
		} else {
			c.bySlot[at] = c.encode(snap, at)
		}
	}
}

const tooLong = 64

// shortMove is writeDifference for a position that is only its axes.
func shortMove(cell *snapshot.AxesCell, base uint64, hasHeight bool) (bits uint64, length uint) {
	class := widthClass(cell.Travel(base))
	if class >= uint(len(lowWidths)-1) {
		return 0, tooLong
	}
	width := lowWidths[class] & 15
	mask := uint64(1)<<width - 1
	bits, length = ((cell.Y&mask<<width|cell.X&mask)<<1+1)<<class-1, class+1+2*width
	if cell.HeightChangedAt > base {
		return bits | (cell.Height&mask<<1|1)<<(length&63), length + 1 + width
	}
	if hasHeight {
		length++
	}
	return bits, length
}
