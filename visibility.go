package sightline

import (
	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/internal/engine"
	"github.com/sightline/sightline/internal/scenes"
	"github.com/sightline/sightline/spatial"
	"github.com/sightline/sightline/systems/visibility"
)

// HideFrom keeps e's object, and all attached beneath it, from a player, unless the player owns or has acquired it.
// It reports whether that changed the object's policy for the player.
//
// Like the other visibility calls, it takes effect at the next commit, and is cheap enough to repeat every tick. It
// does nothing for a dead entity, for an unknown player, or on a client.
func (s *Sim) HideFrom(player PlayerID, e Entity) bool {
	return s.changePolicy(engine.Hide, player, e)
}

// ShowTo lifts a hide, and puts the player on the list of a listed object. It beats neither sight nor a team scope.
func (s *Sim) ShowTo(player PlayerID, e Entity) bool {
	return s.changePolicy(engine.Show, player, e)
}

// ResetVisibility lifts a hide, and takes the player off the list.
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

// Reveal is the handle of an acquisition. It holds no pointer, so a component may keep it. The zero value is inert.
type Reveal = visibility.Handle

// AcquireVisibility forces e's object, and those above it, into a player's view until the handle is released.
func (s *Sim) AcquireVisibility(player PlayerID, e Entity) Reveal { return s.side.Acquire(player, e) }

// Release ends an acquisition. A second release does nothing.
func (s *Sim) Release(reveal Reveal) { s.side.Release(reveal) }

// Receives reports whether a player received e at the last commit.
func (s *Server) Receives(player PlayerID, e Entity) bool { return s.engine.Receives(player, e) }

// Explanation is what [Server.Explain] returns. Package visibility names the values of its fields.
//
//	type Explanation struct {
//		Player ecs.PlayerID
//		Entity ecs.Entity
//		// Received is the answer. Stale says that the client keeps a remembered copy in its place.
//		Received, Stale bool
//		// Root is that of the entity's object, and Scope the root's. Root is zero unless the entity was alive and replicated.
//		Root  ecs.Entity
//		Scope ecs.Scope
//		// Denial keeps the object from the player unless there is a Force. Denied is the root that it applies to: Root, or
//		// else the nearest above.
//		Denial Denial
//		Denied ecs.Entity
//		// Force overrides any denial. Forced is the entity that it applies to: one in the object, or else one beneath it.
//		Force  Force
//		Forced ecs.Entity
//		// Sight is nil unless the scope of Root or Denied is sight.
//		Sight *SightLine
//		// Components has every replicated type that the entity has, by name, but for those of the Server audience.
//		Components []ComponentExplanation
//	}
type Explanation = visibility.Explanation

// Explain says why a player did or did not receive e, and each of its components, at the last commit: as data, and
// through String as a sentence. It tells of hidden things, so it is never for the player's eyes.
func (s *Server) Explain(player PlayerID, e Entity) Explanation {
	return s.engine.Viewers.Explain(player, e, s.engine.Audiences.Granted)
}

// SightOutline appends the corners of the polygon that e's [Sight] takes in at the height of its eye, anticlockwise, for
// drawing fog. It appends nothing if e sees nothing.
//
// It reads this side's world and walls as they are now. So a client fills its own Walls, and either sets e's Sight and
// its top's [Layer] itself or is sent them: Replicate[Sight](schema, audience.Team).
func (s *Sim) SightOutline(corners []spatial.Point, e Entity) []spatial.Point {
	eye, layer, placed := s.scene.Place(s.schema, e)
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

// OnLost is called at the commit for each root that a player no longer receives. It may be dead.
func (s *Server) OnLost(callback func(player PlayerID, root Entity)) {
	s.driver.Observe(&s.engine.Viewers.Observers.OnLost, guarded2(s.Sim, callback))
}

// Watch says whose view a spectator gets: one player's, a team's, or all. The zero value is the player's own.
//
//	type Watch struct {
//		// Player is one player whose objects the spectator receives, and Team a team, all of whose.
//		Player ecs.PlayerID
//		Team   ecs.TeamID
//		// All is every replicated object, hidden or not.
//		All bool
//		// Private adds the private components that the watched players receive. With All, that is every one that is ever sent.
//		Private bool
//	}
type Watch = visibility.Watch

// Spectate gives a player the objects that others receive, and the [Near] and [ToTeam] events that they hear. It gives
// their private components only if the Watch has Private set.
func (s *Server) Spectate(player PlayerID, watch Watch) { s.driver.Players.Spectate(player, watch) }
