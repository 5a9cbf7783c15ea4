package codec

import (
	"reflect"
	"unsafe"

	arche "github.com/mlange-42/arche/ecs"
)

// References finds the entities in the values of one type. It does not look into interfaces.
type References struct {
	// Slots are those in a value's own memory.
	Slots []Slot[arche.Entity]
	root  *node
	// holders are the nodes that can hold an entity, however indirectly.
	holders map[*node]bool
}

// NewReferences returns nil for a type that can hold no entity.
func NewReferences(typ reflect.Type) *References {
	root := walkAll(typ)
	if root.find((*node).isEntity) == nil {
		return nil
	}
	return &References{root.appendSlots(nil, 0), root, map[*node]bool{}}
}

func (n *node) appendSlots(slots []Slot[arche.Entity], offset uintptr) []Slot[arche.Entity] {
	if n.kind == entityKind {
		return append(slots, Slot[arche.Entity]{offset})
	}
	for _, m := range n.members {
		slots = m.appendSlots(slots, offset+m.Offset)
	}
	for i := 0; n.kind == arrayKind && i < n.typ.Len(); i++ {
		slots = n.elem.appendSlots(slots, offset+uintptr(i)*n.elem.size)
	}
	return slots
}

func (r *References) holds(n *node) bool {
	holds, known := r.holders[n]
	if !known {
		holds = n.find((*node).isEntity) != nil
		r.holders[n] = holds
	}
	return holds
}

// ReplaceInRows puts what replace returns in the place of each placeholder in the own memory of so many values.
func (r *References) ReplaceInRows(first Pointer, count int, replace func(arche.Entity) arche.Entity) {
	for row := range count {
		for _, slot := range r.Slots {
			if held := slot.In(r.root.element(first, row)); IsPlaceholder(*held) {
				*held = replace(*held)
			}
		}
	}
}

// Replace is ReplaceInRows for one value and all that it points to.
func (r *References) Replace(value Pointer, replace func(arche.Entity) arche.Entity) {
	walk := placeholderWalk{r, replace, map[container]bool{}}
	walk.visit(r.root, value, false)
}

type placeholderWalk struct {
	*References
	replace func(arche.Entity) arche.Entity
	passed  map[container]bool // so that a cycle ends
}

type container struct {
	node  *node
	first Pointer
	count int
}

// visit reports whether it changed an entity. Behind a pointer it keeps to exported fields: a value may point to a whole
// world, or to a server.
func (w *placeholderWalk) visit(n *node, at Pointer, behindPointer bool) (changed bool) {
	switch {
	case !w.holds(n):
	case n.kind == entityKind:
		if held, was := (*arche.Entity)(at), *(*arche.Entity)(at); IsPlaceholder(was) {
			*held = w.replace(was)
			return *held != was
		}
	case n.kind == structKind:
		for _, m := range n.members {
			if !behindPointer || m.IsExported() {
				changed = w.visit(m.node, unsafe.Add(at, m.Offset), behindPointer) || changed
			}
		}
	case n.kind == mapKind:
		if table := reflect.NewAt(n.typ, at).Elem(); w.enter(container{n, table.UnsafePointer(), 0}) {
			w.visitMap(n, table, behindPointer)
		}
	default:
		if first, count := n.contents(at); n.kind == arrayKind || w.enter(container{n, first, count}) {
			for i := range count {
				changed = w.visit(n.elem, n.elem.element(first, i), behindPointer || n.kind == pointerKind) || changed
			}
		}
	}
	return changed
}

// enter reports whether what a slice, a pointer or a map holds has not been visited.
func (w *placeholderWalk) enter(c container) bool {
	isNew := !w.passed[c]
	w.passed[c] = true
	return isNew
}

func (w *placeholderWalk) visitMap(n *node, table reflect.Value, behindPointer bool) {
	key, element := reflect.New(n.key.typ), reflect.New(n.elem.typ)
	for entries := table.MapRange(); entries.Next(); {
		key.Elem().SetIterKey(entries)
		element.Elem().SetIterValue(entries)
		rekeyed := w.visit(n.key, key.UnsafePointer(), behindPointer)
		if rekeyed {
			table.SetMapIndex(entries.Key(), reflect.Value{})
		}
		if w.visit(n.elem, element.UnsafePointer(), behindPointer) || rekeyed {
			table.SetMapIndex(key.Elem(), element.Elem())
		}
	}
}
