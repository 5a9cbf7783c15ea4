package predict

import (
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/scenes"
)

// ownership knows which entities the player owns.
type ownership struct {
	scene *scenes.Scene
	// owned is in the order of coming. Those that have died or changed hands stay in it until it is full.
	owned  []ecs.Entity
	titles dense.Table[title] // by entity id, for those in owned
}

type title struct {
	entity ecs.Entity
	held   bool
}

func (o *ownership) owns(e ecs.Entity) bool { return o.titles.Get(e.ID()) == title{e, true} }

func (o *ownership) set(e ecs.Entity, owned bool) {
	if t := o.titles.Find(e.ID()); t != nil && t.entity == e {
		t.held = owned
	} else if owned {
		if len(o.owned) == cap(o.owned) {
			o.owned = slices.DeleteFunc(o.owned, o.dropLapsedTitle)
			o.owned = slices.Grow(o.owned, len(o.owned))
		}
		*o.titles.Put(e.ID()), o.owned = title{e, true}, append(o.owned, e)
	}
}

func (o *ownership) dropLapsedTitle(e ecs.Entity) (lapsed bool) {
	lapsed = !o.owns(e) || !o.scene.Alive(e)
	if lapsed && o.titles.Get(e.ID()).entity == e {
		o.titles.Delete(e.ID())
	}
	return lapsed
}
