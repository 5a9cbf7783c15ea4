package scenes

import (
	"fmt"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/layout"
	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/spatial"
)

// Hierarchy is what hangs from what: pieces from their roots, and attached objects from their parents.
type Hierarchy struct {
	scene   *Scene
	links   dense.Forest // by entity id; a hint, since games may also write Parent themselves
	handles []ecs.Entity // by entity id, for links
}

// Link returns what a living entity hangs from: its root if it is a piece, and else its parent, or the zero entity.
func (h *Hierarchy) Link(e ecs.Entity) (above ecs.Entity, piece bool) {
	if p := (*ecs.Piece)(h.scene.World.GetUnchecked(e, h.scene.IDs.Piece)); p != nil && !p.Root.IsZero() {
		return p.Root, true
	}
	if len(h.scene.Deferred.wantsParent) > 0 {
		if parent, waits := h.scene.Deferred.wantsParent[e]; waits {
			return parent, false
		}
	}
	if p := (*ecs.Parent)(h.scene.World.GetUnchecked(e, h.scene.IDs.Parent)); p != nil {
		return p.Entity, false
	}
	return ecs.Entity{}, false
}

// SetLink writes a link without checking it. The world must be unlocked.
func (h *Hierarchy) SetLink(e, above ecs.Entity, piece bool) {
	if piece {
		(*ecs.Piece)(h.scene.Ensure(e, h.scene.IDs.Piece)).Root = above
	} else {
		h.scene.Drop(e, h.scene.IDs.Piece)
	}
	if piece || above.IsZero() {
		h.scene.Drop(e, h.scene.IDs.Parent)
	} else {
		(*ecs.Parent)(h.scene.Ensure(e, h.scene.IDs.Parent)).Entity = above
	}
	h.NoteLink(e, above)
}

// NoteLink tells the scene of a link that the game wrote itself, so that Despawn finds it.
func (h *Hierarchy) NoteLink(e, above ecs.Entity) {
	h.links.SetParent(e.ID(), above.ID())
	if !above.IsZero() {
		*dense.Reach(&h.handles, e.ID()) = e
	}
}

// noteLinkSoon is NoteLink for a Parent or a Piece that Set has written, or will when the open query ends.
func (h *Hierarchy) noteLinkSoon(e ecs.Entity) {
	h.scene.Deferred.Do(func() {
		if !h.scene.Alive(e) {
			return
		}
		if above, _ := h.Link(e); h.scene.Alive(above) {
			h.NoteLink(e, above)
		}
	})
}

// climb visits e and the living entities above it until visit returns false. It also ends on a cycle, which a game can
// make by writing components itself.
func (h *Hierarchy) climb(e ecs.Entity, visit func(e ecs.Entity, piece bool) bool) {
	var landmark ecs.Entity
	for steps := 1; e != landmark && layout.Alive(h.scene.World, e); steps++ {
		above, piece := h.Link(e)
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
func (h *Hierarchy) Root(e ecs.Entity) (root ecs.Entity) {
	if h.scene.IsReplicated(e) {
		h.climb(e, func(e ecs.Entity, piece bool) bool {
			if !piece {
				root = e
			}
			return piece
		})
	}
	return root
}

// Parent returns what e's object is attached under, or the zero entity.
func (h *Hierarchy) Parent(e ecs.Entity) (parent ecs.Entity) {
	if root := h.Root(e); !root.IsZero() {
		parent, _ = h.Link(root)
	}
	return parent
}

// Top returns the root at the top of e's chain of attachments, or the zero entity unless e is alive and replicated.
func (h *Hierarchy) Top(e ecs.Entity) (top ecs.Entity) {
	h.climb(h.Root(e), func(e ecs.Entity, _ bool) bool {
		top = e
		return true
	})
	return top
}

// Attach puts e's object under parent, in place of any earlier attachment. The zero parent detaches it.
// If it fails, nothing changes.
func (h *Hierarchy) Attach(e, parent ecs.Entity) error {
	root := h.Root(e)
	if root.IsZero() && !ecs.IsPlaceholder(e) {
		return &ecs.EntityError{Entity: e, Err: ecs.ErrNotReplicated}
	}
	if !parent.IsZero() && !h.scene.IsReplicated(parent) {
		return &ecs.EntityError{Entity: e, Err: fmt.Errorf("its parent, entity %d: %w", parent.ID(), ecs.ErrNotReplicated)}
	}
	if ecs.IsPlaceholder(e) || ecs.IsPlaceholder(parent) {
		return h.attachLater(e, parent)
	}
	cycle := false
	h.climb(parent, func(above ecs.Entity, _ bool) bool {
		cycle = above == root
		return !cycle && h.links.FirstChild(root.ID()) != 0 // with nothing beneath root, only root itself can close one
	})
	if cycle {
		return &ecs.EntityError{Entity: e, Err: fmt.Errorf("under entity %d: %w", parent.ID(), ecs.ErrCycle)}
	}
	if h.scene.World.IsLocked() {
		h.scene.Deferred.wantsParent[root] = parent
		h.NoteLink(root, parent)
	}
	h.scene.Deferred.Do(func() {
		if h.scene.Alive(root) {
			h.SetLink(root, parent, false)
		}
	})
	return nil
}

// AppendChildren appends e's pieces and what is attached directly under it.
func (h *Hierarchy) AppendChildren(list []ecs.Entity, e ecs.Entity) []ecs.Entity {
	for id := h.links.FirstChild(e.ID()); id != 0; id = h.links.NextSibling(id) {
		if child := h.handles[id]; layout.Alive(h.scene.World, child) {
			if above, _ := h.Link(child); above == e {
				list = append(list, child)
			}
		}
	}
	return list
}

// Owner returns an entity's own owner, or for a piece without one, its root's. It is 0 for a dead entity.
func (h *Hierarchy) Owner(e ecs.Entity) (owner ecs.PlayerID) {
	h.climb(e, func(e ecs.Entity, piece bool) bool {
		if own := (*ecs.Owner)(h.scene.World.GetUnchecked(e, h.scene.IDs.Owner)); own != nil {
			owner = own.Player
		}
		return owner == 0 && piece
	})
	return owner
}

// Place returns the position and layer of e's top.
func (h *Hierarchy) Place(of *schema.Schema, e ecs.Entity) (at spatial.Point, layer spatial.Layer, ok bool) {
	h.scene.Deferred.Flush()
	top := h.Top(e)
	position, known := h.scene.Types.LookUp(of.Position.Type)
	if top.IsZero() || !known || !h.scene.World.HasUnchecked(top, position) {
		return at, 0, false
	}
	at.X, at.Y, at.Height = of.Place(h.scene.World.GetUnchecked(top, position))
	if on := (*ecs.Layer)(h.scene.World.GetUnchecked(top, h.scene.IDs.Layer)); on != nil {
		layer = on.ID
	}
	return at, layer, true
}

func (h *Hierarchy) attachLater(e, parent ecs.Entity) error {
	return h.scene.Placeholders.awaitBoth(e, parent, func(e, parent ecs.Entity) {
		if err := h.Attach(e, parent); err != nil && h.scene.Alive(e) {
			h.scene.Faults.Report(err)
		}
	})
}

func (h *Hierarchy) isDoomed(e ecs.Entity) (doomed bool) {
	h.climb(e, func(e ecs.Entity, _ bool) bool {
		doomed = h.scene.Deferred.doomed[e]
		return !doomed
	})
	return doomed
}
