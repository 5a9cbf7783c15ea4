package ecs

import (
	"errors"
	"fmt"

	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/layout"
)

// ErrCycle is returned for an attachment that would put an entity beneath itself.
var ErrCycle = errors.New("attaching it there would make a cycle")

// Link returns what a living entity hangs from: its root if it is a piece, and else its parent, or the zero entity.
func (s *Scene) Link(e Entity) (above Entity, piece bool) {
	if p := (*Piece)(s.World.GetUnchecked(e, s.IDs.Piece)); p != nil && !p.Root.IsZero() {
		return p.Root, true
	}
	if len(s.wantsParent) > 0 {
		if parent, waits := s.wantsParent[e]; waits {
			return parent, false
		}
	}
	if p := (*Parent)(s.World.GetUnchecked(e, s.IDs.Parent)); p != nil {
		return p.Entity, false
	}
	return Entity{}, false
}

// SetLink writes a link without checking it. The world must be unlocked.
func (s *Scene) SetLink(e, above Entity, piece bool) {
	if piece {
		(*Piece)(s.Ensure(e, s.IDs.Piece)).Root = above
	} else {
		s.Drop(e, s.IDs.Piece)
	}
	if piece || above.IsZero() {
		s.Drop(e, s.IDs.Parent)
	} else {
		(*Parent)(s.Ensure(e, s.IDs.Parent)).Entity = above
	}
	s.NoteLink(e, above)
}

// NoteLink tells the scene of a link that the game wrote itself, so that Despawn finds it.
func (s *Scene) NoteLink(e, above Entity) {
	if s.links.SetParent(e.ID(), above.ID()); !above.IsZero() {
		*dense.Reach(&s.handles, e.ID()) = e
	}
}

// climb visits e and the living entities above it until visit returns false. It also ends on a cycle, which a game can
// make by writing components itself.
func (s *Scene) climb(e Entity, visit func(e Entity, piece bool) bool) {
	var landmark Entity
	for steps := 1; e != landmark && layout.Alive(s.World, e); steps++ {
		above, piece := s.Link(e)
		if !visit(e, piece) {
			return
		}
		if steps&(steps-1) == 0 {
			landmark = e
		}
		e = above
	}
}

// Root returns the root of e's object, or the zero entity unless e is alive and replicated.
func (s *Scene) Root(e Entity) (root Entity) {
	if s.IsReplicated(e) {
		s.climb(e, func(e Entity, piece bool) bool {
			if !piece {
				root = e
			}
			return piece
		})
	}
	return root
}

// Parent returns what e's object is attached under, or the zero entity.
func (s *Scene) Parent(e Entity) (parent Entity) {
	if root := s.Root(e); !root.IsZero() {
		parent, _ = s.Link(root)
	}
	return parent
}

// Top returns the root at the top of e's chain of attachments, or the zero entity unless e is alive and replicated.
func (s *Scene) Top(e Entity) (top Entity) {
	s.climb(s.Root(e), func(e Entity, _ bool) bool {
		top = e
		return true
	})
	return top
}

func (s *Scene) isDoomed(e Entity) (doomed bool) {
	s.climb(e, func(e Entity, _ bool) bool {
		doomed = s.doomed[e]
		return !doomed
	})
	return doomed
}

// SpawnPiece is Spawn for a piece of the object that of belongs to.
func (s *Scene) SpawnPiece(of Entity, init func(Entity), components ...ID) (Entity, error) {
	root := s.Root(of)
	if root.IsZero() {
		return Entity{}, &EntityError{of, ErrNotReplicated}
	}
	return s.Spawn(func(e Entity) {
		if s.SetLink(e, root, true); init != nil {
			init(e)
		}
	}, components...), nil
}

// Attach puts e's object under parent, in place of any earlier attachment. The zero parent detaches it.
// If it fails, nothing changes.
func (s *Scene) Attach(e, parent Entity) error {
	root := s.Root(e)
	if root.IsZero() {
		return &EntityError{e, ErrNotReplicated}
	}
	if !parent.IsZero() && !s.IsReplicated(parent) {
		return &EntityError{e, fmt.Errorf("its parent, entity %d: %w", parent.ID(), ErrNotReplicated)}
	}
	cycle := false
	s.climb(parent, func(above Entity, _ bool) bool {
		cycle = above == root
		return !cycle && s.links.FirstChild(root.ID()) != 0 // with nothing beneath root, only root itself can close one
	})
	if cycle {
		return &EntityError{e, fmt.Errorf("under entity %d: %w", parent.ID(), ErrCycle)}
	}
	if s.World.IsLocked() {
		s.wantsParent[root] = parent
		s.NoteLink(root, parent)
	}
	s.Do(func() {
		if s.Alive(root) {
			s.SetLink(root, parent, false)
		}
	})
	return nil
}

// AppendChildren appends e's pieces and what is attached directly under it.
func (s *Scene) AppendChildren(list []Entity, e Entity) []Entity {
	for id := s.links.FirstChild(e.ID()); id != 0; id = s.links.NextSibling(id) {
		if child := s.handles[id]; layout.Alive(s.World, child) {
			if above, _ := s.Link(child); above == e {
				list = append(list, child)
			}
		}
	}
	return list
}

// Despawn removes e, its pieces, and all that is attached beneath them. It does nothing if e is dead.
func (s *Scene) Despawn(e Entity) {
	if s.Flush(); !s.Alive(e) {
		return
	}
	if s.World.IsLocked() {
		s.doomed[e] = true
		s.Do(func() { s.Despawn(e) })
		return
	}
	for doomed := append(make([]Entity, 0, 16), e); len(doomed) > 0; {
		e := dense.Pop(&doomed)
		doomed = s.AppendChildren(doomed, e)
		s.links.SetParent(e.ID(), 0)
		s.ForgetValues(e)
		s.World.RemoveEntity(e)
	}
}
