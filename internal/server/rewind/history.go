package rewind

import (
	"math/bits"
	"slices"

	"github.com/sightline/sightline/internal/blend"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/snapshot"
)

// history keeps what undoes the recent commits of one column. What rests costs nothing.
type history struct {
	snap   *snapshot.Snapshot
	column *snapshot.Column
	form   *blend.Form
	undos  []undo // a ring, by tick
	state  state
	to     codec.Pointer
}

// An undo takes one commit back.
type undo struct {
	tick uint64
	// Most changes are small steps. slots is in order, and steps has one for each field of each.
	slots []snapshot.Slot
	steps []int16
	// saved has the earlier states of the others, by slot.
	saved dense.Table[saved]
	words []uint64
}

type saved struct {
	present bool
	words   uint32
}

// A state is a slot's column at some tick.
type state struct {
	present bool
	words   []uint64
}

func newHistory(snap *snapshot.Snapshot, column *snapshot.Column, depth uint64) *history {
	h := &history{snap: snap, column: column, form: blend.NewForm(column.Column), undos: make([]undo, depth)}
	h.to, column.BeforeChange = column.New(), h.save
	h.state.words = make([]uint64, len(column.Plan.Fields))
	return h
}

// open returns the undo of the commit under way.
func (h *history) open() *undo {
	u := &h.undos[h.snap.Tick%uint64(len(h.undos))]
	if u.tick != h.snap.Tick {
		u.tick, u.slots, u.steps, u.words = h.snap.Tick, u.slots[:0], u.steps[:0], u.words[:0]
		u.saved.Clear()
	}
	return u
}

// save keeps a slot's state as it was before the commit under way.
func (h *history) save(at snapshot.Slot) {
	u, c := h.open(), h.column
	if h.snap.Nodes[at].Newborn || u.saved.Find(at) != nil {
		return
	}
	*u.saved.Put(at) = saved{c.Has(at), uint32(len(u.words))}
	if !c.Has(at) {
		return
	}
	row, start := c.Row(at), len(u.words)
	u.words = append(u.words, c.Words(at)...)
	if row.ChangedAt() == h.snap.Tick {
		for i, step := range c.Layout.Steps(row) {
			u.words[start+i] -= step
		}
	}
}

// commit records the steps that the snapshot has just taken.
func (h *history) commit() {
	u := h.open()
	fields, count, records := len(h.state.words), 0, &h.snap.Records
	if most := records.Changed.Len(); cap(u.slots) < most {
		most += most / 8
		u.slots, u.steps = make([]snapshot.Slot, 0, most), make([]int16, 0, most*fields)
	}
	slots, steps, rows, tick := u.slots[:cap(u.slots)], u.steps[:cap(u.steps)], h.column.Rows(), u.tick
	for page, changed := range records.Changed {
		if changed == 0 {
			continue
		}
		for changed &= rows.Page(page); changed != 0; changed &= changed - 1 {
			at := snapshot.Slot(64*page + bits.TrailingZeros64(changed))
			switch row := rows.Row(at); {
			case row[0] != tick:
			case narrow(steps[count*fields:], row[1:1+fields]):
				slots[count] = at
				count++
			default:
				h.save(at)
			}
		}
	}
	u.slots, u.steps = slots[:count], steps[:count*fields]
}

// narrow reports whether each step fits.
func narrow(to []int16, steps []uint64) bool {
	var all uint64
	to = to[:len(steps)]
	for i, step := range steps {
		to[i], all = int16(step), all|(step+1<<15)
	}
	return all < 1<<16
}

// load starts a walk back from the last commit.
func (h *history) load(at snapshot.Slot) {
	c, s := h.column, &h.state
	s.present = c.Has(at)
	if s.present {
		copy(s.words, c.Words(at))
	}
}

// goBack takes the state from one tick to an earlier one, or to the oldest that is kept.
func (h *history) goBack(at snapshot.Slot, from, to uint64) {
	s, depth := &h.state, uint64(len(h.undos))
	for tick := from; tick > to && tick+depth > h.snap.Tick; tick-- {
		u := &h.undos[tick%depth]
		if u.tick != tick {
			continue
		}
		if saved := u.saved.Find(at); saved != nil {
			s.present = saved.present
			copy(s.words, u.words[saved.words:])
		} else if index, stepped := slices.BinarySearch(u.slots, at); stepped {
			for i := range s.words {
				s.words[i] -= uint64(u.steps[index*len(s.words)+i])
			}
		}
	}
}

// store writes the state as a client would have it, and reports whether there is one.
func (h *history) store(value codec.Pointer) bool {
	codec.ClearPlain(value, h.form.Size)
	return h.state.present && h.column.Plan.Store(value, h.state.words) == nil
}
