package replica

import (
	"fmt"
	"slices"

	"github.com/sightline/sightline/cluster/internal/exact"
	"github.com/sightline/sightline/internal/cache"
	"github.com/sightline/sightline/internal/dense"
)

// Source is what a node keeps of a worker that sends it copies. The zero value has sent none.
type Source struct {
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
func (w *World) Receive(from *Source, state []byte, full bool, letters func()) error {
	var former []*Entry
	if full {
		former = slices.DeleteFunc(from.copies, func(e *Entry) bool { return e == nil || e.source != from })
		from.copies = nil
	}
	for _, e := range former {
		e.unconfirmed = true
	}
	dropped, err := w.perform(from, state)
	for _, e := range former {
		if e.unconfirmed && e.source == from && err != nil {
			from.copies = append(from.copies, e) // for the next full packet to judge
		} else if e.unconfirmed && e.source == from {
			e.source, dropped = nil, append(dropped, e)
		}
	}
	w.showHeld()
	letters()
	w.dropSuperseded()
	for _, e := range dropped {
		if e.source == nil && !e.inTransit && w.byID[e.ID] == e {
			w.drop(e)
		}
	}
	return err
}

// perform reads operations a run at a time, so that the memory of their entities can be asked for together.
func (w *World) perform(from *Source, state []byte) (dropped []*Entry, err error) {
	var ops [run]operation
	var entries [run]*Entry
	r := exact.Reader{Rest: state}
	for len(r.Rest) > 0 {
		count := 0
		for ; count < run && len(r.Rest) > 0; count++ {
			ops[count].read(&r)
			entries[count] = from.copyOf(ops[count].handle)
		}
		w.fetchCopies(entries[:count])
		for i := 0; i < count && r.Err == nil && err == nil; i++ {
			switch op := &ops[i]; op.code {
			case changeOp:
				err = w.receiveChange(from, op)
			case wholeOp:
				err = w.receiveWhole(from, op)
			default:
				dropped = w.receiveEnd(op, dropped)
			}
		}
		if err != nil {
			return dropped, err
		}
	}
	return dropped, r.Err
}

// fetchCopies also asks for their positions, which most changes are to.
func (w *World) fetchCopies(entries []*Entry) {
	fetch(entries)
	for _, e := range entries {
		if e != nil && w.Scene.Alive(e.Entity) {
			cache.Fetch((*byte)(w.value(e, w.position)))
		}
	}
}

func (w *World) receiveEnd(op *operation, dropped []*Entry) []*Entry {
	e := w.byID[op.ID]
	if e == nil || e.Own || op.Epoch < e.Epoch {
		return dropped
	}
	switch e.Epoch = op.Epoch; op.code {
	case movedOp:
		e.Region = op.Region
		w.orphan(e, true)
	case dropOp:
		e.source, e.inTransit, dropped = nil, false, append(dropped, e)
	default:
		e.dead, w.dying = true, append(w.dying, e)
	}
	return dropped
}

func (w *World) receiveWhole(from *Source, op *operation) error {
	if op.handle-1 > uint64(len(from.copies)) {
		return fmt.Errorf("%w: a handle is out of turn", exact.ErrMalformed)
	}
	place := dense.Reach(&from.copies, uint32(op.handle-1))
	*place = nil
	if e := w.byID[op.ID]; e != nil && (e.Own || op.Epoch < e.Epoch) || op.Epoch < w.tombs[op.ID].epoch {
		return nil
	}
	parts, err := w.parseParts(op.parts, reachOf(w.Gateway))
	if err != nil {
		return err
	}
	e := w.entry(op.ID)
	former := w.renew(e, op.Identity, parts)
	*place, e.source = e, from
	// If it hangs from one that has not come yet, it waits for the end of the packet, which may bring that, so that a
	// copy that is shown never goes for a moment.
	if id, _ := e.above(); id != 0 && (w.byID[id] == nil || !w.byID[id].Shown) {
		w.held.Add(e)
	} else if !w.held.Has(e) {
		w.show(e, former)
	}
	return nil
}

// renew gives an entry a newer record, and returns the parts that it had.
func (w *World) renew(e *Entry, identity Identity, parts Parts) (former Parts) {
	former, e.Parts, e.Identity = e.Parts, parts, identity
	e.source, e.recorded, e.inTransit, e.unconfirmed, e.dead = nil, true, false, false, false
	w.orphans.Remove(e)
	delete(w.tombs, e.ID)
	return former
}

func (w *World) receiveChange(from *Source, op *operation) error {
	e := from.copyOf(op.handle)
	if e == nil || e.source != from {
		return nil
	}
	live := e.Shown && !w.held.Has(e) && w.Scene.Alive(e.Entity)
	r := exact.Reader{Rest: op.parts}
	for len(r.Rest) > 0 {
		head := r.Uvarint()
		index, mode := head/partModes, head%partModes
		if index >= uint64(len(w.all)) || w.all[index].goes&reachOf(w.Gateway) == 0 {
			r.Fail("a change is to no kind of part that this node takes")
			break
		}
		switch now := readChange(&r, &e.Parts, uint16(index), mode); {
		case r.Err != nil:
		case index == parentKind || index == pieceKind:
			live = false
			w.held.Add(e)
		case live:
			w.apply(e, w.all[index], now, mode != removedPart)
		}
	}
	return r.Err
}
