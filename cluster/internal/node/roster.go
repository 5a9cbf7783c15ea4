package node

import (
	"slices"

	"github.com/sightline/sightline/cluster/internal/ordered"
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/engine"
	"github.com/sightline/sightline/internal/scenes"
	"github.com/sightline/sightline/internal/snapshot"
)

// Roster keeps the engine's roster to the players that this node deals with, so that its cost does not grow with the cluster.
type Roster struct {
	// Enrolled are those players.
	Enrolled map[ecs.PlayerID]bool

	directory *Directory
	roster    *snapshot.Roster
	scene     *scenes.Scene
	sessions  *Sessions
}

// Enrol puts a player in the roster, and reports false for one who has left.
func (r *Roster) Enrol(id ecs.PlayerID) bool {
	p := r.directory.Presume(id)
	if p == nil || p.Ending {
		return false
	}
	if !r.Enrolled[id] || r.roster.Find(id) == nil {
		r.Enrolled[id] = true
		r.roster.Enrol(id)
		r.roster.SetTeam(id, p.Team)
	}
	return true
}

// EnrolLeaver is for a player who has left, but whose OnLeave has yet to run here. The commit would take their entities from them.
func (r *Roster) EnrolLeaver(id ecs.PlayerID) {
	if !r.Enrolled[id] {
		r.Enrolled[id] = true
		r.roster.Enrol(id)
	}
}

// EnrolKnown is Enrol for an id that the game gave, which may be anything.
func (r *Roster) EnrolKnown(id ecs.PlayerID) {
	if r.directory.Players[id] != nil {
		r.Enrol(id)
	}
}

// Known reports whether an id that the game gave is a player's. It may wait for JetStream.
func (r *Roster) Known(id ecs.PlayerID) bool {
	r.sessions.LookUp(id)
	return r.roster.Known(id)
}

func (r *Roster) followTeam(p *Player) {
	if r.Enrolled[p.ID] {
		r.roster.SetTeam(p.ID, p.Team)
	}
}

// Remove takes a player out of the roster.
func (r *Roster) Remove(id ecs.PlayerID) {
	if r.Enrolled[id] {
		delete(r.Enrolled, id)
		r.roster.Remove(id)
	}
}

// Disown is for players who have left. The commit would do it, but not quietly for an entity that it has yet to see.
func (r *Roster) Disown(left ...ecs.PlayerID) {
	left = slices.Sorted(slices.Values(left))
	r.scene.Deferred.Do(func() {
		for e, owner := range engine.Each[ecs.Owner](r.scene, r.scene.IDs.Owner) {
			if _, found := slices.BinarySearch(left, owner.Player); found {
				scenes.Remove[ecs.Owner](r.scene, e)
			}
		}
	})
}

// MarkAbsent is Disown for a gateway, which does not know yet what the workers make of the player's entities.
func (r *Roster) MarkAbsent(left ecs.PlayerID) {
	r.scene.Deferred.Do(func() {
		for _, owner := range engine.Each[ecs.Owner](r.scene, r.scene.IDs.Owner) {
			if owner.Player == left {
				owner.Player = ecs.AbsentPlayer
			}
		}
	})
}

// sweep removes some of those whom no record names, and whom the node does not serve.
func (r *Roster) sweep(self uint64, named map[ecs.PlayerID]bool) {
	left := 64 // each costs a pass over the hides
	for id := range ordered.Map(r.Enrolled) {
		if left > 0 && r.directory.Players[id] != nil && !named[id] && !r.directory.Serves(self, id, false) {
			r.Remove(id)
			left--
		}
	}
}
