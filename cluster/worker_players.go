package cluster

import (
	"cmp"
	"context"
	"slices"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/cluster/internal/replica"
	"github.com/sightline/sightline/ecs"
)

// playerLeft has the game see the player off wherever it may have something of theirs, and at their home in any case.
func (w *worker) playerLeft(p *player, _ leaving) {
	if w.met[p.id] || w.holds(w.home(p.id)) {
		w.leavers = append(w.leavers, p.id)
	}
	w.namingStale = true
	w.allStale = w.allStale || p.watch.All
}

// RemovePlayer calls this worker's OnLeave at once, as a single server does.
func (w *worker) RemovePlayer(id ecs.PlayerID, why leaving) bool {
	w.summon(id)
	if !w.node.RemovePlayer(id, why) {
		return false
	}
	w.leavers = slices.DeleteFunc(w.leavers, func(other ecs.PlayerID) bool { return other == id })
	w.seeOff(id)
	return true
}

// seeOff takes many at once, since each call costs a pass over the owners and the policies.
func (w *worker) seeOff(ids ...ecs.PlayerID) {
	for _, id := range ids {
		for _, callback := range w.game.Left {
			callback(id)
		}
		w.unmeet(id)
	}
	slices.Sort(ids)
	left := func(id ecs.PlayerID) bool {
		_, found := slices.BinarySearch(ids, id)
		return found
	}
	w.disown(left)
	for e := range w.world.Policied.All {
		if e.Own {
			w.world.Unrule(e, left)
			w.unreveal(e, func(r replica.Reveal) bool { return left(r.Player) })
		}
	}
}

// resign leaves a player no pawn here but the one with an id.
func (w *worker) resign(id ecs.PlayerID, pawn uint64) {
	if !w.met[id] {
		return
	}
	for e, claim := range sightline.Simulated[ecs.Pawn](w.server) {
		if claim.Player == id && w.world.RefID(e) != pawn {
			sightline.Remove[ecs.Pawn](w.server, e)
		}
	}
}

func (w *worker) playerChanged(now, before *player) {
	moved, reteamed, watching := now.Gateway != before.Gateway, now.team != before.team, now.watch != before.watch
	w.allStale = w.allStale || (moved || watching) && (now.watch.All || before.watch.All)
	seats := func(p *player) int { return w.teamSeats[teamAt{p.team, p.Gateway}] }
	teamSpread := now.team != 0 && seats(now) == 1 || before.team != 0 && seats(before) == 0
	spectates := now.watch.Player != 0 || now.watch.Team != 0
	w.namingStale = w.namingStale || watching || (moved || reteamed) && (w.met[now.id] || teamSpread || spectates)
	// Whoever left a team must be out of it on a gateway before any state that this worker sends from now on.
	if reteamed && before.team != 0 {
		data := (&letter{kind: factLetter, body: seal(&w.node, now.facts[teamFact])}).bytes()
		for _, p := range w.inOrder {
			if p.Gateway {
				p.Post(data)
			}
		}
	}
}

// tidy is done for the whole cluster by the worker of the first region. It ends the sessions of dead gateways.
func (w *worker) tidy() {
	if !w.holds(0) {
		return
	}
	missing := map[uint64]uint64{}
	for id, p := range w.players {
		if _, alive := w.members[p.Gateway]; alive || !p.Accepted {
			continue
		}
		if missing[p.Gateway] = cmp.Or(w.orphanedAt[p.Gateway], w.tick); missing[p.Gateway]+w.inner.Grace < w.tick {
			w.abandonSeat(id, p.Gateway)
		}
	}
	if w.orphanedAt = missing; w.tick > w.compactedAt+600*w.second {
		w.compactedAt = w.tick
		w.store.Compact()
	}
}

func (w *worker) abandonSeat(id ecs.PlayerID, gateway uint64) {
	w.unseat(id, func(ctx context.Context, s seat) bool {
		return s.Gateway == gateway && w.store.Lapsed(ctx, leaseKey(gateway))
	})
}
