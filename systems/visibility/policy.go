package visibility

import (
	"cmp"
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/snapshot"
)

type flags uint8

const (
	hiddenFlag flags = 1 << iota
	listedFlag
	acquiredFlag
)

// A rule is what the game has said about one root and one player.
type rule struct {
	player            ecs.PlayerID
	acquisitions      int32
	wished, committed flags
}

// A policy is one root's rules, by ascending player id. It exists only for the roots that a call has named.
type policy struct {
	entity ecs.Entity
	rules  []rule
	dirty  []ecs.PlayerID
	// unmerged are the new rules, by player id, that would have moved many others. The commit merges them all at once.
	unmerged *dense.Table[rule]
}

// longestShift is the most rules that a new one moves aside.
const longestShift = 32

// find returns nil if there is no rule, or no policy.
func (p *policy) find(player ecs.PlayerID) *rule {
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
func (p *policy) add(player ecs.PlayerID) *rule {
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

// merge moves the unmerged rules among the others, from the back, so that each moves once.
func (s *System) merge(p *policy) {
	added := s.merging[:0]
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
	s.merging = added
}

type policies struct {
	byEntity []*policy // by entity id, for calls: an entity has no slot until its first commit
	bySlot   []*policy
	dirty    []*policy
	epoch    uint32
	merging  []rule
	gone     []ecs.PlayerID
}

// dirtyFlag, in wished, says that the rule is in its policy's dirty list.
const dirtyFlag flags = 1 << 7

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

func (s *System) rulesOf(at slot) []rule {
	if p := dense.At(s.bySlot, at); p != nil {
		return p.rules
	}
	return nil
}

func (s *System) ruleFor(at slot, player ecs.PlayerID) rule {
	rules := s.rulesOf(at)
	if i, found := search(rules, player); found {
		return rules[i]
	}
	return rule{}
}

// edit returns a rule to change, which the next commit will look at.
func (s *System) edit(root ecs.Entity, player ecs.PlayerID) *rule {
	s.followEpoch()
	kept := dense.Reach(&s.byEntity, root.ID())
	if *kept == nil || (*kept).entity != root {
		*kept = &policy{entity: root}
	}
	p := *kept
	r := p.find(player)
	if r == nil {
		r = p.add(player)
	}
	if r.wished&dirtyFlag == 0 {
		if len(p.dirty) == 0 {
			s.dirty = append(s.dirty, p)
		}
		r.wished, p.dirty = r.wished|dirtyFlag, append(p.dirty, player)
	}
	return r
}

// followEpoch forgets every wish once the world has been reset, since its entities may then come back as new ones.
func (s *System) followEpoch() {
	if epoch := s.scene.Epoch(); epoch != s.epoch {
		s.epoch, s.byEntity, s.dirty = epoch, nil, nil
		s.resetAcquisitions()
	}
}

// HideFrom sets the hide and takes the player off the list.
func (s *System) HideFrom(player ecs.PlayerID, e ecs.Entity) bool {
	return s.wish(player, e, hiddenFlag, listedFlag)
}

// ShowTo lifts the hide, and puts the player on the list of a listed root.
func (s *System) ShowTo(player ecs.PlayerID, e ecs.Entity) bool {
	return s.wish(player, e, listedFlag, hiddenFlag)
}

// Reset lifts the hide and takes the player off the list.
func (s *System) Reset(player ecs.PlayerID, e ecs.Entity) bool {
	return s.wish(player, e, 0, hiddenFlag|listedFlag)
}

// wish reports whether the root went from excluding the player to not, or the other way.
func (s *System) wish(player ecs.PlayerID, e ecs.Entity, set, unset flags) bool {
	root := s.scene.Root(e)
	if !s.snap.Roster.Known(player) {
		return false
	} else if root.IsZero() {
		s.wishWhenAdopted(player, e, set, unset)
		return false
	}
	scope := s.scene.Scope(root)
	listed := scope >= ecs.ScopeListed || scope == 0 && s.snap.DefaultScope == ecs.ScopeListed
	if !listed {
		set &^= listedFlag
	}
	excludes := func(f flags) bool { return f&hiddenFlag != 0 || listed && f&listedFlag == 0 }
	before := s.wished(root, player)
	if before&^unset|set == before { // a game may say the same again in every tick
		return false
	}
	r := s.edit(root, player)
	r.wished = r.wished&^unset | set
	return excludes(before) != excludes(r.wished)
}

func (s *System) wishWhenAdopted(player ecs.PlayerID, e ecs.Entity, set, unset flags) {
	s.scene.WhenAdopted(e, player, func() { s.wish(player, e, set, unset) })
}

func (s *System) commitPolicies() {
	for _, p := range s.dirty {
		at := s.snap.SlotOf(p.entity)
		if at == 0 { // it died before its first commit, or is about to be dropped
			s.forgetPolicy(p)
			continue
		}
		*dense.Reach(&s.bySlot, at) = p
		if p.unmerged != nil && p.unmerged.Len() > 0 {
			s.merge(p)
		}
		emptied := false
		for _, player := range p.dirty {
			if i, found := search(p.rules, player); found {
				emptied = s.commitRule(at, &p.rules[i]) || emptied
			}
		}
		p.dirty = p.dirty[:0]
		if emptied {
			p.rules = slices.DeleteFunc(p.rules, func(r rule) bool { return r.committed == 0 })
		}
	}
	s.dirty = s.dirty[:0]
}

func (s *System) commitRule(at slot, r *rule) (empty bool) {
	r.wished &^= dirtyFlag | acquiredFlag
	if r.acquisitions > 0 {
		r.wished |= acquiredFlag
	}
	if !s.snap.Roster.Known(r.player) {
		r.wished = 0
	}
	if r.wished != r.committed {
		r.committed = r.wished
		s.queueFor(r.player, at)
	}
	return r.committed == 0
}

func (s *System) forgetPolicy(p *policy) {
	if id := p.entity.ID(); dense.At(s.byEntity, id) == p {
		s.byEntity[id] = nil
	}
}

func (s *System) dropPolicy(at slot) {
	if p := dense.At(s.bySlot, at); p != nil {
		s.forgetPolicy(p)
		s.bySlot[at] = nil
	}
}

// dropRulesOf passes each policy once, however many players have left.
func (s *System) dropRulesOf(left []*snapshot.Player) {
	if len(left) == 0 {
		return
	}
	s.gone = s.gone[:0]
	for _, p := range left {
		s.gone = append(s.gone, p.ID)
	}
	slices.Sort(s.gone)
	isGone := func(r rule) bool {
		_, found := slices.BinarySearch(s.gone, r.player)
		return found
	}
	for _, p := range s.bySlot {
		if p == nil {
			continue
		}
		if len(s.gone) > 1 {
			p.rules = slices.DeleteFunc(p.rules, isGone)
		} else if at, found := search(p.rules, s.gone[0]); found {
			p.rules = slices.Delete(p.rules, at, at+1)
		}
	}
}

// queueRulesOf queues every root that has a rule for the viewer.
func (s *System) queueRulesOf(v *Viewer) {
	for at := range s.bySlot {
		if s.ruleFor(slot(at), v.player.ID).committed != 0 {
			v.queue = append(v.queue, slot(at))
		}
	}
}

func (s *System) wished(root ecs.Entity, player ecs.PlayerID) flags {
	if r := s.policyOf(root).find(player); r != nil {
		return r.wished
	}
	return 0
}

// policyOf returns nil for a root that no call has named.
func (s *System) policyOf(root ecs.Entity) *policy {
	s.followEpoch()
	if p := dense.At(s.byEntity, root.ID()); p != nil && p.entity == root {
		return p
	}
	return nil
}

// allRules returns a policy's rules, the unmerged ones among them.
func (s *System) allRules(p *policy) []rule {
	if p == nil {
		return nil
	}
	if p.unmerged != nil && p.unmerged.Len() > 0 {
		s.merge(p)
	}
	return p.rules
}
