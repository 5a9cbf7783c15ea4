package predict

import (
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/client/draw"
	"github.com/sightline/sightline/internal/client/mirror"
	"github.com/sightline/sightline/internal/dense"
	"github.com/sightline/sightline/internal/scenes"
)

// tracker knows which entities the client predicts.
type tracker struct {
	scene    *scenes.Scene
	mirror   *mirror.Mirror
	drawer   *draw.Drawer
	history  *history
	despawns *despawns

	enabled   bool // the client has systems
	ownership ownership
	tracked   []*tracked
	byEntity  dense.Table[*tracked]
	chosen    map[ecs.Entity]bool // the roots for which the game has overruled ownership
	behind    bool                // some tracked entity is still at the server's tick
}

// A tracked entity is predicted, or was until a system despawned it.
type tracked struct {
	entity ecs.Entity
	states []state // by tick, in a ring
	// bornAt is the tick that predicted it, if it is pending.
	bornAt uint64
	// unborn is set while a resimulation has not yet come to its spawn.
	unborn       bool
	teleportedAt uint64
}

func (tr *tracker) isSimulated(e ecs.Entity) bool {
	return tr.scene.Alive(e) && tr.scene.World.HasUnchecked(e, tr.scene.IDs.Predicted)
}

func (tr *tracker) choose(e ecs.Entity, predicted bool) {
	root := tr.scene.Hierarchy.Root(e)
	if was, chosen := tr.chosen[root]; !root.IsZero() && (!chosen || was != predicted) {
		tr.chosen[root] = predicted
		tr.scene.Deferred.Do(func() {
			tr.followObject(root)
			tr.drawer.Settle()
		})
	}
}

// followAll looks again at all that the client holds, when it gets its first system.
func (tr *tracker) followAll() {
	for id := range tr.mirror.State.Len() {
		tr.follow(tr.mirror.Entities.Received(mirror.LocalID(id)))
	}
	tr.drawer.Settle()
}

// followObject is follow for an entity and its pieces, which may have their owner from it.
func (tr *tracker) followObject(e ecs.Entity) {
	if !tr.scene.Alive(e) {
		return
	}
	tr.follow(e)
	for _, child := range tr.scene.Hierarchy.AppendChildren(nil, e) {
		if _, piece := tr.scene.Hierarchy.Link(child); piece {
			tr.follow(child)
		}
	}
}

// follow decides whether one of the server's entities is owned, and whether it is predicted.
func (tr *tracker) follow(e ecs.Entity) {
	id := tr.mirror.Entities.Local(e)
	if id == 0 || !tr.scene.Alive(e) {
		return
	}
	received := !tr.mirror.State.IsStale(id)
	wanted := received && tr.scene.Hierarchy.Owner(e) == tr.mirror.Player
	tr.ownership.set(e, wanted)
	if len(tr.chosen) > 0 {
		if choice, chosen := tr.chosen[tr.scene.Hierarchy.Root(e)]; chosen {
			wanted = received && choice
		}
	}
	switch t := tr.find(e); {
	case wanted && tr.enabled && t == nil:
		tr.drawer.Changing(e)
		tr.track(e)
		tr.behind = true
	case (!wanted || !tr.enabled) && t != nil:
		tr.drawer.Changing(e)
		tr.scene.Drop(e, tr.scene.IDs.Predicted)
		tr.mirror.Writer.Restore(id)
		tr.untrack(t)
	}
}

func (tr *tracker) find(e ecs.Entity) *tracked {
	if t := tr.byEntity.Get(e.ID()); t != nil && t.entity == e {
		return t
	}
	return nil
}

func (tr *tracker) track(e ecs.Entity) *tracked {
	t := &tracked{entity: e}
	*tr.byEntity.Put(e.ID()), tr.tracked = t, append(tr.tracked, t)
	tr.scene.Tag(e, tr.scene.IDs.Predicted, !tr.despawns.has(e))
	return t
}

// untrack leaves t in the list for forgetDead, since the list may be in use.
func (tr *tracker) untrack(t *tracked) {
	if tr.byEntity.Get(t.entity.ID()) == t {
		tr.byEntity.Delete(t.entity.ID())
	}
	tr.history.recycle(t)
	t.entity = ecs.Entity{}
}

func (tr *tracker) forgetDead() {
	for _, t := range tr.tracked {
		// One with no id that is not pending has been removed, and stays only until its children have gone.
		if id := tr.mirror.Entities.Local(t.entity); !tr.scene.Alive(t.entity) || id == 0 && !tr.scene.World.HasUnchecked(t.entity, tr.scene.IDs.Pending) {
			tr.untrack(t)
		} else if tr.mirror.State.IsStale(id) {
			tr.follow(t.entity)
		}
	}
	tr.tracked = slices.DeleteFunc(tr.tracked, func(t *tracked) bool { return t.entity.IsZero() })
	for e := range tr.chosen {
		if !tr.scene.Alive(e) {
			delete(tr.chosen, e)
		}
	}
	tr.despawns.revive(func(d despawn) bool { return !tr.scene.Alive(d.entity) })
}
