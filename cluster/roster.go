package cluster

import (
	"context"
	"maps"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/ecs"
)

// meet puts a player in the server's roster, and reports false for one who has left.
func (n *node) meet(id ecs.PlayerID) bool {
	p := n.presume(id)
	if p == nil || p.ending {
		return false
	}
	if !n.met[id] || n.inner.Snap.Roster.Find(id) == nil {
		n.met[id] = true
		n.inner.Snap.Roster.Enrol(id)
		n.inner.Snap.Roster.SetTeam(id, p.team)
	}
	return true
}

// summon is meet for an id that the game gave, which may be anything.
func (n *node) summon(id ecs.PlayerID) {
	if n.players[id] != nil {
		n.meet(id)
	}
}

func (n *node) unmeet(id ecs.PlayerID) {
	if n.met[id] {
		delete(n.met, id)
		n.inner.Snap.Roster.Remove(id)
	}
}

// disown is for players who have left. The commit would do it, but not quietly for an entity that it has yet to see.
func (n *node) disown(left func(ecs.PlayerID) bool) {
	n.inner.Scene.Do(func() {
		for e, owner := range sightline.All[ecs.Owner](n.server) {
			if left(owner.Player) {
				sightline.Remove[ecs.Owner](n.server, e)
			}
		}
	})
}

// sweepPlayers keeps the roster to those that the node deals with, so that its cost does not grow with the cluster.
func (n *node) sweepPlayers(named map[ecs.PlayerID]bool) {
	const mostAtOnce = 64 // each costs a pass over the hides
	dismissed := 0
	for id := range n.met {
		if n.players[id] != nil && !named[id] && !n.serves(n.id, id, false) && dismissed < mostAtOnce {
			n.unmeet(id)
			dismissed++
		}
	}
	maps.DeleteFunc(n.departed, func(_ ecs.PlayerID, tick uint64) bool { return tick+4*n.patience < n.tick })
	for id, since := range n.presumed {
		if since+n.patience < n.tick { // a checkpoint may name a player who left long ago
			n.presumed[id] = n.tick
			n.unseat(id, func(context.Context, seat) bool { return false })
		}
	}
}
