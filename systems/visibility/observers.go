package visibility

import (
	"cmp"
	"slices"

	"github.com/sightline/sightline/ecs"
)

// Observer hears that a player gained or lost a root. A root that was lost may be dead.
type Observer func(player ecs.PlayerID, root ecs.Entity)

type observers struct {
	// OnGained and OnLost are called at the commit, by ascending player id, oldest root first.
	OnGained, OnLost []Observer
	roots            []slot
}

func (s *System) notifyObservers() {
	if len(s.OnGained)+len(s.OnLost) == 0 {
		return
	}
	for _, p := range s.snap.Roster.Left {
		s.notify(s.OnLost, p.ID, s.viewers[p.Index].AppendHeld(nil))
	}
	for _, p := range s.snap.Roster.Players {
		s.notify(s.OnLost, p.ID, s.viewers[p.Index].Lost)
		s.notify(s.OnGained, p.ID, s.viewers[p.Index].Gained)
	}
}

func (s *System) notify(observers []Observer, player ecs.PlayerID, slots []slot) {
	nodes := s.snap.Nodes
	s.roots = slices.DeleteFunc(append(s.roots[:0], slots...), func(at slot) bool { return nodes[at].Piece })
	slices.SortFunc(s.roots, func(a, b slot) int { return cmp.Compare(nodes[a].Birth, nodes[b].Birth) })
	for _, root := range s.roots {
		for _, observe := range observers {
			observe(player, nodes[root].Entity)
		}
	}
}
