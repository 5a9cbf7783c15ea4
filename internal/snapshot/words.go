package snapshot

import (
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/delta"
)

// SetWords is SetComponent for one that comes from a recording, and so needs no Go type. It sets no place.
func (s *Snapshot) SetWords(c *Column, slot Slot, words []uint64, refs []ecs.Entity) {
	s.setOne(c, slot, func(batch *delta.Batch) { batch.LoadWords(c.Layout, words) })
	if kept := c.Refs(slot); !slices.Equal(kept, refs) {
		copy(kept, refs)
		s.Notable.Add(slot)
	}
}

// SkipIDs has Add give out only ids above last.
func (r *Roster) SkipIDs(last ecs.PlayerID) { r.lastID = max(r.lastID, last) }
