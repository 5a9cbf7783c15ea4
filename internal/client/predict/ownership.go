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
	owned   []ecs.Entity
	records dense.Table[ownedRecord] // by entity id, for those in owned
}

type ownedRecord struct {
	entity ecs.Entity
	held   bool
}

func (o *ownership) owns(e ecs.Entity) bool { return o.records.Get(e.ID()) == ownedRecord{e, true} }

func (o *ownership) set(e ecs.Entity, owned bool) {
	if t := o.records.Find(e.ID()); t != nil && t.entity == e {
		t.held = owned
	} else if owned {
		if len(o.owned) == cap(o.owned) {
			o.owned = slices.DeleteFunc(o.owned, o.dropIfLost)
			o.owned = slices.Grow(o.owned, len(o.owned))
		}
		*o.records.Put(e.ID()), o.owned = ownedRecord{e, true}, append(o.owned, e)
	}
}

func (o *ownership) dropIfLost(e ecs.Entity) (lost bool) {
	lost = !o.owns(e) || !o.scene.Alive(e)
	if lost && o.records.Get(e.ID()).entity == e {
		o.records.Delete(e.ID())
	}
	return lost
}
