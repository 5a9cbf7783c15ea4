package snapshot

import (
	"slices"

	"github.com/sightline/sightline/ecs"
)

// Freeze copies what decides who receives an entity: the nodes, places, hierarchy, sights and players. The copy has no
// columns, and is only ever read.
func (s *Snapshot) Freeze() *Snapshot {
	frozen := &Snapshot{
		Schema: s.Schema, Tick: s.Tick, Nodes: slices.Clone(s.Nodes), Places: slices.Clone(s.Places), Tree: s.Tree.Clone(),
		Sights: Attribute[ecs.Sight]{Table: s.Sights.Clone()}, slotOf: slices.Clone(s.slotOf),
	}
	for _, slot := range s.Relayered.Keys() {
		frozen.Relayered.Add(slot)
	}
	for _, slot := range s.Restructured.Keys() {
		frozen.Restructured.Add(slot)
	}
	for _, p := range s.Roster.Players {
		copied := new(*p)
		frozen.Roster.Players, *frozen.Roster.byID.Put(uint32(p.ID)) = append(frozen.Roster.Players, copied), copied
	}
	return frozen
}
