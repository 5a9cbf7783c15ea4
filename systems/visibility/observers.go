package visibility

import (
	"cmp"
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/snapshot"
)

// Observer hears that a player gained or lost a root. A root that was lost may be dead.
type Observer func(player ecs.PlayerID, root ecs.Entity)

// Observers are the game's.
type Observers struct {
	// OnGained and OnLost are called at the commit, by ascending player id, oldest root first.
	OnGained, OnLost []Observer
	roots            []slot
}

func (o *Observers) notifyAll(snap *snapshot.Snapshot, viewers *viewers) {
	if len(o.OnGained)+len(o.OnLost) == 0 {
		return
	}
	for _, p := range snap.Roster.Left {
		o.notify(snap.Nodes, o.OnLost, p.ID, viewers.of(p).AppendHeld(nil))
	}
	for _, p := range snap.Roster.Players {
		o.notify(snap.Nodes, o.OnLost, p.ID, viewers.of(p).Lost)
		o.notify(snap.Nodes, o.OnGained, p.ID, viewers.of(p).Gained)
	}
}

func (o *Observers) notify(nodes []snapshot.Node, observers []Observer, player ecs.PlayerID, slots []slot) {
	o.roots = slices.DeleteFunc(append(o.roots[:0], slots...), func(at slot) bool { return nodes[at].Piece })
	slices.SortFunc(o.roots, func(a, b slot) int { return cmp.Compare(nodes[a].Birth, nodes[b].Birth) })
	for _, root := range o.roots {
		for _, observe := range observers {
			observe(player, nodes[root].Entity)
		}
	}
}
