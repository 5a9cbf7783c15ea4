package cluster

import (
	"context"
	"fmt"
	"maps"
	"strconv"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/cluster/internal/exact"
	"github.com/sightline/sightline/cluster/internal/store"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/systems/visibility"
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

// disown is for a player who has left. The commit would do it, but not quietly for an entity that it has yet to see.
func (n *node) disown(id ecs.PlayerID) {
	n.inner.Scene.Do(func() {
		for e, owner := range sightline.All[ecs.Owner](n.server) {
			if owner.Player == id {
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

// unseat deletes a player, unless there is a seat that over does not agree to end.
func (n *node) unseat(id ecs.PlayerID, over func(context.Context, seat) bool) {
	n.store.Go(func(ctx context.Context) func() {
		now, err := n.store.Edit(ctx, seatKey(id), func(old []byte) ([]byte, bool) {
			s, err := exact.Unmarshal[seat](old, nil)
			return nil, err != nil || over(ctx, s)
		})
		for kind := uint8(0); kind < goneFact && err == nil && len(now.Value) == 0; kind++ {
			_, err = n.store.Edit(ctx, factKey(id, kind), func([]byte) ([]byte, bool) { return nil, true })
		}
		if err != nil {
			return nil
		}
		return func() {
			if n.followSeat(id, now); n.players[id] != nil && n.players[id].ending {
				n.players[id].ending = false
				n.world.Rewrite(id)
			}
		}
	})
}

// newSeat gives a new player the next id.
func (n *node) newSeat(ctx context.Context, s seat) (ecs.PlayerID, store.Change, error) {
	count, err := n.store.Edit(ctx, "players", func(old []byte) ([]byte, bool) {
		return strconv.AppendUint(nil, parseNumber(old)+1, 10), true
	})
	if err != nil {
		return 0, count, err
	}
	id := playerOf(string(count.Value))
	change, err := n.store.Edit(ctx, seatKey(id), func([]byte) ([]byte, bool) { return exact.Marshal(nil, &s, nil), true })
	return id, change, err
}

// AddPlayer waits for JetStream. It returns 0 if that does not answer.
func (n *node) AddPlayer() ecs.PlayerID {
	ctx, cancel := context.WithTimeout(context.Background(), min(n.config.Lease/2, DefaultLease))
	defer cancel()
	var s seat
	if n.gateway() {
		s.Gateway = n.id
	}
	id, change, err := n.newSeat(ctx, s)
	if err != nil {
		n.report(fmt.Errorf("adding a player: %w", err))
		return 0
	}
	n.followSeat(id, change)
	return id
}

// RemovePlayer leaves the seat to its gateway if that is there, so that the client hears the reason first.
func (n *node) RemovePlayer(id ecs.PlayerID, why leaving) bool {
	p := n.players[id]
	if p == nil {
		return false
	}
	f := fact{Player: id, Kind: goneFact, Value: exact.Marshal(nil, &why, nil)}
	if n.broadcast(letter{kind: factLetter, body: seal(n, f)}, true); n.peers[p.Gateway] == nil {
		n.unseat(id, func(context.Context, seat) bool { return true })
	}
	n.learn(f)
	return true
}

func (n *node) SetTeam(id ecs.PlayerID, team ecs.TeamID) bool {
	return n.declare(id, teamFact, seal(n, team))
}

func (n *node) SetBudget(id ecs.PlayerID, bytesPerSecond int) bool {
	return n.declare(id, budgetFact, seal(n, bytesPerSecond))
}

func (n *node) Spectate(id ecs.PlayerID, watch visibility.Watch) {
	n.declare(id, watchFact, seal(n, watch))
}

func (n *node) Absent(e ecs.Entity) bool {
	entry := n.world.Of(e)
	return entry != nil && !entry.Shown
}
