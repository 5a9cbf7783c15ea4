package visibility

import (
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/snapshot"
)

// Watch says whose view a spectator gets. The zero value is the player's own.
type Watch struct {
	// Player is one player whose objects the spectator receives, and Team a team, all of whose.
	Player ecs.PlayerID
	Team   ecs.TeamID
	// All is every replicated object, hidden or not.
	All bool
}

// A spectator receives what the followed do, and what it owns or acquired. Scopes give it nothing: if they did, it
// would receive the things that were hidden from the followed.
type spectator struct {
	Watch
	followed []*Viewer
}

type spectating struct {
	spectators []*Viewer
	watches    []watchWish
}

type watchWish struct {
	player ecs.PlayerID
	watch  Watch
}

// Spectate takes effect at the next commit.
func (s *System) Spectate(player ecs.PlayerID, watch Watch) {
	s.watches = append(s.watches, watchWish{player, watch})
}

func (sp *spectator) follows(at slot) bool {
	return sp.All || slices.ContainsFunc(sp.followed, func(v *Viewer) bool { return v.Holds(at) })
}

func (s *System) commitWatches() {
	roster := &s.snap.Roster
	if len(s.watches)+len(roster.Joined)+len(roster.Left)+len(roster.Reteamed) == 0 {
		return
	}
	s.queued = true // a change of roster or watch has viewers to resolve, spectators or not
	for _, wish := range s.watches {
		if p := roster.Find(wish.player); p != nil {
			s.setWatch(s.viewers[p.Index], wish.watch)
		}
	}
	s.watches = s.watches[:0]
	s.spectators = slices.DeleteFunc(s.spectators, func(v *Viewer) bool { return v.spectator == nil || v.player.Gone })
	for _, v := range s.spectators {
		var followed []*Viewer
		for _, p := range append([]*snapshot.Player{roster.Find(v.spectator.Player)}, roster.Team(v.spectator.Team)...) {
			if p != nil && s.viewers[p.Index].spectator == nil {
				followed = append(followed, s.viewers[p.Index])
			}
		}
		v.rescan = v.rescan || !slices.Equal(followed, v.spectator.followed)
		v.spectator.followed = followed
	}
}

func (s *System) setWatch(v *Viewer, watch Watch) {
	switch {
	case v.spectator == nil && watch == Watch{}, v.spectator != nil && v.spectator.Watch == watch:
		return
	case watch == Watch{}:
		v.spectator = nil
		s.queueRulesOf(v)
	default:
		if v.spectator = (&spectator{Watch: watch}); !slices.Contains(s.spectators, v) {
			s.spectators = append(s.spectators, v)
		}
	}
	v.rescan = true
}

func (s *System) resolveSpectators() {
	w := &s.workers[0]
	for _, v := range s.spectators {
		w.queue = append(w.queue[:0], s.snap.Died...)
		for _, followed := range v.spectator.followed {
			if w.queue = append(append(w.queue, followed.Gained...), followed.Lost...); v.rescan {
				w.queue = followed.AppendHeld(w.queue)
			}
		}
		if v.spectator.All {
			w.queue = append(w.queue, s.snap.Born...)
			for at := 1; at < len(s.snap.Nodes) && v.rescan; at++ {
				w.queue = append(w.queue, slot(at))
			}
		}
		w.resolve(v)
	}
}
