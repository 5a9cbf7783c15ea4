// Package ecs holds what Sightline adds to a game's arche world: its components, and the typed store for values that
// hold pointers. Package sightline has an alias for all that a game needs daily.
//
// Games come here for the components that only their own arche queries name ([Parent], [Piece], [Pawn], [Acquisition],
// [Replicated], [Ghost]), for the errors, and for [RunAtRate].
package ecs

import (
	"fmt"

	arche "github.com/mlange-42/arche/ecs"

	"github.com/sightline/sightline/spatial"
)

// These are arche's own types, so that code need import only one package named ecs.
type (
	// World is an arche world.
	World = arche.World
	// Entity is an arche entity. In a replicated type it is a reference, translated for each receiver.
	Entity = arche.Entity
	// ID is an arche component id.
	ID = arche.ID
)

// PlayerID names a player. Ids start at 1 and are never used again; 0 is nobody.
type PlayerID uint32

// AbsentPlayer is the [Owner], in a persistent world, of what belongs to a player who is not in the game.
const AbsentPlayer PlayerID = 1<<32 - 1

// TeamID names a team. 0 is no team.
type TeamID uint32

// Position is where an entity is, unless the schema names the game's own transform. X and Y span the ground, and Z is
// up. Only a top's position counts for sight, so that of a piece or an attached entity is free to be an offset.
type Position struct{ X, Y, Z float64 }

// Layer is the floor, interior or instance that a top is on. Without one it is on layer 0. It is not sent unless registered.
type Layer struct{ ID spatial.Layer }

// Owner is the player who owns an entity, and therefore always receives it. A piece without one has its root's.
type Owner struct{ Player PlayerID }

// Parent attaches a root under an entity of another object, as a rider under a horse.
type Parent struct{ Entity Entity }

// Piece makes an entity part of Root's object, as a turret is of a tank. They are received together or not at all.
type Piece struct{ Root Entity }

// Pawn makes an entity stand for a player in audience rules. If several do, the newest counts.
// Only that player learns of it, through Sim.Pawn.
type Pawn struct{ Player PlayerID }

// Acquisition forces the root Target into a player's view. It is on an entity of its own. It is never sent.
type Acquisition struct {
	Player PlayerID
	Target Entity
}

// Sight makes an entity a source of sight for its owner and the owner's team. It is not sent unless registered.
type Sight struct {
	// Radius is measured on the ground, and its edge counts.
	Radius float64
	// Team gets the sight if the entity has no owner, as with a tower or a ward.
	Team TeamID
	// Sphere makes the radius count height too.
	Sphere bool
	// EyeHeight is added to the height of the position.
	EyeHeight float64
	// Facing and Angle narrow sight to a cone, in radians. Facing turns from the first ground axis towards the
	// second. Angle is the whole opening; 0 means all round.
	Facing, Angle float64
}

// Valid reports whether every number is finite, and neither the radius nor the angle is negative. If not, it sees nothing.
func (s Sight) Valid() bool {
	return spatial.ValidRadius(s.Radius) && spatial.ValidRadius(s.Angle) && spatial.Point{X: s.Facing, Height: s.EyeHeight}.Finite()
}

// Size makes a top a disc, which is in sight when any of it is. It is never sent.
type Size struct{ Radius float64 }

// Remembered keeps a root on a client that has lost sight of it, frozen and stale. It is sent only by its effect.
type Remembered struct{}

// Priority multiplies an entity's update rate by Weight when a player's bandwidth is short. 0 counts as 1. It is never sent.
type Priority struct{ Weight float32 }

// Prefab is which of the schema's named kinds of object a root is.
type Prefab struct{ ID PrefabID }

// PrefabID counts a schema's prefabs from 1, in the order of registration. 0 is none.
type PrefabID uint32

// Key matches a spawn that a client predicted with the server's. Each player has keys of their own.
type Key uint64

// SpawnKey marks, on the server, a root that a player predicted. Only that player is sent the key.
type SpawnKey struct {
	Player PlayerID
	Key    Key
}

// Scope is a root's component that says who may receive it. It is never sent.
type Scope uint8

// The scopes. A root with none, or with the zero value, has the server's default.
const (
	ScopeEveryone Scope = 1 + iota // every player
	ScopeSight                     // the players who have it in sight
	ScopeTeam                      // its owner and the owner's team
	ScopeListed                    // the players it was shown to
)

func (s Scope) String() string {
	if names := [...]string{"default", "everyone", "sight", "team", "listed"}; int(s) < len(names) {
		return names[s]
	}
	return fmt.Sprintf("Scope(%d)", uint8(s))
}

// Replicated tags the entities that a server sends, and those that a client holds. Games may filter by it, but only
// Spawn and Adopt make an entity replicated.
type Replicated struct{}

// Ghost tags, on a cluster's worker, the read-only copy of an entity that another worker simulates.
type Ghost struct{}

// Stale tags, on a client, a remembered entity that the player no longer receives.
type Stale struct{}

// Predicted tags, on a client, the entities that it simulates ahead of the server.
type Predicted struct{}

// Pending tags, on a client, a predicted spawn that the server has not yet confirmed.
type Pending struct{}
