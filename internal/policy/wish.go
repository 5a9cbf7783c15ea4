package policy

import (
	"iter"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/cache"
	"github.com/sightline/sightline/internal/dense"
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

// governed visits every policy, with its rules merged. Its root may be dead.
func (ps *Policies) governed(yield func(*Policy) bool) {
	const ahead = 16
	ps.followEpoch()
	for id, p := range ps.byEntity {
		cache.Fetch(dense.At(ps.byEntity, uint32(id+2*ahead)))
		if next := dense.At(ps.byEntity, uint32(id+ahead)); next != nil {
			cache.FetchSlice(next.rules)
		}
		if p == nil {
			continue
		}
		p.merge(&ps.merging)
		if !yield(p) {
			return
		}
	}
}

// EachWish visits those of all roots, some of which may be dead.
func (ps *Policies) EachWish(visit func(root ecs.Entity, player ecs.PlayerID, wish Wish)) {
	for p := range ps.governed {
		for i := range p.rules {
			visit(p.entity, p.rules[i].player, p.rules[i].wish())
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
