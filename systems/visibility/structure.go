package visibility

import (
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/snapshot"
)

// followStructure finds whom each death, birth, link, scope and owner concerns. A top in the sight scope, the common
// case, concerns only those named by it: the index tells the rest.
func (s *System) followStructure() {
	snap := s.snap
	for _, at := range snap.Died {
		s.queueForNamed(at)
		if scope := snap.Nodes[at].Scope; scope == ecs.ScopeEveryone || scope == ecs.ScopeTeam {
			s.recheck.Add(at)
		}
		s.publicTops.Keep(at, false)
		s.teamTops.Keep(at, false)
	}
	for _, at := range snap.Unhooked {
		s.recheck.Add(at)
	}
	for _, change := range snap.Reowned {
		s.queueFor(change.Was, change.Slot)
		s.queueFor(snap.Nodes[change.Slot].Owner, change.Slot)
		if snap.Nodes[change.Slot].Scope == ecs.ScopeTeam {
			snap.Restructured.Add(change.Slot)
		}
	}
	for _, at := range snap.Restructured.Keys() {
		if !snap.Nodes[at].Newborn {
			s.recheck.Add(at)
		}
		if snap.Nodes[at].Alive {
			s.offer(at)
		}
	}
}

// offer queues a slot for all who might now come to receive it.
func (s *System) offer(at slot) {
	node, parent := &s.snap.Nodes[at], s.snap.Tree.Parent(at)
	s.publicTops.Keep(at, parent == 0 && node.Scope == ecs.ScopeEveryone)
	s.teamTops.Keep(at, parent == 0 && node.Scope == ecs.ScopeTeam)
	s.queueForNamed(at)
	switch {
	case parent != 0:
		if !s.snap.Nodes[parent].Newborn { // whoever gains a parent looks at all its children anyway
			s.recheck.Add(parent)
			s.reparented.SetParent(at, parent)
		}
	case node.Scope == ecs.ScopeEveryone, node.Scope == ecs.ScopeSight && s.index.Has(at):
		s.forAll = append(s.forAll, at)
	case node.Scope == ecs.ScopeTeam:
		for _, ally := range s.snap.Roster.Allies(node.Owner, new([1]*snapshot.Player)) {
			s.queueFor(ally.ID, at)
		}
	}
}
