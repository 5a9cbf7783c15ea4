package scenes

import (
	"fmt"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/layout"
	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/spatial"
)

// Link returns what a living entity hangs from: its root if it is a piece, and else its parent, or the zero entity.
func (s *Scene) Link(e ecs.Entity) (above ecs.Entity, piece bool) {
	if p := (*ecs.Piece)(s.World.GetUnchecked(e, s.IDs.Piece)); p != nil && !p.Root.IsZero() {
		return p.Root, true
	}
	if len(s.wantsParent) > 0 {
		if parent, waits := s.wantsParent[e]; waits {
			return parent, false
		}
	}
	if p := (*ecs.Parent)(s.World.GetUnchecked(e, s.IDs.Parent)); p != nil {
		return p.Entity, false
	}
	return ecs.Entity{}, false
}

// SetLink writes a link without checking it. The world must be unlocked.
func (s *Scene) SetLink(e, above ecs.Entity, piece bool) {
	if piece {
		(*ecs.Piece)(s.Ensure(e, s.IDs.Piece)).Root = above
	} else {
		s.Drop(e, s.IDs.Piece)
	}
	if piece || above.IsZero() {
		s.Drop(e, s.IDs.Parent)
	} else {
		(*ecs.Parent)(s.Ensure(e, s.IDs.Parent)).Entity = above
	}
	s.NoteLink(e, above)
}

// NoteLink tells the scene of a link that the game wrote itself, so that Despawn finds it.
func (s *Scene) NoteLink(e, above ecs.Entity) {
	s.links.SetParent(e.ID(), above.ID())
	if !above.IsZero() {
		*dense.Reach(&s.handles, e.ID()) = e
	}
}

// climb visits e and the living entities above it until visit returns false. It also ends on a cycle, which a game can
// make by writing components itself.
func (s *Scene) climb(e ecs.Entity, visit func(e ecs.Entity, piece bool) bool) {
	var landmark ecs.Entity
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
func (s *Scene) Root(e ecs.Entity) (root ecs.Entity) {
	if s.IsReplicated(e) {
		s.climb(e, func(e ecs.Entity, piece bool) bool {
			if !piece {
				root = e
			}
			return piece
		})
	}
	return root
}

// Parent returns what e's object is attached under, or the zero entity.
func (s *Scene) Parent(e ecs.Entity) (parent ecs.Entity) {
	if root := s.Root(e); !root.IsZero() {
		parent, _ = s.Link(root)
	}
	return parent
}

// Top returns the root at the top of e's chain of attachments, or the zero entity unless e is alive and replicated.
func (s *Scene) Top(e ecs.Entity) (top ecs.Entity) {
	s.climb(s.Root(e), func(e ecs.Entity, _ bool) bool {
		top = e
		return true
	})
	return top
}

// Attach puts e's object under parent, in place of any earlier attachment. The zero parent detaches it.
// If it fails, nothing changes.
func (s *Scene) Attach(e, parent ecs.Entity) error {
	root := s.Root(e)
	if root.IsZero() && !ecs.IsPlaceholder(e) {
		return &ecs.EntityError{Entity: e, Err: ecs.ErrNotReplicated}
	}
	if !parent.IsZero() && !s.IsReplicated(parent) {
		return &ecs.EntityError{Entity: e, Err: fmt.Errorf("its parent, entity %d: %w", parent.ID(), ecs.ErrNotReplicated)}
	}
	if ecs.IsPlaceholder(e) || ecs.IsPlaceholder(parent) {
		return s.attachLater(e, parent)
	}
	cycle := false
	s.climb(parent, func(above ecs.Entity, _ bool) bool {
		cycle = above == root
		return !cycle && s.links.FirstChild(root.ID()) != 0 // with nothing beneath root, only root itself can close one
	})
	if cycle {
		return &ecs.EntityError{Entity: e, Err: fmt.Errorf("under entity %d: %w", parent.ID(), ecs.ErrCycle)}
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
func (s *Scene) AppendChildren(list []ecs.Entity, e ecs.Entity) []ecs.Entity {
	for id := s.links.FirstChild(e.ID()); id != 0; id = s.links.NextSibling(id) {
		if child := s.handles[id]; layout.Alive(s.World, child) {
			if above, _ := s.Link(child); above == e {
				list = append(list, child)
			}
		}
	}
	return list
}

// Owner returns an entity's own owner, or for a piece without one, its root's. It is 0 for a dead entity.
func (s *Scene) Owner(e ecs.Entity) (owner ecs.PlayerID) {
	s.climb(e, func(e ecs.Entity, piece bool) bool {
		if own := (*ecs.Owner)(s.World.GetUnchecked(e, s.IDs.Owner)); own != nil {
			owner = own.Player
		}
		return owner == 0 && piece
	})
	return owner
}

// Place returns the position and layer of e's top.
func (s *Scene) Place(of *schema.Schema, e ecs.Entity) (at spatial.Point, layer spatial.Layer, ok bool) {
	s.Flush()
	top := s.Top(e)
	position, known := s.LookUp(of.Position.Type)
	if top.IsZero() || !known || !s.World.HasUnchecked(top, position) {
		return at, 0, false
	}
	at.X, at.Y, at.Height = of.Place(s.World.GetUnchecked(top, position))
	if on := (*ecs.Layer)(s.World.GetUnchecked(top, s.IDs.Layer)); on != nil {
		layer = on.ID
	}
	return at, layer, true
}
