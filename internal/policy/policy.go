// Package policy keeps what a game has said about single objects and players: hides, lists and acquisitions. Calls only record
// wishes, and a commit makes them count.
package policy

import (
	"iter"
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/scenes"
	"github.com/sightline/sightline/internal/snapshot"
)

type slot = snapshot.Slot

// Policies hold what the game has said about roots and players: hides, lists and the count of acquisitions.
type Policies struct {
	scene *scenes.Scene
	snap  *snapshot.Snapshot
	// changed is told of each committed change.
	changed func(ecs.PlayerID, slot)

	byEntity []*Policy // by entity id, for calls: an entity has no slot until its first commit
	bySlot   []*Policy
	dirty    []*Policy
	epoch    uint32
	byPlayer playerIndex
	merging  []rule
	gone     []ecs.PlayerID
}

// New makes policies that tell changed of each rule that a commit changes.
func New(scene *scenes.Scene, snap *snapshot.Snapshot, changed func(ecs.PlayerID, slot)) *Policies {
	return &Policies{scene: scene, snap: snap, changed: changed}
}

func (ps *Policies) rulesOf(at slot) []rule {
	if p := dense.At(ps.bySlot, at); p != nil {
		return p.rules
	}
	return nil
}

// For returns what counts, as of the last commit.
func (ps *Policies) For(at slot, player ecs.PlayerID) Wish {
	rules := ps.rulesOf(at)
	if i, found := search(rules, player); found {
		return rules[i].committed.wish()
	}
	return Wish{}
}

// Named visits the players who have a rule for a slot.
func (ps *Policies) Named(at slot) iter.Seq[ecs.PlayerID] {
	return func(yield func(ecs.PlayerID) bool) {
		for _, r := range ps.rulesOf(at) {
			if !yield(r.player) {
				return
			}
		}
	}
}

// AppendNaming appends every slot that has a rule for a player.
func (ps *Policies) AppendNaming(slots []slot, player ecs.PlayerID) []slot {
	for at := range ps.bySlot {
		if ps.For(slot(at), player) != (Wish{}) {
			slots = append(slots, slot(at))
		}
	}
	return slots
}

// OfDead returns the policy of a slot that has died in this commit, with the wishes of its last tick. It must come before Commit.
func (ps *Policies) OfDead(at slot) *Policy {
	e := ps.snap.Nodes[at].Entity
	if wished := dense.At(ps.byEntity, e.ID()); wished != nil && wished.entity == e {
		return wished
	}
	return dense.At(ps.bySlot, at)
}

// edit returns a rule to change, which the next commit will look at.
func (ps *Policies) edit(root ecs.Entity, player ecs.PlayerID) *rule {
	ps.followEpoch()
	kept := dense.Reach(&ps.byEntity, root.ID())
	if *kept == nil || (*kept).entity != root {
		ps.keepForDead(*kept)
		*kept = &Policy{entity: root}
	}
	p := *kept
	r := p.find(player)
	if r == nil {
		r = p.add(player)
		ps.byPlayer.note(player, root)
	}
	if r.wished&dirtyFlag == 0 {
		if len(p.dirty) == 0 {
			ps.dirty = append(ps.dirty, p)
		}
		r.wished, p.dirty = r.wished|dirtyFlag, append(p.dirty, player)
	}
	return r
}

// keepForDead lets OfDead find a policy whose entity has died in this tick, and whose id another is taking. p may be nil.
func (ps *Policies) keepForDead(p *Policy) {
	if p == nil {
		return
	}
	if at := ps.snap.SlotOf(p.entity); at != 0 {
		*dense.Reach(&ps.bySlot, at) = p
	}
}

// followEpoch forgets every wish once the world has been reset, since its entities may then come back as new ones.
func (ps *Policies) followEpoch() {
	if epoch := ps.scene.Epoch(); epoch != ps.epoch {
		ps.epoch, ps.byEntity, ps.dirty, ps.byPlayer = epoch, nil, nil, playerIndex{}
	}
}

// HideFrom sets the hide and takes the player off the list.
func (ps *Policies) HideFrom(player ecs.PlayerID, e ecs.Entity) bool {
	return ps.wish(player, e, hiddenFlag, listedFlag)
}

// ShowTo lifts the hide, and puts the player on the list of a listed root.
func (ps *Policies) ShowTo(player ecs.PlayerID, e ecs.Entity) bool {
	return ps.wish(player, e, listedFlag, hiddenFlag)
}

// Relist is ShowTo for a player who was on the list before, and so goes back on it whatever the scope now is.
func (ps *Policies) Relist(player ecs.PlayerID, e ecs.Entity) bool {
	return ps.wish(player, e, listedFlag|anyScopeFlag, hiddenFlag)
}

// Reset lifts the hide and takes the player off the list.
func (ps *Policies) Reset(player ecs.PlayerID, e ecs.Entity) bool {
	return ps.wish(player, e, 0, hiddenFlag|listedFlag)
}

