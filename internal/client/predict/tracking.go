package predict

import (
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/client/mirror"
	"github.com/sightline/sightline/internal/dense"
)

// tracking knows which entities the client predicts.
type tracking struct {
	tracked  []*tracked
	byEntity dense.Table[*tracked]
	chosen   map[ecs.Entity]bool // the roots for which the game has overruled ownership
	behind   bool                // some tracked entity is still at the server's tick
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

func (p *Predictor) isSimulated(e ecs.Entity) bool {
	return p.scene.Alive(e) && p.scene.World.HasUnchecked(e, p.scene.IDs.Predicted)
}

// Choose overrules ownership on whether an object is predicted. For a pending one it counts once that is confirmed.
func (p *Predictor) Choose(e ecs.Entity, predicted bool) {
	root := p.scene.Root(e)
	if was, chosen := p.chosen[root]; !root.IsZero() && (!chosen || was != predicted) {
		p.chosen[root] = predicted
		p.scene.Do(func() {
			p.followObject(root)
			p.Drawer.Settle()
		})
	}
}

// FollowAll looks again at all that the client holds, when it gets its first system.
func (p *Predictor) FollowAll() {
	for id := range p.mirror.Len() {
		p.follow(p.mirror.Received(mirror.LocalID(id)))
	}
	p.Drawer.Settle()
}

// followObject is follow for an entity and its pieces, which may have their owner from it.
func (p *Predictor) followObject(e ecs.Entity) {
	if !p.scene.Alive(e) {
		return
	}
	p.follow(e)
	for _, child := range p.scene.AppendChildren(nil, e) {
		if _, piece := p.scene.Link(child); piece {
			p.follow(child)
		}
	}
}

// follow decides whether one of the server's entities is owned, and whether it is predicted.
func (p *Predictor) follow(e ecs.Entity) {
	id := p.mirror.Local(e)
	if id == 0 || !p.scene.Alive(e) {
		return
	}
	received := !p.mirror.IsStale(id)
	wanted := received && p.scene.Owner(e) == p.Player
	p.setOwned(e, wanted)
	if len(p.chosen) > 0 {
		if choice, chosen := p.chosen[p.scene.Root(e)]; chosen {
			wanted = received && choice
		}
	}
	switch t := p.find(e); {
	case wanted && p.Simulate != nil && t == nil:
		p.Drawer.Changing(e)
		p.track(e)
		p.behind = true
	case (!wanted || p.Simulate == nil) && t != nil:
		p.Drawer.Changing(e)
		p.scene.Drop(e, p.scene.IDs.Predicted)
		p.mirror.Restore(id)
		p.untrack(t)
	}
}

// Born implements spawnpred.Simulator.
func (p *Predictor) Born(e ecs.Entity) { p.track(e).bornAt = p.Tick }

// Reborn implements spawnpred.Simulator.
func (p *Predictor) Reborn(e ecs.Entity, components []ecs.ID) bool {
	t := p.find(e)
	if t == nil || !t.unborn || !p.scene.Alive(e) {
		return false
	}
	t.unborn, t.bornAt = false, p.Tick
	p.blank(e, components)
	p.scene.Ensure(e, p.scene.IDs.Predicted)
	return true
}

func (p *Predictor) find(e ecs.Entity) *tracked {
	if t := p.byEntity.Get(e.ID()); t != nil && t.entity == e {
		return t
	}
	return nil
}

func (p *Predictor) track(e ecs.Entity) *tracked {
	t := &tracked{entity: e}
	*p.byEntity.Put(e.ID()), p.tracked = t, append(p.tracked, t)
	p.scene.Tag(e, p.scene.IDs.Predicted, !p.isDespawned(e))
	return t
}

// untrack leaves t in the list for forgetDead, since the list may be in use.
func (p *Predictor) untrack(t *tracked) {
	if p.byEntity.Get(t.entity.ID()) == t {
		p.byEntity.Delete(t.entity.ID())
	}
	p.recycle(t)
	t.entity = ecs.Entity{}
}

func (p *Predictor) forgetDead() {
	for _, t := range p.tracked {
		// One with no id that is not pending has been removed, and stays only until its children have gone.
		if id := p.mirror.Local(t.entity); !p.scene.Alive(t.entity) || id == 0 && !p.scene.World.HasUnchecked(t.entity, p.scene.IDs.Pending) {
			p.untrack(t)
		} else if p.mirror.IsStale(id) {
			p.follow(t.entity)
		}
	}
	p.tracked = slices.DeleteFunc(p.tracked, func(t *tracked) bool { return t.entity.IsZero() })
	for e := range p.chosen {
		if !p.scene.Alive(e) {
			delete(p.chosen, e)
		}
	}
	p.revive(func(d despawn) bool { return !p.scene.Alive(d.entity) })
}
