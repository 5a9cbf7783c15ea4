package scenes

import (
	"maps"
	"slices"
	"unsafe"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/dense"
)

// Spawn makes a replicated entity with the given components, and hands it to init, which may be nil.
// It returns the entity, or a placeholder if the spawn waits for Flush.
func (s *Scene) Spawn(init func(ecs.Entity), components ...ecs.ID) ecs.Entity {
	if s.World.IsLocked() {
		kept := append([]ecs.ID(nil), components...)
		placeholder, made := s.promise(init)
		s.Do(func() { s.Spawn(made, kept...) })
		return placeholder
	}
	s.Flush()
	s.Epoch()
	s.scratch = append(append(s.scratch[:0], components...), s.IDs.Replicated)
	e := s.World.NewEntity(s.scratch...)
	s.born = append(s.born, e)
	if init != nil {
		s.initialize(e, init)
	}
	return e
}

// initialize despawns an entity whose init panics, since it may lack the scope or the hide that was to come next.
func (s *Scene) initialize(e ecs.Entity, init func(ecs.Entity)) {
	returned := false
	defer func() {
		if !returned {
			s.waiting = append(s.waiting, func() { s.Despawn(e) })
		}
	}()
	init(e)
	returned = true
}

// SpawnPiece is Spawn for a piece of the object that of belongs to.
func (s *Scene) SpawnPiece(of ecs.Entity, init func(ecs.Entity), components ...ecs.ID) (ecs.Entity, error) {
	if ecs.IsPlaceholder(of) {
		return s.spawnPieceLater(of, init, components)
	}
	root := s.Root(of)
	if root.IsZero() {
		return ecs.Entity{}, &ecs.EntityError{Entity: of, Err: ecs.ErrNotReplicated}
	}
	return s.Spawn(func(e ecs.Entity) {
		s.SetLink(e, root, true)
		if init != nil {
			init(e)
		}
	}, components...), nil
}

// Adopt makes one of the game's own entities replicated. It does nothing to one that is dead or replicated already.
func (s *Scene) Adopt(e ecs.Entity) {
	if s.World.IsLocked() {
		s.adopting[e] = true
	}
	s.Do(func() {
		s.Epoch()
		if s.Alive(e) {
			s.Ensure(e, s.IDs.Replicated)
			s.born = append(s.born, e)
		}
	})
	if calls := (*earlyCalls)(s.early.Find(e)); calls != nil {
		s.early.Remove(e)
		for _, player := range slices.Sorted(maps.Keys(*calls)) {
			(*calls)[player]()
		}
	}
}

type earlyCalls map[ecs.PlayerID]func()

// WhenAdopted keeps a visibility call on one of the game's own entities, in place of an earlier one for the same player.
// Were a hide dropped, the entity would leak once it was adopted. It does nothing if e is dead.
func (s *Scene) WhenAdopted(e ecs.Entity, player ecs.PlayerID, call func()) {
	if !s.Alive(e) {
		return
	}
	if s.early.Find(e) == nil {
		s.early.Put(e, unsafe.Pointer(&earlyCalls{}))
	}
	(*(*earlyCalls)(s.early.Find(e)))[player] = call
}

// AwaitsAdoption reports whether WhenAdopted has kept a call on e.
func (s *Scene) AwaitsAdoption(e ecs.Entity) bool { return s.early.Find(e) != nil }

// Born returns what was spawned or adopted since the last TakeBorn, in order. It is valid until the next spawn.
func (s *Scene) Born() []ecs.Entity { return s.born }

// TakeBorn is Born, and empties the list. Placeholders end here.
func (s *Scene) TakeBorn() []ecs.Entity {
	born := s.born
	s.born = dense.Empty(born)
	clear(s.promised)
	return born
}

// Despawn removes e, its pieces, and all that is attached beneath them. It does nothing if e is dead.
func (s *Scene) Despawn(e ecs.Entity) {
	s.Flush()
	if !s.Alive(e) {
		return
	}
	if s.World.IsLocked() {
		s.doomed[e] = true
		s.Do(func() { s.Despawn(e) })
		return
	}
	for doomed := append(make([]ecs.Entity, 0, 16), e); len(doomed) > 0; {
		e := dense.Pop(&doomed)
		doomed = s.AppendChildren(doomed, e)
		s.links.SetParent(e.ID(), 0)
		s.ForgetValues(e)
		s.World.RemoveEntity(e)
	}
}
