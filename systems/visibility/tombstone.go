package visibility

import (
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/policy"
	"github.com/sightline/sightline/internal/snapshot"
)

// A tombstone is a remembered top as it was when it died, with all that decided who could receive it.
type tombstone struct {
	snapshot.Place // not valid while the top lives
	size           float64
	scope          ecs.Scope
	owner          ecs.PlayerID
	policy         *policy.Policy
}

// writeTombstones comes before the policies of the dead are dropped, so that a hide in the tick of the death counts.
func (s *memory) writeTombstones() {
	if s.standing.Len() == 0 {
		return
	}
	for _, at := range s.snap.Died {
		place, node := s.standing.Get(at), &s.snap.Nodes[at]
		if place == nil {
			continue
		}
		*place.tombstone = tombstone{place.Place, place.size, node.Scope, node.Owner, s.policies.OfDead(at)}
	}
}

// showsDeath reports whether a player who sees a place would receive its top, had that stayed as it was when it died.
// If not, the player must hear the same whether it lives or not. The game's own test cannot be asked about the dead.
func (s *memory) showsDeath(v *Viewer, place *lastPlace) bool {
	last := place.tombstone
	if last.Place != place.Place || last.size < place.size || s.sight.options.Test != nil {
		return false
	}
	wish := last.policy.Strictest(v.player.ID)
	switch {
	case wish.Hidden:
		return false
	case last.scope == ecs.ScopeTeam:
		return s.snap.Roster.Allied(v.player, last.owner)
	case last.scope == ecs.ScopeListed:
		return wish.Listed
	}
	return true
}
