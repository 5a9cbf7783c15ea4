package snapshot

import (
	"slices"

	"github.com/sightline/sightline/ecs"
)

// SetWords is SetComponent for one that comes from a recording, and so needs no Go type. It sets no place.
func (s *Snapshot) SetWords(c *Column, slot Slot, words []uint64, refs []ecs.Entity) {
	s.Give(c, slot)
	s.one[0] = slot
	place := 0
	if shape := &s.Nodes[slot].Shape; c.IsPublic() {
		place = s.Records.PlaceAfter(slot, shape.Ordinal(c.Rank), shape.Len())
	}
	s.aim(c, place, s.one[:])
	s.batch.LoadWords(c.Layout, words)
	s.store(c)
	if kept := c.Refs(slot); !slices.Equal(kept, refs) {
		copy(kept, refs)
		s.Notable.Add(slot)
	}
}

// SkipIDs has Add give out only ids above last.
func (r *Roster) SkipIDs(last ecs.PlayerID) { r.lastID = max(r.lastID, last) }
