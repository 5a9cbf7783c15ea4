package visibility

import "github.com/sightline/sightline/ecs"

// Wish is what the game has said about one root and one player, as it passes between the nodes of a cluster.
type Wish struct{ Hidden, Listed, Acquired bool }

// WishOf returns the hide and the listing that the next commit will see. root must be a living root.
func (s *System) WishOf(root ecs.Entity, player ecs.PlayerID) Wish {
	wished := s.edit(root, player).wished
	return Wish{Hidden: wished&hiddenFlag != 0, Listed: wished&listedFlag != 0}
}

// SetWish replaces all that was said before, acquisitions included. root must be a living root.
func (s *System) SetWish(root ecs.Entity, player ecs.PlayerID, wish Wish) {
	r := s.edit(root, player)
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

// SightOptions returns those that the system was made with.
func (s *System) SightOptions() SightOptions { return s.options }

// HandleOf is for a cluster, which numbers acquisitions itself, so that any worker can release one.
func HandleOf(serial uint64) Handle { return Handle{serial} }

// SerialOf undoes HandleOf.
func SerialOf(handle Handle) uint64 { return handle.serial }
