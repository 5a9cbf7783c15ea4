package sightline

import (
	arche "github.com/mlange-42/arche/ecs"

	"github.com/sightline/sightline/ecs"
)

// These are arche's own types.
type (
	// World is an arche world.
	World = ecs.World
	// Entity is an arche entity. In a replicated type it is a reference, which is zero on a client that does not receive it.
	Entity = ecs.Entity
	// ID is an arche component id.
	ID = ecs.ID
	// Query is an arche query.
	Query = arche.Query
)

// NewWorld makes an arche world, for a game that has none of its own yet.
func NewWorld() *World { return new(arche.NewWorld()) }

// PlayerID is a uint32 that identifies a player. Ids start at 1 and are never reused. 0 is nobody.
type PlayerID = ecs.PlayerID

// TeamID is a uint32 that identifies a team. The game chooses the numbers. 0 is no team.
type TeamID = ecs.TeamID

// PrefabID is what [Schema.Prefab] returns.
type PrefabID = ecs.PrefabID

// Key is a uint64 that matches a spawn which a client predicted with the server's spawn.
type Key = ecs.Key

// Position is where an entity is, unless the schema has a [Transform]. X and Y span the ground, and Z is up.
//
//	type Position struct { X, Y, Z float64 }
type Position = ecs.Position

// Layer is the floor, interior or instance that an object is on. Nothing on one layer sees another. The default is layer
// 0.
//
//	type Layer struct { ID spatial.Layer }
type Layer = ecs.Layer

// Owner is the player who owns an entity, and therefore always receives it.
//
//	type Owner struct { Player PlayerID }
type Owner = ecs.Owner

// Scope is a component for a root, which says who may receive its object: [ScopeEveryone], [ScopeSight], [ScopeTeam] or
// [ScopeListed]. A root without one has the server's [DefaultScope].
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

// Size makes an object a horizontal disc instead of a point. It is in sight when any part of it is.
//
//	type Size struct { Radius float64 }
type Size = ecs.Size

// Remembered is a tag for a root. A client that stops receiving the object keeps a frozen copy of it, tagged [Stale].
type Remembered = ecs.Remembered

// Priority multiplies an entity's update rate by Weight when a player's bandwidth is short. With a Weight above 1, its
// spawn also goes before others. 0 counts as 1, and a negative or NaN weight is a fault.
//
//	type Priority struct { Weight float32 }
type Priority = ecs.Priority

// Prefab says which kind of object a root is, among those named with [Schema.Prefab].
//
//	type Prefab struct { ID PrefabID }
type Prefab = ecs.Prefab

// Stale tags, on a client, a remembered entity that the player no longer receives.
type Stale = ecs.Stale

// Predicted tags, on a client, the entities that it simulates ahead of the server.
type Predicted = ecs.Predicted

// Pending tags, on a client, a predicted spawn that the server has not yet confirmed.
type Pending = ecs.Pending

// Store keeps one value of a type for each entity. Unlike an arche component, the value may hold slices, strings, maps and
// pointers. [StoreOf] returns one, and [ecs.Store] describes its methods:
//
//	Get(e Entity) (value T, ok bool)
//	Set(e Entity, value T) error
//	Edit(e Entity, edit func(value *T)) error
//	Remove(e Entity)
//	All() iter.Seq2[Entity, T]
type Store[T any] = ecs.Store[T]

// EntityError is an error or a fault that concerns one entity.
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
