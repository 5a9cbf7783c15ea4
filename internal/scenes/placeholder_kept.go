package scenes

import (
	"cmp"
	"reflect"

	arche "github.com/mlange-42/arche/ecs"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/layout"
)

// This file turns the placeholders that a game has kept in its own values into their entities.

// resolveSoon has walk replace placeholders once the open query has ended, and again for each spawn that is later still.
func (ps *Placeholders) resolveSoon(walk func(replace func(ecs.Entity) ecs.Entity)) {
	ps.scene.Deferred.Do(func() {
		walk(func(placeholder ecs.Entity) ecs.Entity {
			if p := ps.promised[placeholder]; p != nil && p.entity.IsZero() {
				p.then = append(p.then, func(ecs.Entity) { walk(ps.madeFor) })
			}
			return ps.madeFor(placeholder)
		})
	})
}

// madeFor returns the placeholder itself until its entity is made.
func (ps *Placeholders) madeFor(placeholder ecs.Entity) ecs.Entity {
	if p := ps.promised[placeholder]; p != nil {
		return cmp.Or(p.entity, placeholder)
	}
	return placeholder
}

// find reports whether a plain value holds any, and fails for one from an earlier tick.
func (ps *Placeholders) find(info *typeInfo, value codec.Pointer) (found bool, err error) {
	for i := 0; info.references != nil && i < len(info.references.Slots); i++ {
		if e := *info.references.Slots[i].In(value); ecs.IsPlaceholder(e) {
			found, err = true, cmp.Or(err, ps.check(e))
		}
	}
	return found, err
}

func (ps *Placeholders) resolveComponentSoon(e ecs.Entity, typ reflect.Type) {
	ps.resolveSoon(func(replace func(ecs.Entity) ecs.Entity) {
		if id, known := ps.scene.Types.LookUp(typ); known && ps.scene.Alive(e) && ps.scene.World.HasUnchecked(e, id) {
			ps.scene.Types.typeOf(typ).references.ReplaceInRows(ps.scene.World.GetUnchecked(e, id), 1, replace)
		}
	})
}

// ResolveSoon walks a value once for all the edits that one query makes to it.
func (v *Values) ResolveSoon(e ecs.Entity) {
	if len(v.scene.Placeholders.promised) == 0 || v.references == nil {
		return
	}
	item := v.item(e)
	if item == nil || item.resolving {
		return
	}
	item.resolving = true
	v.scene.Placeholders.resolveSoon(func(replace func(ecs.Entity) ecs.Entity) {
		if item := v.item(e); item != nil {
			item.resolving = false
			v.references.Replace(item.value, replace)
		}
	})
}

// In returns a placeholder that a message holds, or the zero entity. Those whose entities have been made it
// replaces instead.
func (ps *Placeholders) In(typ reflect.Type, message codec.Pointer) (waiting ecs.Entity) {
	if len(ps.promised) == 0 || ps.scene.Types.typeOf(typ).references == nil {
		return ecs.Entity{}
	}
	ps.scene.Types.typeOf(typ).references.Replace(message, func(placeholder ecs.Entity) ecs.Entity {
		made := ps.madeFor(placeholder)
		if made == placeholder {
			waiting = placeholder
		}
		return made
	})
	return waiting
}

// BeforeSystem makes the changes that waited, so that the next system finds entities in the place of placeholders.
func (ps *Placeholders) BeforeSystem() {
	ps.scene.Deferred.Flush()
	if ps.resolvedTo != ps.serial {
		ps.Resolve()
	}
}

// Resolve finds those that the game wrote through a pointer, by searching every component that can hold an
// entity. It costs nothing in a tick that gave none out.
func (ps *Placeholders) Resolve() {
	if len(ps.promised) == 0 || ps.scene.World.IsLocked() {
		return
	}
	ps.scene.Deferred.Flush()
	ps.scene.Types.learnComponents()
	ps.resolvedTo = ps.serial
	replace := func(placeholder ecs.Entity) ecs.Entity {
		if p := ps.promised[placeholder]; p != nil {
			return p.entity // zero for a piece whose root died first
		}
		return placeholder
	}
	for _, info := range ps.scene.Types.referring {
		ps.scene.query = ps.scene.Query(arche.All(info.id), arche.Mask{})
		for entities := range layout.Tables(&ps.scene.query) {
			info.references.ReplaceInRows(ps.scene.query.Get(info.id), len(entities), replace)
		}
	}
}
