package visibility

import (
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/policy"
	"github.com/sightline/sightline/internal/snapshot"
)

// judge answers for one entity and one player, without regard to what the entity hangs from.
type judge struct {
	snap     *snapshot.Snapshot
	policies *policy.Policies
	sight    *sight
}

// Denial is why a root, taken alone, is kept from a player.
type Denial uint8

// The denials.
const (
	NotDenied  Denial = iota
	Hidden            // by HideFrom
	OutOfSight        // its scope is sight
	OtherTeam         // its scope is team
	Unlisted          // its scope is listed
	// Only Explain gives these.
	Spectating    // the player is a spectator, to whom scopes give nothing
	NotReplicated // it is dead, or was not replicated at the last commit
	NoSuchPlayer  // the player was not in the game at the last commit
	Misplaced     // it is a piece with a Scope or a Parent of its own
)

func (j *judge) denial(v *Viewer, root slot) Denial {
	r, node := j.policies.For(root, v.player.ID), &j.snap.Nodes[root]
	switch {
	case r.Hidden:
		return Hidden
	case node.Scope == ecs.ScopeSight && !j.sight.sees(v.group, node.Top):
		return OutOfSight
	case node.Scope == ecs.ScopeTeam && !j.snap.Roster.Allied(v.player, node.Owner):
		return OtherTeam
	case node.Scope == ecs.ScopeListed && !r.Listed:
		return Unlisted
	}
	return NotDenied
}

// Force is why a player receives an entity whatever denies it.
type Force uint8

// The forces.
const (
	NotForced Force = iota
	Owned
	Acquired
	Spectated
)

func (j *judge) forced(v *Viewer, at slot) Force {
	switch {
	case j.snap.Nodes[at].Owner == v.player.ID:
		return Owned
	case j.policies.For(at, v.player.ID).Acquired:
		return Acquired
	case v.spectator != nil && v.spectator.follows(at):
		return Spectated
	}
	return NotForced
}
