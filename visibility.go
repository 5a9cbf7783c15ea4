package sightline

import (
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/engine"
	"github.com/sightline/sightline/internal/scenes"
	"github.com/sightline/sightline/spatial"
	"github.com/sightline/sightline/systems/visibility"
)

// HideFrom hides e's object, and everything attached beneath it, from a player, unless the player owns or has acquired it.
// It also takes the player off the object's list. It reports whether that changed anything.
//
// Like the other visibility calls, it takes effect at the next commit, and is cheap enough to repeat every tick. It does
// nothing for a dead entity, for an unknown player, or on a client.
func (s *Sim) HideFrom(player PlayerID, e Entity) bool {
	return s.changePolicy(engine.Hide, player, e)
}

// ShowTo lifts a hide, and adds the player to the list of an object that has [ScopeListed]. It does not override sight or a
// team scope: for that, use [Sim.AcquireVisibility]. It reports whether it changed anything.
func (s *Sim) ShowTo(player PlayerID, e Entity) bool {
	return s.changePolicy(engine.Show, player, e)
}

// ResetVisibility lifts a hide, and takes the player off the list that [ScopeListed] uses. It reports whether it changed
// anything.
func (s *Sim) ResetVisibility(player PlayerID, e Entity) bool {
	return s.changePolicy(engine.Reset, player, e)
}

func (s *Sim) changePolicy(verb engine.Verb, player PlayerID, e Entity) bool {
	if ecs.IsPlaceholder(e) {
		s.await(e, func(e Entity) { s.changePolicy(verb, player, e) })
		return false
	}
	return s.side.Call(verb, player, e)
}

// Reveal is the handle that [Sim.AcquireVisibility] returns. It holds no pointer, so a component may keep it. Releasing
// the zero value does nothing.
type Reveal = visibility.Handle

// AcquireVisibility makes a player receive e's object, and the objects that it is attached beneath, in spite of scopes and
// hides. That lasts until the handle is passed to [Sim.Release]. Acquiring an entity that is not replicated is a fault.
func (s *Sim) AcquireVisibility(player PlayerID, e Entity) Reveal { return s.side.Acquire(player, e) }

// Release ends an acquisition. A second release does nothing.
func (s *Sim) Release(reveal Reveal) { s.side.Release(reveal) }

// Receives reports whether a player received e at the last commit.
func (s *Server) Receives(player PlayerID, e Entity) bool { return s.engine.Receives(player, e) }

// Explanation is what [Server.Explain] returns. Package visibility names the values of its fields.
//
//	type Explanation struct {
//		Player PlayerID
//		Entity Entity
//		// Received is the answer. Stale says that the client keeps a remembered copy in its place.
//		Received, Stale bool
//		// Root is that of the entity's object, and Scope the root's. Root is zero unless the entity was alive and replicated.
//		Root  Entity
//		Scope Scope
//		// Denial keeps the object from the player unless there is a Force. Denied is the root that it applies to: Root, or
//		// else the nearest above.
//		Denial visibility.Denial
//		Denied Entity
//		// Force overrides any denial. Forced is the entity that it applies to: one in the object, or else one beneath it.
//		Force  visibility.Force
//		Forced Entity
//		// Sight is nil unless the scope of Root or Denied is sight.
//		Sight *visibility.SightLine
//		// Components has every replicated type that the entity has, by name, but for those of the Server audience.
//		Components []visibility.ComponentExplanation
//	}
type Explanation = visibility.Explanation

// Explain says why a player did or did not receive e, and each of its components, at the last commit: as data, and
// through String as a sentence. It tells of hidden things, so it is never for the player's eyes.
func (s *Server) Explain(player PlayerID, e Entity) Explanation {
	return s.engine.Viewers.Explain(player, e, s.engine.Audiences.Granted)
}

// SightOutline appends the corners of the polygon that e's [Sight] sees at its eye height, anticlockwise. Use it to draw
// fog. It appends nothing if e sees nothing.
//
// It reads this side's world and walls as they are now. So a client must fill its own Walls, and needs e's Sight and
// [Layer]. It can set those itself, or be sent them: Replicate[Sight](schema, audience.Team).
func (s *Sim) SightOutline(corners []spatial.Point, e Entity) []spatial.Point {
	eye, layer, placed := s.scene.Hierarchy.Place(s.schema, e)
	sight := scenes.Get[Sight](s.scene, e)
	if !placed || sight == nil || !sight.Valid() {
		return corners
	}
	eye.Height += sight.EyeHeight
	return s.Walls.Outline(corners, layer, eye, sight.Radius, spatial.Cone{Facing: sight.Facing, Angle: sight.Angle})
}

// OnGained is called at the commit for each root that a player has begun to receive.
func (s *Server) OnGained(callback func(player PlayerID, root Entity)) {
	s.driver.Observe(&s.engine.Viewers.Observers.OnGained, guarded2(s.Sim, callback))
}

// OnLost is called at the commit for each root that a player no longer receives. The root may be dead.
func (s *Server) OnLost(callback func(player PlayerID, root Entity)) {
	s.driver.Observe(&s.engine.Viewers.Observers.OnLost, guarded2(s.Sim, callback))
}

// Watch says whose view a spectator gets: one player's, a team's, or the whole world. The zero value ends spectating.
//
//	type Watch struct {
//		// The spectator receives the objects that Player receives, and those that any player of Team does.
//		Player PlayerID
//		Team   TeamID
//		// All gives it every replicated object, hidden or not.
//		All bool
//		// Private adds the private components that the watched players receive. With All, it adds all that are ever sent.
//		Private bool
//	}
type Watch = visibility.Watch

// Spectate makes a player receive the objects that others receive, and the [Near] and [ToTeam] events that they get. It
// takes effect at the next commit. The spectator gets their private components only if the Watch has Private set.
func (s *Server) Spectate(player PlayerID, watch Watch) { s.driver.Players.Spectate(player, watch) }
