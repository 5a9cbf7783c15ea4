package scenes

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/dense"
)

// Spawner makes and removes replicated entities, and lists the new ones.
type Spawner struct {
	scene *Scene
	born  []ecs.Entity
	early Values // of earlyCalls
}

// Spawn makes a replicated entity with the given components, and hands it to init, which may be nil.
// It returns the entity, or a placeholder if the spawn waits for Flush.
func (sp *Spawner) Spawn(init func(ecs.Entity), components ...ecs.ID) ecs.Entity {
	if sp.scene.World.IsLocked() {
		kept := slices.Clone(components)
		placeholder, made := sp.scene.Placeholders.promise(init)
		sp.scene.Deferred.Do(func() { sp.Spawn(made, kept...) })
		return placeholder
	}
	sp.scene.Deferred.Flush()
	sp.scene.Epoch()
	sp.scene.scratch = append(append(sp.scene.scratch[:0], components...), sp.scene.IDs.Replicated)
	e := sp.scene.World.NewEntity(sp.scene.scratch...)
	sp.born = append(sp.born, e)
	if init != nil {
		sp.initialize(e, init)
	}
	return e
}

// initialize despawns an entity whose init panics, since it may lack the scope or the hide that was to come next.
func (sp *Spawner) initialize(e ecs.Entity, init func(ecs.Entity)) {
	returned := false
	defer func() {
		if !returned {
			sp.scene.Deferred.waiting = append(sp.scene.Deferred.waiting, func() { sp.Despawn(e) })
		}
	}()
	init(e)
	returned = true
}

// SpawnPiece is Spawn for a piece of the object that of belongs to.
func (sp *Spawner) SpawnPiece(of ecs.Entity, init func(ecs.Entity), components ...ecs.ID) (ecs.Entity, error) {
	if ecs.IsPlaceholder(of) {
		return sp.spawnPieceLater(of, init, components)
	}
	root := sp.scene.Hierarchy.Root(of)
	if root.IsZero() {
		return ecs.Entity{}, &ecs.EntityError{Entity: of, Err: ecs.ErrNotReplicated}
	}
	return sp.Spawn(func(e ecs.Entity) {
		sp.scene.Hierarchy.SetLink(e, root, true)
		if init != nil {
			init(e)
		}
	}, components...), nil
}

func (sp *Spawner) spawnPieceLater(of ecs.Entity, init func(ecs.Entity), components []ecs.ID) (ecs.Entity, error) {
	placeholder, made := sp.scene.Placeholders.promise(init)
	kept := slices.Clone(components)
	err := sp.scene.Placeholders.Await(of, func(of ecs.Entity) { _, _ = sp.SpawnPiece(of, made, kept...) }) // a piece ends with its root
	if err != nil {
		return ecs.Entity{}, err
	}
	return cmp.Or(sp.scene.Placeholders.promised[placeholder].entity, placeholder), nil
}

// Adopt makes one of the game's own entities replicated. It does nothing to one that is dead or replicated already.
func (sp *Spawner) Adopt(e ecs.Entity) {
	if sp.scene.World.IsLocked() {
		sp.scene.Deferred.adopting[e] = true
	}
	sp.scene.Deferred.Do(func() {
		sp.scene.Epoch()
		if sp.scene.Alive(e) {
			sp.scene.Ensure(e, sp.scene.IDs.Replicated)
			sp.born = append(sp.born, e)
		}
	})
	if calls := (*earlyCalls)(sp.early.Find(e)); calls != nil {
		sp.early.Remove(e)
		for _, player := range slices.Sorted(maps.Keys(*calls)) {
			(*calls)[player].Make()
		}
	}
}

// EarlyCall is a visibility call on an entity that is not adopted yet. It hides, lists, or resets.
type EarlyCall struct {
	Hides, Lists bool
	Make         func()
}

type earlyCalls map[ecs.PlayerID]EarlyCall

// WhenAdopted keeps a visibility call on one of the game's own entities, in place of an earlier one for the same player.
// Were a hide dropped, the entity would leak once it was adopted. It does nothing if e is dead.
func (sp *Spawner) WhenAdopted(e ecs.Entity, player ecs.PlayerID, call EarlyCall) {
	if !sp.scene.Alive(e) {
		return
	}
	if sp.early.Find(e) == nil {
		sp.early.Put(e, codec.Pointer(&earlyCalls{}))
	}
	(*(*earlyCalls)(sp.early.Find(e)))[player] = call
}

// EarlyCalls visits those that WhenAdopted has kept for a player.
func (sp *Spawner) EarlyCalls(player ecs.PlayerID) iter.Seq2[ecs.Entity, EarlyCall] {
	return func(yield func(ecs.Entity, EarlyCall) bool) {
		for e, calls := range sp.early.All() {
			if call, kept := (*(*earlyCalls)(calls))[player]; kept && !yield(e, call) {
				return
			}
		}
	}
}

// AwaitsAdoption reports whether WhenAdopted has kept a call on e.
func (sp *Spawner) AwaitsAdoption(e ecs.Entity) bool { return sp.early.Find(e) != nil }

// Born returns what was spawned or adopted since the last TakeBorn, in order. It is valid until the next spawn.
func (sp *Spawner) Born() []ecs.Entity { return sp.born }

// TakeBorn is Born, and empties the list. Placeholders end here.
func (sp *Spawner) TakeBorn() []ecs.Entity {
	born := sp.born
	sp.born = dense.Empty(born)
	clear(sp.scene.Placeholders.promised)
	return born
}

// Despawn removes e, its pieces, and all that is attached beneath them. It does nothing if e is dead.
func (sp *Spawner) Despawn(e ecs.Entity) {
	sp.scene.Deferred.Flush()
	if !sp.scene.Alive(e) {
		return
	}
	if sp.scene.World.IsLocked() {
		sp.scene.Deferred.doomed[e] = true
		sp.scene.Deferred.Do(func() { sp.Despawn(e) })
		return
	}
	for doomed := append(make([]ecs.Entity, 0, 16), e); len(doomed) > 0; {
		e := dense.Pop(&doomed)
		doomed = sp.scene.Hierarchy.AppendChildren(doomed, e)
		sp.scene.Hierarchy.links.SetParent(e.ID(), 0)
		sp.scene.Stores.Forget(e)
		sp.scene.World.RemoveEntity(e)
	}
}
