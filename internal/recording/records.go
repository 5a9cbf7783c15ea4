package recording

import (
	"fmt"

	"github.com/sightline/sightline/internal/delta"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/snapshot"
	"github.com/sightline/sightline/internal/wire"
)

// activity says which slots have a record. As in a frame, each that had one in the last tick has another, or a 0.
type activity struct {
	active, recorded, listed dense.Bits
	// identity has each slot at its own place, where a receiver has the slot of each of its ids.
	identity []snapshot.Slot
}

// findChanges sorts the living slots that changed into recorded and whole, and other for all that a record cannot say.
func (e *Encoder) findChanges(first bool) {
	snap, records := e.Snap, &e.Snap.Records
	e.recorded = append(e.recorded[:0], records.Changed...)
	e.whole.Clear()
	e.other.Clear()
	addWhole := func(at snapshot.Slot) {
		e.recorded.Remove(at)
		if snap.Nodes[at].Alive {
			e.whole.Add(at)
		}
	}
	for _, slots := range [...][]snapshot.Slot{snap.Born, snap.Died} {
		for _, at := range slots {
			addWhole(at)
		}
	}
	if records.Reshaped {
		for at := range records.Changed.All() {
			if records.BySlot[at] == delta.Reshaped {
				addWhole(at)
			}
		}
	}
	if first {
		return
	}
	addOther := func(at snapshot.Slot) {
		if snap.Nodes[at].Alive && !e.whole.Has(at) {
			e.other.Add(at)
		}
	}
	for _, at := range snap.Notable.Keys() {
		addOther(at)
	}
	for _, change := range snap.Private {
		addOther(change.Slot)
	}
}

func (e *Encoder) writeRecords(w *wire.Writer) {
	e.listed = append(e.listed[:0], e.recorded...)
	for word, slots := range e.active {
		e.listed[word] &^= slots
	}
	writeSet(w, e.listed)
	for word, slots := range e.active {
		e.listed[word] |= slots
	}
	for len(e.identity) < 64*len(e.listed) {
		e.identity = append(e.identity, snapshot.Slot(len(e.identity)))
	}
	e.writeSplit(w, func(slots span) {
		e.Snap.Records.Copy(w, slots.of(e.listed), e.identity[min(int(slots.from), len(e.identity)):])
	})
}

func (s *State) readRecords(r *wire.Reader) {
	readSet(r, &s.active, 0)
	s.readSplit(r, func(slots span) { s.applyRecords(r, slots) })
}

func (s *State) applyRecords(r *wire.Reader, slots span) {
	for at := range slots.of(s.active).All() {
		at += slots.from
		if !r.Flag() {
			s.active.Remove(at)
			continue
		}
		entity := s.bySlot.Get(at)
		if entity == nil || len(entity.Public) == 0 {
			r.Fail(fmt.Errorf("slot %d has no component to change", at))
			return
		}
		entity.ChangedAt = s.Tick
		for rank, more := -1, true; more; more = r.Flag() {
			rank = delta.ReadComponentHead(r, &entity.Shape, rank)
			part := &entity.Public[entity.Shape.Ordinal(rank)]
			part.layout.Apply(r, part.row, part.row.ChangedAt()+1 == s.Tick)
			part.row.Stamp(s.Tick)
		}
	}
}
