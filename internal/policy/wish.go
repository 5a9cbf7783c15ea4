package policy

import (
	"iter"

	"github.com/sightline/sightline/ecs"
)

// Wish is what the game has said about one root and one player, as one commit sees it.
type Wish struct{ Hidden, Listed, Acquired bool }

func (f flags) wish() Wish { return Wish{f&hiddenFlag != 0, f&listedFlag != 0, f&acquiredFlag != 0} }

func (r *rule) wish() Wish {
	wish := r.wished.wish()
	wish.Acquired = r.acquisitions > 0
	return wish
}

// Strictest is hidden if the last commit or a later wish had it so, and listed only if both did. p may be nil.
func (p *Policy) Strictest(player ecs.PlayerID) Wish {
	if r := p.find(player); r != nil {
		return ((r.wished|r.committed)&hiddenFlag | r.wished&r.committed&listedFlag).wish()
	}
	return Wish{}
}

// WishOf returns one player's, as the next commit will see it.
func (ps *Policies) WishOf(root ecs.Entity, player ecs.PlayerID) Wish {
	if r := ps.policyOf(root).find(player); r != nil {
		return r.wish()
	}
	return Wish{}
}

// Wishes visits all of a root's, by ascending player. The loop may change those that it is given.
func (ps *Policies) Wishes(root ecs.Entity) iter.Seq2[ecs.PlayerID, Wish] {
	return func(yield func(ecs.PlayerID, Wish) bool) {
		p := ps.policyOf(root)
		if p == nil {
			return
		}
		p.merge(&ps.merging)
		for _, r := range p.rules {
			if wish := r.wish(); wish != (Wish{}) && !yield(r.player, wish) {
				return
			}
		}
	}
}

// Governed visits the roots that may have wishes. Some may be dead.
func (ps *Policies) Governed() iter.Seq[ecs.Entity] {
	return func(yield func(ecs.Entity) bool) {
		ps.followEpoch()
		for _, p := range ps.byEntity {
			if p != nil && !yield(p.entity) {
				return
			}
		}
	}
}

// SetWish replaces all that was said before, acquisitions included. root must be a living root.
func (ps *Policies) SetWish(root ecs.Entity, player ecs.PlayerID, wish Wish) {
	r := ps.edit(root, player)
	r.wished, r.acquisitions = r.wished&^(hiddenFlag|listedFlag), 0
	if wish.Hidden {
		r.wished |= hiddenFlag
	}
	if wish.Listed {
		r.wished |= listedFlag
	}
	if wish.Acquired {
		r.acquisitions = 1
	}
}

// HandleOf is for a caller that numbers acquisitions itself, and passes them on with SetWish.
func HandleOf(serial uint64) Handle { return Handle{serial} }

// SerialOf undoes HandleOf.
func SerialOf(handle Handle) uint64 { return handle.serial }
