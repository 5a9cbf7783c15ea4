package audience

import "github.com/sightline/sightline/ecs"

// Rule says whether a player, for whom pawn stands, may have a Custom component of entity.
// It runs during the commit, on the goroutine that called Tick, with the world unlocked.
type Rule func(entity ecs.Entity, player ecs.PlayerID, pawn ecs.Entity) bool

// DefaultRefresh is how many ticks after its last evaluation a Custom audience is evaluated again.
const DefaultRefresh = 30

// Option tunes a Rule.
type Option func(*settings)

type settings struct {
	reach        float64
	limited      bool
	refresh, cap int
}

// Reach asks the rule only about the pawns on the entity's layer within this ground distance. The edge counts.
// A member whose pawn leaves it is out at that commit, and a player whose pawn enters it is asked at that commit.
func Reach(distance float64) Option {
	return func(s *settings) { s.reach, s.limited = distance, true }
}

// Refresh replaces DefaultRefresh. With 0, only marking the audience dirty evaluates it again.
func Refresh(ticks int) Option { return func(s *settings) { s.refresh = ticks } }

// Cap keeps the lowest player ids when the rule admits more than so many. There is none by default.
func Cap(members int) Option { return func(s *settings) { s.cap = members } }

// LongestReach is the longest that a rule has been given, or 0.
func (s *System) LongestReach() (longest float64) {
	for _, c := range s.customs {
		if c != nil {
			longest = max(longest, c.reach)
		}
	}
	return longest
}
