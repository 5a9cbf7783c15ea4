package predict

import (
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/scenes"
)

// Despawned tags, on a client, an entity that a system has despawned ahead of the server.
type Despawned struct{}

// despawns are predictions too. Their entities stay in the world, so that a rollback can bring them back.
type despawns struct {
	scene *scenes.Scene
	tag   ecs.ID
	list  []despawn
	byID  dense.Table[ecs.Entity]
}

type despawn struct {
	entity ecs.Entity
	tick   uint64
}

func (ds *despawns) has(e ecs.Entity) bool {
	return len(ds.list) > 0 && ds.byID.Get(e.ID()) == e
}

// add predicts the end of an entity, its pieces, and all that is attached beneath them.
func (ds *despawns) add(e ecs.Entity, tick uint64) {
	if ds.has(e) || !ds.scene.Alive(e) {
		return
	}
	*ds.byID.Put(e.ID()), ds.list = e, append(ds.list, despawn{e, tick})
	ds.scene.Deferred.Do(func() {
		if ds.scene.Alive(e) {
			ds.scene.Drop(e, ds.scene.IDs.Predicted)
			ds.scene.Ensure(e, ds.tag)
		}
	})
	for _, child := range ds.scene.Hierarchy.AppendChildren(nil, e) {
		ds.add(child, tick)
	}
}

// revive takes back some of the despawns.
func (ds *despawns) revive(wanted func(despawn) bool) {
	ds.list = slices.DeleteFunc(ds.list, func(d despawn) bool {
		if !wanted(d) {
			return false
		}
		if ds.byID.Get(d.entity.ID()) == d.entity {
			ds.byID.Delete(d.entity.ID())
		}
		if ds.scene.Alive(d.entity) {
			ds.scene.Drop(d.entity, ds.tag)
		}
		return true
	})
}
