package snapshot

import (
	"slices"
	"unsafe"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/cache"
	"github.com/sightline/sightline/internal/delta"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/spatial"
)

// An Intake reads plain components into the snapshot. Several may work at once, each on slots of its own, since they
// leave whatever is shared among slots to Merge.
type Intake struct {
	snap    *Snapshot
	records *delta.Records // the snapshot's own for the first intake, and a fork for the others
	batch   delta.Batch
	targets delta.Targets
	starts  [delta.BatchSize]uint32
	one     [1]Slot

	moved     []Slot
	movedTo   []spatial.Point
	leftovers []leftover
}

// A leftover is work on one component that waits for Merge.
type leftover struct {
	task   task
	slot   Slot
	column *Column
	value  unsafe.Pointer
	err    error
}

type task uint8

const (
	reportFault task = iota
	setPlace
	setRefs
	notePersonal
)

// Intakes starts up to so many. Merge must follow, before anything else is done to the snapshot.
func (s *Snapshot) Intakes(count int) []*Intake {
	if !s.Records.CanFork() {
		count = 1
	}
	for len(s.intakes) < count {
		in := &Intake{snap: s, records: &s.Records}
		if len(s.intakes) > 0 {
			in.records = &delta.Records{}
		}
		s.intakes = append(s.intakes, in)
	}
	s.intakes[0].moved, s.intakes[0].movedTo = s.Moved, s.MovedTo
	for _, in := range s.intakes[1:count] {
		s.Records.Fork(in.records)
		in.moved, in.movedTo = in.moved[:0], in.movedTo[:0]
	}
	return s.intakes[:count]
}

// Merge finishes the work of some intakes.
func (s *Snapshot) Merge(intakes []*Intake) {
	s.Moved, s.MovedTo = intakes[0].moved, intakes[0].movedTo
	for _, in := range intakes[1:] {
		s.Records.Join(in.records)
		s.Moved, s.MovedTo = append(s.Moved, in.moved...), append(s.MovedTo, in.movedTo...)
	}
	for _, in := range intakes {
		for i := range in.leftovers {
			s.finish(&in.leftovers[i])
		}
		clear(in.leftovers)
		in.leftovers = dense.Empty(in.leftovers)
	}
}

func (s *Snapshot) finish(l *leftover) {
	switch l.task {
	case reportFault:
		s.Fault(l.slot, l.err)
	case setPlace:
		s.setPlace(l.slot, l.value)
	case setRefs:
		s.setRefs(l.column, l.slot, l.value)
	case notePersonal:
		s.notePersonal(l.column, l.slot)
	}
}

// SetComponents reads plain components of one type, and records whatever differs at the precision with which it is
// sent. Each slot must have been given the column. ordinal counts the public columns that each has before this one.
// The values must stay as they are until Merge.
func (in *Intake) SetComponents(c *Column, ordinal int, slots []Slot, values *delta.Values) {
	const wordsPerLine = 8
	s := in.snap
	in.aim(c, ordinal, slots)
	if s.Large() {
		for word := 0; word < min(c.rows.Width, 2*wordsPerLine); word += wordsPerLine {
			cache.FetchEach(in.targets.Cells[word:], in.targets.Starts)
		}
		cache.FetchEach(s.Records.BySlot, slots)
		if c.Column == s.Schema.Position {
			cache.FetchEach(s.Places, slots)
		}
	}
	in.batch.Load(c.Layout, values, func(n int, err error) {
		in.leftovers = append(in.leftovers, leftover{task: reportFault, slot: slots[n], err: err})
	})
	in.store(c)
	if c.Column == s.Schema.Position {
		in.setPlaces(slots, values)
	}
	for n := 0; n < len(slots) && len(c.Plan.Refs) > 0; n++ {
		in.leftovers = append(in.leftovers, leftover{task: setRefs, slot: slots[n], column: c, value: values.At(n)})
	}
}

// SetComponent reads one component that is not the position, and that the slot need not have yet.
func (s *Snapshot) SetComponent(c *Column, slot Slot, value unsafe.Pointer) {
	s.setOne(c, slot, func(batch *delta.Batch) {
		if err := batch.LoadOne(c.Layout, value); err != nil {
			s.Fault(slot, err)
		}
	})
	s.setRefs(c, slot, value)
}

// SetWords is SetComponent for one that comes from a recording, and so needs no Go type. It sets no place.
func (s *Snapshot) SetWords(c *Column, slot Slot, words []uint64, refs []ecs.Entity) {
	s.setOne(c, slot, func(batch *delta.Batch) { batch.LoadWords(c.Layout, words) })
	if kept := c.Refs(slot); !slices.Equal(kept, refs) {
		copy(kept, refs)
		s.Notable.Add(slot)
	}
}

func (s *Snapshot) setOne(c *Column, slot Slot, load func(*delta.Batch)) {
	s.Give(c, slot)
	place := 0
	if shape := &s.Nodes[slot].Shape; c.IsPublic() {
		place = s.Records.PlaceAfter(slot, shape.Ordinal(c.Rank), shape.Len())
	}
	intakes := s.Intakes(1)
	in := intakes[0]
	in.one[0] = slot
	in.aim(c, place, in.one[:])
	load(&in.batch)
	in.store(c)
	s.Merge(intakes)
}

func (in *Intake) aim(c *Column, place int, slots []Slot) {
	in.targets = delta.Targets{Starts: in.starts[:len(slots)], Slots: slots, Place: place}
	in.targets.Cells = c.rows.Locate(slots, in.targets.Starts)
}

func (in *Intake) store(c *Column) {
	if c.IsPublic() {
		in.batch.Record(in.records, &in.targets)
		return
	}
	for n, slot := range in.targets.Slots {
		if in.batch.Store(n, c.Row(slot), in.snap.Tick) {
			in.leftovers = append(in.leftovers, leftover{task: notePersonal, slot: slot, column: c})
		}
	}
}

func (s *Snapshot) setRefs(c *Column, slot Slot, value unsafe.Pointer) {
	kept := c.Refs(slot)
	for i, offset := range c.Plan.Refs {
		if target := *(*ecs.Entity)(unsafe.Add(value, offset)); target != kept[i] {
			c.beforeChange(slot)
			kept[i] = target
			s.Referenced.Add(target.ID())
			s.Notable.Add(slot)
		}
	}
}
