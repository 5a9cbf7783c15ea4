package visibility

import (
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/policy"
	"github.com/sightline/sightline/internal/snapshot"
)

// Watch says whose view a spectator gets. The zero value is the player's own.
type Watch struct {
	// Player is one player whose objects the spectator receives, and Team a team, all of whose.
	Player ecs.PlayerID
	Team   ecs.TeamID
	// All is every replicated object, hidden or not.
	All bool
	// Private adds the private components that the watched players receive. With All, that is every one that is ever sent.
	Private bool
}

// A spectator receives what the followed do, and what it owns or acquired. Scopes give it nothing: if they did, it
// would receive the things that were hidden from the followed.
type spectator struct {
	Watch
	followed []*Viewer
}

// Watches say who spectates whom.
type Watches struct {
	snap     *snapshot.Snapshot
	viewers  *viewers
	policies *policy.Policies

	spectators []*Viewer
	watches    []watchWish
	ofAll      []*snapshot.Player
	// Rewatching are those who, at the last commit, began or ceased to spectate, or came to follow other players.
	Rewatching []*snapshot.Player
}

type watchWish struct {
	player ecs.PlayerID
	watch  Watch
}

// Spectate takes effect at the next commit.
func (s *Watches) Spectate(player ecs.PlayerID, watch Watch) {
	if watch == (Watch{Private: true}) { // it names nobody
		watch = Watch{}
	}
	s.watches = append(s.watches, watchWish{player, watch})
}

// Spectators lists them as of the last commit.
func (s *Watches) Spectators() []*Viewer { return s.spectators }

// SpectatorsOfAll lists those who watch everything.
func (s *Watches) SpectatorsOfAll() []*snapshot.Player { return s.ofAll }

// Watchers lists the spectators who follow this player, by name or by team.
func (v *Viewer) Watchers() []*snapshot.Player { return v.watchers }

// Watching returns what a spectator asked for, and whom that makes it follow.
func (v *Viewer) Watching() (Watch, []*Viewer) { return v.spectator.Watch, v.spectator.followed }

// Player is whose it is.
func (v *Viewer) Player() *snapshot.Player { return v.player }

func (sp *spectator) follows(at slot) bool {
	return sp.All || slices.ContainsFunc(sp.followed, func(v *Viewer) bool { return v.Holds(at) })
}

func (s *Watches) commit() {
	roster := &s.snap.Roster
	s.Rewatching = s.Rewatching[:0]
	if len(s.watches)+len(roster.Joined)+len(roster.Left)+len(roster.Reteamed) == 0 {
		return
	}
	s.viewers.queued = true // a change of roster or watch has viewers to resolve, spectators or not
	for _, v := range s.spectators {
		v.spectatedAt = s.snap.Tick
		for _, followed := range v.spectator.followed {
			followed.watchers = followed.watchers[:0]
		}
	}
	for _, wish := range s.watches {
		if p := roster.Find(wish.player); p != nil {
			s.setWatch(s.viewers.of(p), wish.watch)
		}
	}
	s.watches = s.watches[:0]
	if len(s.spectators)+len(s.Rewatching) == 0 {
		return
	}
	s.spectators, s.ofAll = s.spectators[:0], s.ofAll[:0]
	for _, p := range roster.Players {
		if v := s.viewers.of(p); v.spectator != nil {
			s.spectators = append(s.spectators, v)
			s.follow(v)
		}
	}
}

// follow finds the players that a spectator's watch names now.
func (s *Watches) follow(v *Viewer) {
	roster, watch := &s.snap.Roster, v.spectator.Watch
	var followed []*Viewer
	for _, p := range append([]*snapshot.Player{roster.Find(watch.Player)}, roster.Team(watch.Team)...) {
		if p != nil && s.viewers.of(p).spectator == nil {
			other := s.viewers.of(p)
			followed, other.watchers = append(followed, other), append(other.watchers, v.player)
		}
	}
	if !slices.Equal(followed, v.spectator.followed) {
		v.rescan, s.Rewatching = true, append(s.Rewatching, v.player)
	}
	v.spectator.followed = followed
	if watch.All {
		s.ofAll = append(s.ofAll, v.player)
	}
}

func (s *Watches) setWatch(v *Viewer, watch Watch) {
	switch {
	case v.spectator == nil && watch == Watch{}, v.spectator != nil && v.spectator.Watch == watch:
		return
	case watch == Watch{}:
		v.spectator = nil
		v.queue = s.policies.AppendNaming(v.queue, v.player.ID)
	default:
		v.spectator = &spectator{Watch: watch}
	}
	v.rescan, s.Rewatching = true, append(s.Rewatching, v.player)
}
