package visibility

import (
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/snapshot"
)

// Viewer is what one player receives.
type Viewer struct {
	// Gained and Lost are the last commit's, in an order that depends on hidden things.
	Gained, Lost []slot
	// Remembered are the lost roots that the client keeps, and Forgotten those that it keeps no longer.
	Remembered []slot
	Forgotten  []Forgotten

	player    *snapshot.Player
	group     *group
	holds     dense.Table[hold]
	queue     []slot
	rescan    bool // everything may have changed for this player
	spectator *spectator
	memories  memories
	seat      int // its place among its group's members
	// spectatedAt is the last commit before which it was a spectator.
	spectatedAt uint64
	watchers    []*snapshot.Player // the spectators who follow it
}

// hold is one player's state for one entity. Between commits it exists exactly when the entity is received.
type hold struct {
	pinned  slot  // the parent that it keeps received, being forced or pinned itself
	pins    int32 // how many children keep it received
	open    bool  // neither it nor anything above it is denied
	is, was bool  // received now, and at the last commit
}

// Holds reports whether the player received a slot at the last commit.
func (v *Viewer) Holds(at slot) bool { return v.holds.Find(at) != nil }

// AppendHeld appends all that the player received at the last commit, in no useful order.
func (v *Viewer) AppendHeld(slots []slot) []slot {
	for at := range v.holds.All() {
		slots = append(slots, at)
	}
	return slots
}

// resolve looks at the slots in w.queue and at the viewer's own, and at whatever each answer unsettles, until nothing
// changes. The result does not depend on the order.
func (w *worker) resolve(v *Viewer) {
	w.queue, v.queue = append(w.queue, v.queue...), v.queue[:0]
	w.queueHeld(v)
	for len(w.queue) > 0 {
		w.evaluate(v, dense.Pop(&w.queue))
	}
	firstGained, firstLost := len(w.gained), len(w.lost)
	for _, at := range w.touched {
		switch h := v.holds.Find(at); {
		case h == nil:
		case !h.is:
			if h.was {
				w.lost = append(w.lost, at)
			}
			v.holds.Delete(at)
		case !h.was:
			h.was, w.gained = true, append(w.gained, at)
		}
	}
	v.Gained, v.Lost, v.rescan, w.touched = w.gained[firstGained:], w.lost[firstLost:], false, w.touched[:0]
}

// queueHeld queues what the viewer holds and must look at again, with the children that may have to follow.
func (w *worker) queueHeld(v *Viewer) {
	first, children := len(w.queue), &w.reparented
	if v.rescan {
		w.queue, children = v.AppendHeld(w.queue), &w.snap.Tree
	} else if w.recheck.Len() > 0 {
		w.queue = dense.AppendShared(&v.holds, w.queue, &w.recheck)
	}
	for _, at := range w.queue[first:] {
		w.queue = children.AppendChildren(w.queue, at)
	}
}

func (w *worker) evaluate(v *Viewer, at slot) {
	node, parent := &w.snap.Nodes[at], w.snap.Tree.Parent(at)
	before := v.holds.Get(at)
	now := hold{pins: before.pins, was: before.was}
	if node.Alive {
		above := hold{open: v.spectator == nil}
		if parent != 0 {
			above = v.holds.Get(parent)
		}
		needed := now.pins > 0 || w.forced(v, at) != NotForced
		if needed {
			now.pinned = parent
		}
		if node.Piece && w.withheld.Has(at) {
			above = hold{}
		}
		now.open = above.open && (node.Piece || w.denial(v, at) == NotDenied)
		now.is = now.open || needed || node.Piece && above.is
	}
	if now == before {
		return
	}
	*v.holds.Put(at), w.touched = now, append(w.touched, at)
	if now.pinned != before.pinned {
		w.pin(v, before.pinned, -1)
		w.pin(v, now.pinned, +1)
	}
	if now.open != before.open || now.is != before.is {
		w.queue = w.snap.Tree.AppendChildren(w.queue, at)
	}
}

func (w *worker) pin(v *Viewer, at slot, by int32) {
	if at != 0 {
		v.holds.Put(at).pins += by
		w.queue, w.touched = append(w.queue, at), append(w.touched, at)
	}
}

// Denial is why a root, taken alone, is kept from a player.
type Denial uint8

// The denials.
const (
	NotDenied  Denial = iota
	Hidden            // by HideFrom
	OutOfSight        // its scope is sight
	OtherTeam         // its scope is team
	Unlisted          // its scope is listed
	// Only Explain gives these.
	Spectating    // the player is a spectator, to whom scopes give nothing
	NotReplicated // it is dead, or was not replicated at the last commit
	NoSuchPlayer  // the player was not in the game at the last commit
	Misplaced     // it is a piece with a Scope or a Parent of its own
)

func (s *System) denial(v *Viewer, root slot) Denial {
	r, node := s.ruleFor(root, v.player.ID), &s.snap.Nodes[root]
	switch {
	case r.committed&hiddenFlag != 0:
		return Hidden
	case node.Scope == ecs.ScopeSight && !s.sees(v.group, node.Top):
		return OutOfSight
	case node.Scope == ecs.ScopeTeam && !s.snap.Roster.Allied(v.player, node.Owner):
		return OtherTeam
	case node.Scope == ecs.ScopeListed && r.committed&listedFlag == 0:
		return Unlisted
	}
	return NotDenied
}

// Force is why a player receives an entity whatever denies it.
type Force uint8

// The forces.
const (
	NotForced Force = iota
	Owned
	Acquired
	Spectated
)

func (s *System) forced(v *Viewer, at slot) Force {
	switch {
	case s.snap.Nodes[at].Owner == v.player.ID:
		return Owned
	case s.ruleFor(at, v.player.ID).committed&acquiredFlag != 0:
		return Acquired
	case v.spectator != nil && v.spectator.follows(at):
		return Spectated
	}
	return NotForced
}
