// Package moment copies what one server committed in a tick, and answers the inspector's questions about that copy for
// as long as it is kept. Only the copying runs on the goroutine that ticks.
package moment

import (
	"context"
	"math"
	"strings"

	"github.com/sightline/sightline/ecs"
	"github.com/sightline/sightline/spatial"
)

// Name is an entity's for good. On one server it is its id above its generation, and in a cluster its id there. 0 is none.
type Name uint64

// Source is a moment here, one on another node, or a tick of a replay.
type Source interface {
	Look(ctx context.Context, q Question) (*Picture, error)
}

// Question is what a page is looking at.
type Question struct {
	Player ecs.PlayerID
	Layer  spatial.Layer
	Entity Name
	Blocks bool
	// Walls asks for them, unless they have the version that the page has.
	Walls        bool
	WallsVersion string
}

// Picture is one source's answer. In a cluster the workers give the entities, and the gateways what players receive.
type Picture struct {
	Load    Load
	Kinds   []Kind
	Marks   []Mark
	Layers  []spatial.Layer
	Players []Player
	Blocks  []Block
	// Walls count if WallsVersion differs from the question's.
	Walls        []Segment
	WallsVersion string

	// Received and Eyes are those of the question's player, if this source serves them.
	Received []Name
	Eyes     []Eye

	// These are about the question's entity.
	Entity    *Entity
	Receivers []Receiver
	Reason    *Reason
	// EntityBytes is what its values took, in the ticks of the Load.
	EntityBytes float64
}

// Mark is one entity on the map.
type Mark struct {
	Name  Name
	X, Y  float32
	Owner ecs.PlayerID
	Layer spatial.Layer
	Flags uint32
	Kind  uint32 // an index of Kinds
}

// The flags of a Mark.
const (
	Placed = 1 << iota
	Received
	Beneath // a piece or an attached root, which is drawn at its top's place
	Leaving // between two workers
)

// Kind is what some entities have in common. Own are those of its components that the game defines, but for the position.
type Kind struct {
	Prefab          string
	Components, Own []string
}

// Player is one that a source serves.
type Player struct {
	ID        ecs.PlayerID
	Team      ecs.TeamID
	Name      string
	Connected bool
	Entities  int
	// RoundTrip is in seconds, and Bytes were sent in the ticks of the Load.
	RoundTrip, Loss, Bytes float64
}

// Eye is a source of sight.
type Eye struct{ X, Y, Radius, Facing, Angle float32 }

// Segment is x and y of one end, then of the other.
type Segment [4]float32

// Block is two opposite corners of one in the index, and its count of items.
type Block [5]float32

// Entity is what its simulator knows of one.
type Entity struct {
	Prefab, Scope string
	Owner         ecs.PlayerID
	// Above is its root if it is a piece, and else its parent.
	Above      Name `json:",string"`
	Piece      bool
	Components []Component
}

// Component is one value, as text.
type Component struct {
	Name, Value string
	// Audience is empty for a type that the schema does not have.
	Audience string
	// Sent says that it ever leaves the server. Bit, if it is not 0, must be granted too.
	Sent bool   `json:"-"`
	Bit  uint64 `json:"-"`
}

// Receiver is a player who receives an entity, with a bit for each private column that they are granted.
type Receiver struct {
	Player  ecs.PlayerID
	Granted uint64
}

// Reason is why a player does or does not receive an entity, and the source of sight and the wall that it speaks of.
type Reason struct {
	Words  string
	Source Name `json:",string"`
	WallID spatial.WallID
	Wall   *Segment
}

// Drawable keeps a coordinate finite in 32 bits.
func Drawable(coordinate float64) float32 {
	const edge = 1e30
	if math.IsNaN(coordinate) {
		return 0
	}
	return float32(min(max(coordinate, -edge), edge))
}

// The most that a page is sent of a name and of a value, in bytes.
const (
	MaxName  = 64
	MaxValue = 1000
)

// Clip cuts text between two characters.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}
