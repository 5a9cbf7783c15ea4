package sightline

import (
	arche "github.com/mlange-42/arche/ecs"

	"github.com/sightline/sightline/ecs"
)

// These are arche's own types.
type (
	// World is an arche world.
	World = ecs.World
	// Entity is an arche entity. In a replicated type it is a reference, empty while its target is not received.
	Entity = ecs.Entity
	// ID is an arche component id.
	ID = ecs.ID
	// Query is an arche query.
	Query = arche.Query
)

// NewWorld makes an arche world, for a game that has none of its own yet.
func NewWorld() *World { return new(arche.NewWorld()) }

// PlayerID names a player. Ids start at 1 and are never used again.
type PlayerID = ecs.PlayerID

// TeamID names a team. 0 is no team.
type TeamID = ecs.TeamID

// PrefabID is what [Schema.Prefab] returns.
type PrefabID = ecs.PrefabID

// Key matches a spawn that a client predicted with the server's.
type Key = ecs.Key

// Position is where an entity is, unless the schema has a [Transform].
//
//	type Position struct { X, Y, Z float64 }
type Position = ecs.Position

// Layer is the floor, interior or instance that an object is on.
//
//	type Layer struct { ID spatial.Layer }
type Layer = ecs.Layer

// Owner is the player who owns an entity, and therefore always receives it.
//
//	type Owner struct { Player PlayerID }
type Owner = ecs.Owner

// Scope says who may receive an object.
type Scope = ecs.Scope

// Sight makes an entity a source of sight for its owner and the owner's team.
//
//	type Sight struct {
//		// Radius is measured on the ground, and its edge counts.
//		Radius float64
//		// Team gets the sight if the entity has no owner, as with a tower or a ward.
//		Team TeamID
//		// Sphere makes the radius count height too.
//		Sphere bool
//		// EyeHeight is added to the height of the position.
//		EyeHeight float64
//		// Facing and Angle narrow sight to a cone, in radians. Facing turns from the first ground axis towards the
//		// second. Angle is the whole opening; 0 means all round.
//		Facing, Angle float64
//	}
type Sight = ecs.Sight

// Size makes an object a disc, which is in sight when any of it is.
//
//	type Size struct { Radius float64 }
type Size = ecs.Size

// Remembered keeps an object on a client that has lost sight of it, frozen and stale.
type Remembered = ecs.Remembered

// Priority weights an entity's wait when a frame cannot hold everything.
//
//	type Priority struct { Weight float32 }
type Priority = ecs.Priority

// Prefab is which of the schema's named kinds of object a root is.
//
//	type Prefab struct { ID PrefabID }
type Prefab = ecs.Prefab

// Stale tags, on a client, a remembered entity that the player no longer receives.
type Stale = ecs.Stale

// Predicted tags, on a client, the entities that it simulates ahead of the server.
type Predicted = ecs.Predicted

// Pending tags, on a client, a predicted spawn that the server has not yet confirmed.
type Pending = ecs.Pending

// Store keeps values that hold slices, strings, maps or pointers, which arche cannot.
type Store[T any] = ecs.Store[T]

// EntityError is a fault in one entity's state.
//
//	type EntityError struct {
//		Entity Entity
//		Err    error
//	}
type EntityError = ecs.EntityError

// The scopes.
const (
	ScopeEveryone = ecs.ScopeEveryone // every player
	ScopeSight    = ecs.ScopeSight    // the players who have it in sight
	ScopeTeam     = ecs.ScopeTeam     // its owner and the owner's team
	ScopeListed   = ecs.ScopeListed   // the players it was shown to
)
