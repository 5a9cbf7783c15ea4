package cluster

import (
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

func (w *worker) seeOff(id ecs.PlayerID) {
	for _, callback := range w.game.Left {
		callback(id)
	}
	w.unmeet(id)
	w.disown(id)
	for e := range w.world.Policied {
		if e.Own {
			w.world.Unrule(e, func(other ecs.PlayerID) bool { return other == id })
			w.unreveal(e, func(r replica.Reveal) bool { return r.Player == id })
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
