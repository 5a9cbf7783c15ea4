package replica

import (
	"fmt"
	"slices"

	"github.com/sightline/sightline/internal/cache"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/dense"
)

// Copies keeps the records that other nodes send, for as long as they stand.
type Copies struct {
	index   *Index
	applier *Applier
	// orphans have no source.
	orphans *Set
	dying   []*Entry
	// claims has, by region, the newest that came in the packet in hand.
	claims map[uint16]uint64
}

// Source is what a node keeps of a worker that sends it copies. The zero value has sent none.
type Source struct {
	// Foreign is set if the worker is of another build.
	Foreign *Foreign
	// copies are by handle, from 1. Some may since have ended, or passed to another source.
	copies []*Entry
}

func (s *Source) copyOf(handle uint64) *Entry {
	if handle-1 < uint64(len(s.copies)) {
		return s.copies[handle-1]
	}
	return nil
}

// Receive takes the state of a packet. letters is called when its entities are there, and those that it drops have not
// yet gone. The dead stay until Bury. After an error the source must start again from full state.
func (c *Copies) Receive(from *Source, state []byte, full bool, letters func()) error {
	var former []*Entry
	if full {
		former = slices.DeleteFunc(from.copies, func(e *Entry) bool { return e == nil || e.source != from })
		from.copies = nil
	}
	for _, e := range former {
		e.unconfirmed = true
	}
	dropped, err := c.perform(from, state)
	for _, e := range former {
		if e.unconfirmed && e.source == from && err != nil {
			from.copies = append(from.copies, e) // for the next full packet to judge
		} else if e.unconfirmed && e.source == from {
			e.source, dropped = nil, append(dropped, e)
		}
	}
	c.applier.showHeld()
	letters()
	c.dropSuperseded()
	for _, e := range dropped {
		if e.source == nil && !e.inTransit && c.index.byID[e.ID] == e {
			c.drop(e)
		}
	}
	return err
}

// perform reads operations a run at a time, so that the memory of their entities can be asked for together.
func (c *Copies) perform(from *Source, state []byte) (dropped []*Entry, err error) {
	var ops [run]operation
	var entries [run]*Entry
	r := codec.Reader{Rest: state}
	for len(r.Rest) > 0 {
		count := 0
		for ; count < run && len(r.Rest) > 0; count++ {
			ops[count].read(&r)
			entries[count] = from.copyOf(ops[count].handle)
		}
		c.fetchCopies(entries[:count])
		for i := 0; i < count && r.Err == nil && err == nil; i++ {
			switch op := &ops[i]; op.code {
			case changeOp:
				err = c.receiveChange(from, op)
			case wholeOp:
				err = c.receiveWhole(from, op)
			default:
				dropped = c.receiveEnd(op, dropped)
			}
		}
		if err != nil {
			return dropped, err
		}
	}
	return dropped, r.Err
}

// fetchCopies also asks for their positions, which most changes are to.
func (c *Copies) fetchCopies(entries []*Entry) {
	fetch(entries)
	for _, e := range entries {
		if e != nil && c.index.scene.Alive(e.Entity) {
			cache.Fetch((*byte)(c.index.value(e, c.index.position)))
		}
	}
}

func (c *Copies) receiveEnd(op *operation, dropped []*Entry) []*Entry {
	e := c.index.byID[op.ID]
	if e == nil || e.Own || op.Epoch < e.Epoch {
		return dropped
	}
	e.Epoch = op.Epoch
	switch op.code {
	case movedOp:
		e.Region = op.Region
		c.orphan(e, true)
	case dropOp:
		e.source, e.inTransit, dropped = nil, false, append(dropped, e)
	default:
		e.dead, c.dying = true, append(c.dying, e)
	}
	return dropped
}

func (c *Copies) receiveWhole(from *Source, op *operation) error {
	if op.handle-1 > uint64(len(from.copies)) {
		return fmt.Errorf("%w: a handle is out of turn", codec.ErrMalformed)
	}
	place := dense.Reach(&from.copies, uint32(op.handle-1))
	*place = nil
	if e := c.index.byID[op.ID]; e != nil && (e.Own || op.Epoch < e.Epoch) || op.Epoch < c.index.tombs[op.ID].epoch {
		return nil
	}
	parts, err := c.parse(from, op.parts)
	if err != nil {
		return err
	}
	e := c.index.entry(op.ID)
	former := c.renew(e, op.Identity, parts)
	*place, e.source = e, from
	// If it hangs from one that has not come yet, it waits for the end of the packet, which may bring that, so that a
	// copy that is shown never goes for a moment.
	if id, _ := e.above(); id != 0 && (c.index.byID[id] == nil || !c.index.byID[id].Shown) {
		c.applier.held.Add(e)
	} else if !c.applier.held.Has(e) {
		c.applier.show(e, former)
	}
	return nil
}

func (c *Copies) parse(from *Source, data []byte) (Parts, error) {
	if from.Foreign != nil {
		return from.Foreign.parts(data, from.Foreign.addMirrored)
	}
	return c.index.parseParts(data, reachOf(c.index.config.Gateway))
}

// renew gives an entry a newer record, and returns the parts that it had.
func (c *Copies) renew(e *Entry, identity Identity, parts Parts) (former Parts) {
	former, e.Parts, e.Identity = e.Parts, parts, identity
	e.source, e.recorded, e.inTransit, e.unconfirmed, e.dead = nil, true, false, false, false
	c.orphans.Remove(e)
	delete(c.index.tombs, e.ID)
	return former
}

func (c *Copies) receiveChange(from *Source, op *operation) error {
	e := from.copyOf(op.handle)
	if e == nil || e.source != from {
		return nil
	}
	live := e.Shown && !c.applier.held.Has(e) && c.index.scene.Alive(e.Entity)
	r := codec.Reader{Rest: op.parts}
	for len(r.Rest) > 0 {
		head := r.Uvarint()
		index, mode := head/partModes, head%partModes
		if index >= uint64(len(c.index.all)) || c.index.all[index].goes&reachOf(c.index.config.Gateway) == 0 {
			r.Fail("a change is to no kind of part that this node takes")
			break
		}
		now := readChange(&r, &e.Parts, uint16(index), mode)
		switch {
		case r.Err != nil:
		case index == parentKind || index == pieceKind:
			live = false
			c.applier.held.Add(e)
		case live:
			c.applier.apply(e, c.index.all[index], now, mode != removedPart)
		}
	}
	return r.Err
}
