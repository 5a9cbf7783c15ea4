package predict

import (
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/dense"
)

// ownership knows which entities the player owns.
type ownership struct {
	// owned is in the order of coming. Those that have died or changed hands stay in it until it is full.
	owned  []ecs.Entity
	titles dense.Table[title] // by entity id, for those in owned
}

type title struct {
	entity ecs.Entity
	held   bool
}

func (p *Predictor) owns(e ecs.Entity) bool { return p.titles.Get(e.ID()) == title{e, true} }

func (p *Predictor) setOwned(e ecs.Entity, owned bool) {
	if t := p.titles.Find(e.ID()); t != nil && t.entity == e {
		t.held = owned
	} else if owned {
		if len(p.owned) == cap(p.owned) {
			p.owned = slices.DeleteFunc(p.owned, p.dropLapsedTitle)
			p.owned = slices.Grow(p.owned, len(p.owned))
		}
		*p.titles.Put(e.ID()), p.owned = title{e, true}, append(p.owned, e)
	}
}

func (p *Predictor) dropLapsedTitle(e ecs.Entity) (lapsed bool) {
	lapsed = !p.owns(e) || !p.scene.Alive(e)
	if lapsed && p.titles.Get(e.ID()).entity == e {
		p.titles.Delete(e.ID())
	}
	return lapsed
}
