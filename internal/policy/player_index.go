package policy

import "github.com/sightline/sightline/ecs"

// playerIndex finds the roots that may have a rule for a player. It exists only once it has been asked for.
type playerIndex struct {
	roots map[ecs.PlayerID][]ecs.Entity
	// room is how many more it takes. Rules that have ended stay in it, so it is then dropped, and made anew when it is needed.
	room int
}

func (x *playerIndex) note(player ecs.PlayerID, root ecs.Entity) {
	if x.room == 0 {
		x.roots = nil
		return
	}
	x.roots[player] = append(x.roots[player], root)
	x.room--
}

// RootsFor lists the roots that may have a wish for a player. Some may be dead, or come twice.
func (ps *Policies) RootsFor(player ecs.PlayerID) []ecs.Entity {
	ps.followEpoch()
	if ps.byPlayer.roots == nil {
		const leastRoom = 1024
		x := playerIndex{roots: map[ecs.PlayerID][]ecs.Entity{}, room: leastRoom}
		ps.EachWish(func(root ecs.Entity, named ecs.PlayerID, _ Wish) { // also an empty one, which a call may yet fill
			x.roots[named] = append(x.roots[named], root)
			x.room++
		})
		ps.byPlayer = x
	}
	return ps.byPlayer.roots[player]
}
