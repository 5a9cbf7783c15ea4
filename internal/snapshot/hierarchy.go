package snapshot

import (
	"fmt"
	"unsafe"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/spatial"
)

// Link is what a slot hangs from.
type Link struct {
	Above Slot
	Piece bool
}

// hierarchy is the work on links and owners that waits for the end of the commit, when all of them are known.
type hierarchy struct {
	relinked dense.Set
	formerly []Link   // beside relinked's keys
	walkOf   []uint64 // by slot: the last climb that passed
	walks    uint64
	retopped []Slot // their children have yet to follow
	reowning dense.Set
	path     []Slot
	owner    ecs.Owner
}

// Link returns a slot's link.
func (s *Snapshot) Link(slot Slot) Link { return Link{s.Tree.Parent(slot), s.Nodes[slot].Piece} }

// SetLink may make a cycle, which BreakCycles then undoes.
func (s *Snapshot) SetLink(slot Slot, link Link) {
	if old := s.Link(slot); old != link {
		if s.relinked.Add(slot) {
			s.formerly = append(s.formerly, old)
		}
		s.Tree.SetParent(slot, link.Above)
		s.Nodes[slot].Piece = link.Piece
	}
}

// SetScope takes 0 for the default. A scope that does not exist hides the root.
func (s *Snapshot) SetScope(slot Slot, scope ecs.Scope) {
	if scope == 0 {
		scope = s.DefaultScope
	} else if scope > ecs.ScopeListed {
		s.Fault(slot, fmt.Errorf("there is no %v, so it counts as listed", scope))
		scope = ecs.ScopeListed
	}
	if s.Nodes[slot].Scope != scope {
		s.Nodes[slot].Scope = scope
		s.Restructured.Add(slot)
	}
}

// SetLayer sets the layer that counts while the slot is a top.
func (s *Snapshot) SetLayer(slot Slot, layer spatial.Layer) {
	if s.Places[slot].Layer != layer {
		s.Places[slot].Layer = layer
		s.Relayered.Add(slot)
	}
}

// SetOwner sets the slot's own owner, who is nobody or a player in the game.
func (s *Snapshot) SetOwner(slot Slot, owner ecs.PlayerID) {
	if s.Nodes[slot].ownOwner != owner {
		s.Nodes[slot].ownOwner = owner
		s.reowning.Add(slot)
	}
}

// BreakCycles gives each slot whose new link closed a cycle its former link back, and tells undone.
// Each slot is passed once, however many links changed, unless there is a cycle.
func (s *Snapshot) BreakCycles(undone func(Slot)) {
	for s.relinked.Len() > 0 && s.findTops() {
		for i, slot := range s.relinked.Keys() {
			if s.walkOf[slot] != s.walks+1 || s.Link(slot) == s.formerly[i] {
				continue
			}
			if !s.Nodes[s.formerly[i].Above].Alive {
				s.formerly[i] = Link{}
			}
			s.SetLink(slot, s.formerly[i])
			undone(slot)
		}
		s.walks++
	}
}

// findTops sets the top of each relinked slot and of those above it. If it meets a cycle, it marks that cycle's slots
// with walks+1 and returns true.
func (s *Snapshot) findTops() (cycle bool) {
	dense.Reach(&s.walkOf, Slot(len(s.Nodes)))
	firstWalk := s.walks + 1
	for _, slot := range s.relinked.Keys() {
		s.walks++
		s.path = s.path[:0]
		for ; slot != 0 && s.walkOf[slot] < firstWalk; slot = s.Tree.Parent(slot) {
			s.walkOf[slot], s.path = s.walks, append(s.path, slot)
		}
		top := s.Nodes[slot].Top
		if slot == 0 {
			top = s.path[len(s.path)-1]
		} else if s.walkOf[slot] == s.walks {
			for ; s.walkOf[slot] == s.walks; slot = s.Tree.Parent(slot) {
				s.walkOf[slot]++
			}
			return true
		}
		for _, passed := range s.path {
			s.setTop(passed, top)
		}
	}
	return false
}

func (s *Snapshot) setTop(slot, top Slot) {
	if s.Nodes[slot].Top != top {
		s.Nodes[slot].Top, s.retopped = top, append(s.retopped, slot)
		s.Restructured.Add(slot)
	}
}

// Settle ends the commit: it passes tops and owners down. There must be no cycles.
func (s *Snapshot) Settle() {
	for _, slot := range s.relinked.Keys() {
		s.Restructured.Add(slot)
		s.Notable.Add(slot)
		s.reowning.Add(slot)
	}
	for len(s.retopped) > 0 {
		slot := dense.Pop(&s.retopped)
		for child := s.Tree.FirstChild(slot); child != 0; child = s.Tree.NextSibling(child) {
			s.setTop(child, s.Nodes[slot].Top)
		}
	}
	for i := 0; i < s.reowning.Len(); i++ {
		s.inheritOwner(s.reowning.Keys()[i])
	}
	s.relinked.Clear()
	s.reowning.Clear()
	s.formerly = s.formerly[:0]
	s.Records.Close()
}

func (s *Snapshot) inheritOwner(slot Slot) {
	from := slot
	for s.Nodes[from].ownOwner == 0 && s.Nodes[from].Piece {
		from = s.Tree.Parent(from)
	}
	node, owner := &s.Nodes[slot], s.Nodes[from].ownOwner
	if node.Owner == owner || !node.Alive {
		return
	}
	s.Reowned = append(s.Reowned, OwnerChange{slot, node.Owner})
	node.Owner, s.owner.Player = owner, owner
	if column := &s.Columns[s.Schema.Owner.Index]; owner == 0 {
		s.Remove(column, slot)
	} else {
		s.SetComponent(column, slot, unsafe.Pointer(&s.owner))
	}
	for child := s.Tree.FirstChild(slot); child != 0; child = s.Tree.NextSibling(child) {
		if s.Nodes[child].Piece {
			s.reowning.Add(child)
		}
	}
}
