package scenes

import (
	"cmp"
	"reflect"
	"unsafe"

	arche "github.com/mlange-42/arche/ecs"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/layout"
)

// This file turns the placeholders that a game has kept in its own values into their entities.

// resolveSoon has walk replace placeholders once the open query has ended, and again for each spawn that is later still.
func (s *Scene) resolveSoon(walk func(replace func(ecs.Entity) ecs.Entity)) {
	s.Do(func() {
		walk(func(placeholder ecs.Entity) ecs.Entity {
			if p := s.promised[placeholder]; p != nil && p.entity.IsZero() {
				p.then = append(p.then, func(ecs.Entity) { walk(s.madeFor) })
			}
			return s.madeFor(placeholder)
		})
	})
}

// madeFor returns the placeholder itself until its entity is made.
func (s *Scene) madeFor(placeholder ecs.Entity) ecs.Entity {
	if p := s.promised[placeholder]; p != nil {
		return cmp.Or(p.entity, placeholder)
	}
	return placeholder
}

// findPlaceholders reports whether a plain value holds any, and fails for one from an earlier tick.
func (s *Scene) findPlaceholders(info *typeInfo, value unsafe.Pointer) (found bool, err error) {
	for _, offset := range info.references {
		if e := *(*ecs.Entity)(unsafe.Add(value, offset)); ecs.IsPlaceholder(e) {
			found, err = true, cmp.Or(err, s.checkPlaceholder(e))
		}
	}
	return found, err
}

func (info *typeInfo) replaceIn(component unsafe.Pointer, replace func(ecs.Entity) ecs.Entity) {
	for _, offset := range info.references {
		if held := (*ecs.Entity)(unsafe.Add(component, offset)); ecs.IsPlaceholder(*held) {
			*held = replace(*held)
		}
	}
}

func (s *Scene) resolveComponentSoon(e ecs.Entity, typ reflect.Type) {
	s.resolveSoon(func(replace func(ecs.Entity) ecs.Entity) {
		if id, known := s.LookUp(typ); known && s.Alive(e) && s.World.HasUnchecked(e, id) {
			s.typeOf(typ).replaceIn(s.World.GetUnchecked(e, id), replace)
		}
	})
}

// ResolveSoon walks a value once for all the edits that one query makes to it.
func (v *Values) ResolveSoon(e ecs.Entity) {
	if len(v.scene.promised) == 0 || !v.scene.typeOf(v.typ).mayRefer {
		return
	}
	item := v.item(e)
	if item == nil || item.resolving {
		return
	}
	item.resolving = true
	v.scene.resolveSoon(func(replace func(ecs.Entity) ecs.Entity) {
		if item := v.item(e); item != nil {
			item.resolving = false
			v.scene.replacePlaceholders(v.typ, item.value, replace)
		}
	})
}

// PlaceholderIn returns a placeholder that a message holds, or the zero entity. Those whose entities have been made it
// replaces instead.
func (s *Scene) PlaceholderIn(typ reflect.Type, message unsafe.Pointer) (waiting ecs.Entity) {
	if len(s.promised) == 0 || !s.typeOf(typ).mayRefer {
		return ecs.Entity{}
	}
	s.replacePlaceholders(typ, message, func(placeholder ecs.Entity) ecs.Entity {
		made := s.madeFor(placeholder)
		if made == placeholder {
			waiting = placeholder
		}
		return made
	})
	return waiting
}

// BeforeSystem makes the changes that waited, so that the next system finds entities in the place of placeholders.
func (s *Scene) BeforeSystem() {
	s.Flush()
	if s.resolvedTo != s.serial {
		s.ResolvePlaceholders()
	}
}

// ResolvePlaceholders finds those that the game wrote through a pointer, by searching every component that can hold an
// entity. It costs nothing in a tick that gave none out.
func (s *Scene) ResolvePlaceholders() {
	if len(s.promised) == 0 || s.World.IsLocked() {
		return
	}
	s.Flush()
	s.learnComponents()
	s.resolvedTo = s.serial
	replace := func(placeholder ecs.Entity) ecs.Entity {
		if p := s.promised[placeholder]; p != nil {
			return p.entity // zero for a piece whose root died first
		}
		return placeholder
	}
	for _, info := range s.referring {
		s.query = s.Query(arche.All(info.id), arche.Mask{})
		for more := s.query.Next(); more; {
			_, entities := layout.Table(&s.query)
			column := s.query.Get(info.id)
			for row := range entities {
				info.replaceIn(unsafe.Add(column, uintptr(row)*info.size), replace)
			}
			more = s.query.Step(len(entities))
		}
	}
}