// wish reports whether the root went from excluding the player to not, or the other way.
func (ps *Policies) wish(player ecs.PlayerID, e ecs.Entity, set, unset flags) bool {
	root := ps.scene.Hierarchy.Root(e)
	if !ps.snap.Roster.Known(player) {
		return false
	} else if root.IsZero() {
		ps.scene.Spawner.WhenAdopted(e, player, ps.later(player, e, set, unset))
		return false
	}
	scope := ps.scene.Scope(root)
	listed := scope >= ecs.ScopeListed || scope == 0 && ps.snap.DefaultScope == ecs.ScopeListed
	if !listed && set&anyScopeFlag == 0 {
		set &^= listedFlag
	}
	set &^= anyScopeFlag
	excludes := func(f flags) bool { return f&hiddenFlag != 0 || listed && f&listedFlag == 0 }
	before := ps.wished(root, player)
	if before&^unset|set == before { // a game may say the same again in every tick
		return false
	}
	r := ps.edit(root, player)
	r.wished = r.wished&^unset | set
	return excludes(before) != excludes(r.wished)
}

// later is apart from wish, whose arguments would otherwise escape in every call.
func (ps *Policies) later(player ecs.PlayerID, e ecs.Entity, set, unset flags) scenes.EarlyCall {
	return scenes.EarlyCall{Hides: set&hiddenFlag != 0, Lists: set&listedFlag != 0, Make: func() { ps.wish(player, e, set, unset) }}
}

// Commit makes the wishes count.
func (ps *Policies) Commit() {
	ps.commit()
	ps.moveHidesToRoots()
}

func (ps *Policies) commit() {
	uncaptured := ps.dirty[:0]
	for _, p := range ps.dirty {
		at := ps.snap.SlotOf(p.entity)
		if at == 0 && ps.scene.IsReplicated(p.entity) { // a shutdown commits without a capture, and a save may follow
			uncaptured = append(uncaptured, p)
			continue
		} else if at == 0 { // it died before its first commit, or is about to be dropped
			ps.forget(p)
			continue
		}
		*dense.Reach(&ps.bySlot, at) = p
		p.merge(&ps.merging)
		emptied := false
		for _, player := range p.dirty {
			if i, found := search(p.rules, player); found {
				emptied = ps.commitRule(at, &p.rules[i]) || emptied
			}
		}
		p.dirty = p.dirty[:0]
		if emptied {
			p.rules = slices.DeleteFunc(p.rules, func(r rule) bool { return r.committed == 0 })
		}
	}
	ps.dirty = uncaptured
}

func (ps *Policies) commitRule(at slot, r *rule) (empty bool) {
	r.wished &^= dirtyFlag | acquiredFlag
	if r.acquisitions > 0 {
		r.wished |= acquiredFlag
	}
	if !ps.snap.Roster.Known(r.player) {
		r.wished = 0
	}
	if r.wished != r.committed {
		r.committed = r.wished
		ps.changed(r.player, at)
	}
	return r.committed == 0
}

func (ps *Policies) forget(p *Policy) {
	if id := p.entity.ID(); dense.At(ps.byEntity, id) == p {
		ps.byEntity[id] = nil
	}
}

// Drop forgets a slot that has died.
func (ps *Policies) Drop(at slot) {
	if p := dense.At(ps.bySlot, at); p != nil {
		ps.forget(p)
		ps.bySlot[at] = nil
	}
}

// DropRulesOf passes each policy once, however many players have left.
func (ps *Policies) DropRulesOf(left []*snapshot.Player) {
	if len(left) == 0 {
		return
	}
	ps.gone = ps.gone[:0]
	for _, p := range left {
		ps.gone = append(ps.gone, p.ID)
	}
	slices.Sort(ps.gone)
	isGone := func(r rule) bool {
		_, found := slices.BinarySearch(ps.gone, r.player)
		return found
	}
	for _, p := range ps.bySlot {
		if p == nil {
			continue
		}
		if len(ps.gone) > 1 {
			p.rules = slices.DeleteFunc(p.rules, isGone)
		} else if at, found := search(p.rules, ps.gone[0]); found {
			p.rules = slices.Delete(p.rules, at, at+1)
		}
	}
}

func (ps *Policies) wished(root ecs.Entity, player ecs.PlayerID) flags {
	if r := ps.policyOf(root).find(player); r != nil {
		return r.wished
	}
	return 0
}

// policyOf returns nil for a root that no call has named.
func (ps *Policies) policyOf(root ecs.Entity) *Policy {
	ps.followEpoch()
	if p := dense.At(ps.byEntity, root.ID()); p != nil && p.entity == root {
		return p
	}
	return nil
}

// moveHidesToRoots follows a root that became a piece. Its hides would otherwise lapse, since only a root's count.
func (ps *Policies) moveHidesToRoots() {
	if len(ps.bySlot) == 0 {
		return
	}
	for _, at := range ps.snap.Restructured.Keys() {
		if rules := ps.rulesOf(at); len(rules) > 0 && ps.snap.Nodes[at].Piece && ps.snap.Nodes[at].Alive {
			for i := range rules {
				if rules[i].committed&hiddenFlag != 0 {
					ps.HideFrom(rules[i].player, ps.snap.Nodes[at].Entity)
					ps.edit(ps.snap.Nodes[at].Entity, rules[i].player).wished &^= hiddenFlag
				}
			}
		}
	}
	ps.commit()
}

// Freeze copies what For answers.
func (ps *Policies) Freeze() *Policies {
	frozen := &Policies{bySlot: make([]*Policy, len(ps.bySlot))}
	for at, p := range ps.bySlot {
		if p != nil {
			frozen.bySlot[at] = &Policy{rules: slices.Clone(p.rules)}
		}
	}
	return frozen
}
