package blend

import (
	"math"
	"slices"

	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/schema"
	"github.com/sightline/sightline/spatial"
)

// DefaultTeleportSpeed is the distance in one tick above which a move is a teleport, though nobody said so.
const DefaultTeleportSpeed = 10

// Space reads positions as places.
type Space struct {
	schema *schema.Schema
	// order has, for X, Y and the height, its place among the axes as the position declares them.
	order [3]int
	// facing is the position's rotation, if it has exactly one.
	facing *codec.Field
	// axes are the first so many.
	axes  [3]axis
	count int
}

type axis struct {
	narrow   codec.Slot[float32]
	wide     codec.Slot[float64]
	isNarrow bool
}

// squaredWay is the square of the distance along the axis.
func (a axis) squaredWay(from, to codec.Pointer) (way float64) {
	if a.isNarrow {
		way = float64(*a.narrow.In(to)) - float64(*a.narrow.In(from))
	} else {
		way = *a.wide.In(to) - *a.wide.In(from)
	}
	return float64(way * way)
}

// NewSpace describes a schema's position.
func NewSpace(s *schema.Schema) *Space {
	space, fields := &Space{schema: s, order: [3]int{0, 1, 2}, count: s.Axes}, s.Position.Plan.Fields
	for i, field := range fields[:s.Axes] {
		a := &space.axes[i]
		a.narrow, a.isNarrow = codec.FloatSlot[float32](&field)
		a.wide, _ = codec.FloatSlot[float64](&field)
		space.order[i] = 0
		for _, other := range fields[:s.Axes] {
			if other.Offset < field.Offset {
				space.order[i]++
			}
		}
	}
	rotations := slices.DeleteFunc(slices.Clone(fields), func(f codec.Field) bool {
		return !f.Wraps && (f.Quaternion == nil || f.Part > 0)
	})
	if len(rotations) == 1 {
		space.facing = &rotations[0]
	}
	return space
}

// Place returns a position's axes.
func (s *Space) Place(position codec.Pointer) (at spatial.Point) {
	at.X, at.Y, at.Height = s.schema.Place(position)
	return at
}

// IsJump reports whether two positions are farther apart than a distance, or one is not finite.
func (s *Space) IsJump(from, to codec.Pointer, farthest float64) bool {
	squared := s.axes[0].squaredWay(from, to) + s.axes[1].squaredWay(from, to)
	if s.count > 2 {
		squared += s.axes[2].squaredWay(from, to)
	}
	return !(squared <= farthest*farthest)
}

// Outside takes a place that counts from a parent's position to the space in which that position counts.
func (s *Space) Outside(at spatial.Point, parent codec.Pointer) spatial.Point {
	var v [3]float64
	v[s.order[0]], v[s.order[1]], v[s.order[2]] = at.X, at.Y, at.Height
	v = s.rotationOf(parent).turn(v)
	origin := s.Place(parent)
	return spatial.Point{X: origin.X + v[s.order[0]], Y: origin.Y + v[s.order[1]], Height: origin.Height + v[s.order[2]]}
}

// rotationOf takes an angle as a right-handed turn about the height.
func (s *Space) rotationOf(position codec.Pointer) rotation {
	if s.facing == nil {
		return unturned
	}
	if s.facing.Quaternion != nil {
		return rotationIn(s.facing.Quaternion, position)
	}
	var axis [3]float64
	sin, cos := math.Sincos(s.facing.Float(position) / s.facing.Turn() * math.Pi)
	axis[s.order[2]] = sin
	return rotation{axis[0], axis[1], axis[2], cos}
}
