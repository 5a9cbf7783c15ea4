package replica

import (
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/spatial"
)

// Place returns where a living entity's top is, and false if that is nowhere.
func (x *Index) Place(e ecs.Entity) (at spatial.Point, placed bool) {
	if top := x.scene.Hierarchy.Top(e); !top.IsZero() {
		return x.OwnPlace(top)
	}
	return at, false
}

// OwnPlace is Place for a top.
func (x *Index) OwnPlace(top ecs.Entity) (at spatial.Point, placed bool) {
	if value := x.scene.World.GetUnchecked(top, x.position.component); value != nil {
		at.X, at.Y, at.Height = x.schema.Place(value)
		return at, at.Finite()
	}
	return at, false
}

// Above returns the entry that a living one hangs from, or nil.
func (x *Index) Above(e *Entry) *Entry {
	above, _ := x.scene.Hierarchy.Link(e.Entity)
	if above.IsZero() {
		return nil
	}
	return x.at(above)
}

// Top returns the entry at the top of a living one's attachments, or nil.
func (x *Index) Top(e *Entry) *Entry { return x.Of(x.scene.Hierarchy.Top(e.Entity)) }

// Root returns the entry of an entity's root, or its own if it is too distant to know its root.
func (x *Index) Root(entity ecs.Entity) *Entry {
	if x.IsDistant(entity) {
		return x.Of(entity)
	}
	return x.Of(x.scene.Hierarchy.Root(entity))
}

// AppendTree appends an entry and all beneath it, parents first.
func (x *Index) AppendTree(list []*Entry, top *Entry) []*Entry {
	at := len(list)
	for list = append(list, top); at < len(list); at++ {
		x.children = x.scene.Hierarchy.AppendChildren(x.children[:0], list[at].Entity)
		for _, child := range x.children {
			if entry := x.at(child); entry != nil && entry != top { // until the commit there may be a cycle
				list = append(list, entry)
			}
		}
	}
	return list
}
