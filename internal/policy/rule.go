package policy

import (
	"cmp"
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/dense"
)

type flags uint8

const (
	hiddenFlag flags = 1 << iota
	listedFlag
	acquiredFlag
	// anyScopeFlag is never kept. It has a call set listedFlag also on a root whose scope is not ScopeListed.
	anyScopeFlag
	// dirtyFlag, in wished, says that the rule is in its policy's dirty list.
	dirtyFlag
)

// A rule is what the game has said about one root and one player.
type rule struct {
	player            ecs.PlayerID
	acquisitions      int32
	wished, committed flags
}

// A Policy is one root's rules, by ascending player id. It exists only for the roots that a call has named.
type Policy struct {
	entity ecs.Entity
	rules  []rule
	dirty  []ecs.PlayerID
	// unmerged are the new rules, by player id, that would have moved many others. The commit merges them all at once.
	unmerged *dense.Table[rule]
}

// longestShift is the most rules that a new one moves aside.
const longestShift = 32

// find returns nil if there is no rule, or no policy.
func (p *Policy) find(player ecs.PlayerID) *rule {
	if p == nil {
		return nil
	}
	if at, found := search(p.rules, player); found {
		return &p.rules[at]
	}
	if p.unmerged != nil {
		return p.unmerged.Find(uint32(player))
	}
	return nil
}

// add makes a rule that find did not find.
func (p *Policy) add(player ecs.PlayerID) *rule {
	at, _ := search(p.rules, player)
	if len(p.rules)-at <= longestShift {
		p.rules = slices.Insert(p.rules, at, rule{player: player})
		return &p.rules[at]
	}
	if p.unmerged == nil {
		p.unmerged = &dense.Table[rule]{}
	}
	r := p.unmerged.Put(uint32(player))
	r.player = player
	return r
}

// search has no branch on what it reads, which a game that names every player in turn would defeat.
func search(rules []rule, player ecs.PlayerID) (at int, found bool) {
	if len(rules) == 0 {
		return 0, false
	}
	// Where most players have a rule, few ids are missing, and so few places are possible.
	first, last := int64(rules[0].player), int64(rules[len(rules)-1].player)
	at = int(min(max(int64(len(rules)-1)-(last-int64(player)), 0), int64(len(rules))))
	for span := int(min(max(int64(player)-first, 0), int64(len(rules)))) - at; span > 0; span /= 2 {
		before := int(uint64(int64(rules[at+(span-1)/2].player)-int64(player)) >> 63)
		at += (span + 1) / 2 & -before
	}
	return at, at < len(rules) && rules[at].player == player
}

// merge moves the unmerged rules among the others, from the back, so that each moves once.
func (p *Policy) merge(scratch *[]rule) {
	if p.unmerged == nil || p.unmerged.Len() == 0 {
		return
	}
	added := (*scratch)[:0]
	for _, r := range p.unmerged.All() {
		added = append(added, *r)
	}
	slices.SortFunc(added, func(a, b rule) int { return cmp.Compare(a.player, b.player) })
	unmoved := len(p.rules)
	p.rules = append(p.rules, added...)
	for i, r := range slices.Backward(added) {
		at, _ := search(p.rules[:unmoved], r.player)
		copy(p.rules[at+i+1:], p.rules[at:unmoved])
		p.rules[at+i], unmoved = r, at
		p.unmerged.Delete(uint32(r.player))
	}
	*scratch = added
}
