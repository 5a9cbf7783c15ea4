package predict

import (
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/dense"
)

// Despawned tags, on a client, an entity that a system has despawned ahead of the server.
type Despawned struct{}

// despawns are predictions too. Their entities stay in the world, so that a rollback can bring them back.
type despawns struct {
	despawned    []despawn
	despawnedIDs dense.Table[ecs.Entity]
	despawnedTag ecs.ID
}

type despawn struct {
	entity ecs.Entity
	tick   uint64
}

func (p *Predictor) isDespawned(e ecs.Entity) bool {
	return len(p.despawned) > 0 && p.despawnedIDs.Get(e.ID()) == e
}

// Despawn predicts the end of an entity, its pieces, and all that is attached beneath them.
func (p *Predictor) Despawn(e ecs.Entity) {
	if p.isDespawned(e) || !p.scene.Alive(e) {
		return
	}
	*p.despawnedIDs.Put(e.ID()), p.despawned = e, append(p.despawned, despawn{e, p.Tick})
	p.scene.Do(func() {
		if p.scene.Alive(e) {
			p.scene.Drop(e, p.scene.IDs.Predicted)
			p.scene.Ensure(e, p.despawnedTag)
		}
	})
	for _, child := range p.scene.AppendChildren(nil, e) {
		p.Despawn(child)
	}
}

// Simulating reports whether systems are running.
func (p *Predictor) Simulating() bool { return p.simulating }

// Absent reports that systems are running, and that an entity in the world does not exist at the tick they simulate.
func (p *Predictor) Absent(e ecs.Entity) bool {
	if !p.simulating {
		return false
	}
	if p.isDespawned(e) || p.mirror.IsDeparted(e) {
		return true
	}
	if !p.Resimulating {
		return false
	}
	t := p.find(e)
	return t != nil && t.unborn || p.mirror.IsLeaving(p.mirror.Local(e))
}

// revive takes back some of the despawns.
func (p *Predictor) revive(wanted func(despawn) bool) {
	p.despawned = slices.DeleteFunc(p.despawned, func(d despawn) bool {
		if !wanted(d) {
			return false
		}
		if p.despawnedIDs.Get(d.entity.ID()) == d.entity {
			p.despawnedIDs.Delete(d.entity.ID())
		}
		if p.scene.Alive(d.entity) {
			p.scene.Drop(d.entity, p.despawnedTag)
		}
		return true
	})
}
