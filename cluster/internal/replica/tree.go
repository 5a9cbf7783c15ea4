package replica

import (
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/spatial"
)

// Tree finds what entries hang from, and what hangs from them.
type Tree struct {
	index    *Index
	children []ecs.Entity
}

// Place returns where a living entity's top is, and false if that is nowhere.
func (t *Tree) Place(e ecs.Entity) (at spatial.Point, placed bool) {
	if top := t.index.scene.Hierarchy.Top(e); !top.IsZero() {
		return t.OwnPlace(top)
	}
	return at, false
}

// OwnPlace is Place for a top.
func (t *Tree) OwnPlace(top ecs.Entity) (at spatial.Point, placed bool) {
	if value := t.index.scene.World.GetUnchecked(top, t.index.position.component); value != nil {
		at.X, at.Y, at.Height = t.index.schema.Place(value)
		return at, at.Finite()
	}
	return at, false
}

// Above returns the entry that a living one hangs from, or nil.
func (t *Tree) Above(e *Entry) *Entry {
	above, _ := t.index.scene.Hierarchy.Link(e.Entity)
	if above.IsZero() {
		return nil
	}
	return t.index.at(above)
}

// Top returns the entry at the top of a living one's attachments, or nil.
func (t *Tree) Top(e *Entry) *Entry { return t.index.Of(t.index.scene.Hierarchy.Top(e.Entity)) }

// Root returns the entry of an entity's root, or its own if it is too distant to know its root.
func (t *Tree) Root(entity ecs.Entity) *Entry {
	if t.index.IsDistant(entity) {
		return t.index.Of(entity)
	}
	return t.index.Of(t.index.scene.Hierarchy.Root(entity))
}

// AppendTree appends an entry and all beneath it, parents first.
func (t *Tree) AppendTree(list []*Entry, top *Entry) []*Entry {
	at := len(list)
	for list = append(list, top); at < len(list); at++ {
		t.children = t.index.scene.Hierarchy.AppendChildren(t.children[:0], list[at].Entity)
		for _, child := range t.children {
			if entry := t.index.at(child); entry != nil && entry != top { // until the commit there may be a cycle
				list = append(list, entry)
			}
		}
	}
	return list
}
