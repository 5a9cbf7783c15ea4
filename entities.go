package sightline

import (
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/engine"
	"github.com/sightline/sightline/spatial"
)

// Spawn makes a replicated entity with the given components, and hands it to init, which may be nil. It returns the
// entity. On a client it does nothing.
//
// Inside an open query the spawn waits, and it returns a placeholder. Until the tick's commit that can be given to [Set],
// HideFrom and the other calls that change an entity, which wait with it. In a component, a stored value, an event or
// a message to [Tell], it becomes the entity. To all else it is the zero entity, so a variable that outlives the tick
// must keep the entity that init is given.
func (s *Sim) Spawn(init func(Entity), components ...ID) Entity {
	if s.client != nil {
		return Entity{}
	}
	return s.scene.Spawn(init, components...)
}

// SpawnPiece is Spawn for a piece of the object that of belongs to. An object is received whole or not at all.
// On a client it works only inside the init of [Sim.SpawnPredicted], and elsewhere does nothing.
func (s *Sim) SpawnPiece(of Entity, init func(Entity), components ...ID) (Entity, error) {
	if s.client != nil {
		return s.client.guest.Pending.SpawnPiece(of, init, components)
	}
	return s.scene.SpawnPiece(of, init, components...)
}

// Adopt makes one of the game's own entities replicated. On a client it does nothing.
func (s *Sim) Adopt(e Entity) { s.side.adopt(e) }

// Despawn removes e, its pieces, and all that is attached beneath them. On a client it discards a pending root. Any
// other replicated entity is tagged [Despawned] there, and stays until the server has had its say.
func (s *Sim) Despawn(e Entity) {
	if ecs.IsPlaceholder(e) {
		s.await(e, s.Despawn)
	} else {
		s.side.despawn(e)
	}
}

// Attach puts e's object under parent, in place of any earlier attachment. The zero parent detaches it. It fails, and
// changes nothing, if that would make a cycle. On a client it does nothing. In a cluster, if e is another worker's or
// parent is too far away to be a ghost, it counts a few ticks later, and a cycle is reported to [OnFault].
func (s *Sim) Attach(e, parent Entity) error { return s.side.Attach(e, parent) }

// Teleport says that e got to where it is at this tick's commit without passing between, so that no client draws it
// on its way.
func (s *Sim) Teleport(e Entity) { s.side.Call(engine.Teleport, 0, e) }

// Alive is false for an entity that is dead, zero, or despawned inside the query that is still open. On a cluster's
// worker it is also false while the entity is too far away to be a ghost.
func (s *Sim) Alive(e Entity) bool {
	return s.scene.Alive(e) && !s.absent(e) && !s.isDistant(e)
}

// Root returns the root of e's object, or the zero entity unless e is alive and replicated.
func (s *Sim) Root(e Entity) Entity { return s.scene.Root(e) }

// Parent returns what e's object is attached under, or the zero entity.
func (s *Sim) Parent(e Entity) Entity { return s.scene.Parent(e) }

// Place returns where e is in the world, as sight and reach judge it: the position and layer of the root at the top of
// its attachments, whose own positions are free to be offsets. It reports false if that root has no position, or e is
// dead or not replicated.
func (s *Sim) Place(e Entity) (at spatial.Point, layer spatial.Layer, ok bool) {
	return s.scene.Place(s.schema, e)
}

// Owner returns e's owner, or for a piece without one, its root's. It is 0 for nobody.
func (s *Sim) Owner(e Entity) PlayerID { return s.scene.Owner(e) }
