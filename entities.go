package sightline

import (
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/engine"
	"github.com/sightline/sightline/spatial"
)

// Spawn creates a replicated entity with the given components, passes it to init, and returns it. init may be nil. On a
// client it does nothing.
//
// Inside an open query the spawn is deferred, and Spawn returns a placeholder. Until the tick's commit, you can pass that
// to [Set], HideFrom and the other calls that change an entity, which are deferred with it. A placeholder in a component,
// a stored value, an event or a message to [Tell] is replaced by the entity. One in your own variable is not, so keep the
// entity that init is given.
func (s *Sim) Spawn(init func(Entity), components ...ID) Entity {
	if s.client != nil {
		return Entity{}
	}
	return s.scene.Spawner.Spawn(init, components...)
}

// SpawnPiece is like Spawn, but the new entity is a piece of the same object as the entity of. A player receives all the
// pieces of an object or none. It fails if of is dead or not replicated. On a client it works only inside the init of
// [Sim.SpawnPredicted], and elsewhere does nothing.
func (s *Sim) SpawnPiece(of Entity, init func(Entity), components ...ID) (Entity, error) {
	if s.client != nil {
		return s.client.guest.Pending.SpawnPiece(of, init, components)
	}
	return s.scene.Spawner.SpawnPiece(of, init, components...)
}

// Adopt makes an entity that the game created through arche replicated, so that players can receive it. On a client it
// does nothing.
func (s *Sim) Adopt(e Entity) { s.side.adopt(e) }

// Despawn removes e, its pieces, and everything attached beneath them. On a client, it discards a predicted spawn that is
// still pending. Any other replicated entity is only tagged [Despawned] there, until the server removes it or a rollback
// restores it.
func (s *Sim) Despawn(e Entity) {
	if ecs.IsPlaceholder(e) {
		s.await(e, s.Despawn)
	} else {
		s.side.despawn(e)
	}
}

// Attach makes e's object a child of parent, replacing any earlier attachment. The zero parent detaches it. It fails, and
// changes nothing, if either is dead or not replicated, or if it would make a cycle. On a client it does nothing.
//
// In a cluster, if another worker simulates e, or parent is too far away to be a ghost, it takes effect a few ticks later,
// and a cycle is reported to [OnFault].
func (s *Sim) Attach(e, parent Entity) error { return s.side.Attach(e, parent) }

// Teleport says that e jumped to the position that it has at this tick's commit, so that clients do not interpolate the
// move.
func (s *Sim) Teleport(e Entity) { s.side.Call(engine.Teleport, 0, e) }

// Alive is false for an entity that is dead, zero, or despawned inside the query that is still open. On a cluster's
// worker it is also false while the entity is too far away to be a ghost.
func (s *Sim) Alive(e Entity) bool {
	return s.scene.Alive(e) && !s.absent(e) && !s.isDistant(e)
}

// Root returns the root of e's object, or the zero entity unless e is alive and replicated.
func (s *Sim) Root(e Entity) Entity { return s.scene.Hierarchy.Root(e) }

// Parent returns what e's object is attached under, or the zero entity.
func (s *Sim) Parent(e Entity) Entity { return s.scene.Hierarchy.Parent(e) }

// Place returns the position and layer that sight and reach use for e. They are those of the root at the top of its chain
// of attachments, so a piece's or a rider's own position can be a local offset. It reports false if that root has no
// position, or if e is dead or not replicated.
func (s *Sim) Place(e Entity) (at spatial.Point, layer spatial.Layer, ok bool) {
	return s.scene.Hierarchy.Place(s.schema, e)
}

// Owner returns e's owner. A piece without one has the owner of its root. It returns 0 for nobody.
func (s *Sim) Owner(e Entity) PlayerID { return s.scene.Hierarchy.Owner(e) }
