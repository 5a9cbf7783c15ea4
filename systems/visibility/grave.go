package visibility

import (
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/policy"
	"github.com/sightline/sightline/internal/snapshot"
)

// A grave is a remembered top as it was when it died, with all that decided who could receive it.
type grave struct {
	snapshot.Place // not valid while the top lives
	size           float64
	scope          ecs.Scope
	owner          ecs.PlayerID
	policy         *policy.Policy
}

// digGraves comes before the policies of the dead are dropped, so that a hide in the tick of the death counts.
func (s *memory) digGraves() {
	if s.standing.Len() == 0 {
		return
	}
	for _, at := range s.snap.Died {
		place, node := s.standing.Get(at), &s.snap.Nodes[at]
		if place == nil {
			continue
		}
		*place.grave = grave{place.Place, place.size, node.Scope, node.Owner, s.policies.OfDead(at)}
	}
}

// showsDeath reports whether a player who sees a place would receive its top, had that stayed as it was when it died.
// If not, the player must hear the same whether it lives or not. The game's own test cannot be asked about the dead.
func (s *memory) showsDeath(v *Viewer, place *lastPlace) bool {
	g := place.grave
	if g.Place != place.Place || g.size < place.size || s.sight.options.Test != nil {
		return false
	}
	wish := g.policy.Strictest(v.player.ID)
	switch {
	case wish.Hidden:
		return false
	case g.scope == ecs.ScopeTeam:
		return s.snap.Roster.Allied(v.player, g.owner)
	case g.scope == ecs.ScopeListed:
		return wish.Listed
	}
	return true
}
