package snapshot

import (
	"unsafe"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/cache"
	"github.com/sightline/sightline/internal/delta"
)

// reading is the working space for taking in plain components.
type reading struct {
	batch   delta.Batch
	targets delta.Targets
	starts  [delta.BatchSize + delta.StartsAhead]uint32
	one     [1]Slot
}

// SetComponents reads plain components of one type, and records whatever differs at the precision with which it is
// sent. Each slot must have been given the column. ordinal counts the public columns that each has before this one.
func (s *Snapshot) SetComponents(c *Column, ordinal int, slots []Slot, values *delta.Values) {
	s.aim(c, ordinal, slots)
	if s.Large() {
		cache.FetchEach(s.targets.Cells, s.targets.Starts)
		cache.FetchEach(s.Records.BySlot, slots)
		if c.Column == s.Schema.Position {
			cache.FetchEach(s.Places, slots)
		}
	}
	s.batch.Load(c.Layout, values, func(n int, err error) { s.Fault(slots[n], err) })
	s.store(c)
	if c.Column == s.Schema.Position {
		s.setPlaces(slots, values)
	}
	for n := 0; n < len(slots) && len(c.Plan.Refs) > 0; n++ {
		s.setRefs(c, slots[n], values.At(n))
	}
}

// SetComponent is SetComponents for one that is not the position, and that the slot need not have yet.
func (s *Snapshot) SetComponent(c *Column, slot Slot, value unsafe.Pointer) {
	s.Give(c, slot)
	s.one[0] = slot
	place := 0
	if shape := &s.Nodes[slot].Shape; c.IsPublic() {
		place = s.Records.PlaceAfter(slot, shape.Ordinal(c.Rank), shape.Len())
	}
	s.aim(c, place, s.one[:])
	if err := s.batch.LoadOne(c.Layout, value); err != nil {
		s.Fault(slot, err)
	}
	s.store(c)
	s.setRefs(c, slot, value)
}

func (s *Snapshot) aim(c *Column, place int, slots []Slot) {
	s.targets = delta.Targets{Starts: s.starts[:len(slots)], Slots: slots, Place: place}
	s.targets.Cells = c.rows.Locate(slots, s.targets.Starts)
}

func (s *Snapshot) store(c *Column) {
	if c.IsPublic() {
		s.batch.Record(&s.Records, &s.targets)
		return
	}
	for n, slot := range s.targets.Slots {
		if s.batch.Store(n, c.Row(slot), s.Tick) {
			s.notePersonal(c, slot)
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
