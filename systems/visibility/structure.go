package visibility

import (
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/policy"
	"github.com/sightline/sightline/internal/snapshot"
	"github.com/sightline/sightline/spatial"
)

// structure turns births, deaths, links, scopes and owners into the slots that viewers must look at again.
type structure struct {
	snap     *snapshot.Snapshot
	viewers  *viewers
	policies *policy.Policies
	index    *spatial.Index

	// The tops that a player can come to receive with neither sight nor a call that names them.
	publicTops, teamTops dense.Set
	// What this commit's changes ask of every player.
	forAll     []slot
	recheck    dense.Set    // whoever holds one of these looks at it again, and at its children in reparented
	reparented dense.Forest // the restructured slots, under their parents
}

// commit finds whom each death, birth, link, scope and owner concerns. A top in the sight scope, the common
// case, concerns only those named by it: the index tells the rest.
func (s *structure) commit() {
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
		s.viewers.queueFor(change.Was, change.Slot)
		s.viewers.queueFor(snap.Nodes[change.Slot].Owner, change.Slot)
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
func (s *structure) offer(at slot) {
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
			s.viewers.queueFor(ally.ID, at)
		}
	}
}

func (s *structure) endCommit() {
	for _, at := range s.snap.Restructured.Keys() {
		s.reparented.SetParent(at, 0)
	}
	s.recheck.Clear()
	s.forAll = s.forAll[:0]
}

func rootOf(snap *snapshot.Snapshot, at slot) slot {
	for snap.Nodes[at].Piece {
		at = snap.Tree.Parent(at)
	}
	return at
}

func (s *structure) queueForNamed(at slot) {
	s.viewers.queueFor(s.snap.Nodes[at].Owner, at)
	for player := range s.policies.Named(at) {
		s.viewers.queueFor(player, at)
	}
}
