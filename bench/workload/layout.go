package workload

import (
	"reflect"

	"github.com/sightline/sightline"
)

// The standard components of the 3d form.
type (
	// Vec3 has Y up.
	Vec3 struct{ X, Y, Z float32 }
	// Quat is a unit quaternion.
	Quat struct{ X, Y, Z, W float32 }
	// Transform is on every entity.
	Transform struct {
		Pos Vec3
		Rot Quat `sightline:"quaternion,precision=0.3"`
	}
	// Motion is a mover's.
	Motion struct {
		Velocity Vec3 `sightline:"step=0.05"`
	}
	// Gait is a mover's: it stands, walks, jogs or runs.
	Gait struct{ ID uint8 }
)

// PositionStep is the precision of positions in the 3d form, in metres.
const PositionStep = 0.01

var standardLayout Layout = &Components[Transform, None, Motion]{
	Options: []sightline.SchemaOption{sightline.Transform[Transform]("Pos.X", "Pos.Z", "Pos.Y"), sightline.Precision(PositionStep)},
	Write: func(w *Walker, t *Transform, _ *None, m *Motion) {
		t.Pos.X, t.Pos.Y, t.Pos.Z = w.Position()
		t.Rot.X, t.Rot.Y, t.Rot.Z, t.Rot.W = w.Rotation()
		m.Velocity.X, m.Velocity.Y, m.Velocity.Z = w.Velocity()
	},
}

// Layout is a choice of components for the 3d form's place, rotation and velocity. [Components] makes one.
type Layout interface {
	newSchema() *sightline.Schema
	newForm(*Game) form
}

// None stands for a component that a layout does without.
type None struct{}

// Components is the layout in which every entity has a Place and a Facing, and a mover also has a Moving.
type Components[Place, Facing, Moving any] struct {
	// Options must make Place the transform.
	Options []sightline.SchemaOption
	// Write fills in an entity's components.
	Write func(*Walker, *Place, *Facing, *Moving)
}

func isUsed[T any]() bool { return reflect.TypeFor[T]() != reflect.TypeFor[None]() }

func (c *Components[Place, Facing, Moving]) newSchema() *sightline.Schema {
	schema := newSchema(c.Options...)
	if isUsed[Facing]() {
		sightline.Replicate[Facing](schema)
	}
	if isUsed[Moving]() {
		sightline.Replicate[Moving](schema)
	}
	sightline.Replicate[Gait](schema)
	return schema
}

func (c *Components[Place, Facing, Moving]) newForm(g *Game) form {
	return &walkingForm[Place, Facing, Moving]{
		Game: g, write: c.Write,
		placeID: sightline.ComponentID[Place](g.Server), facingID: sightline.ComponentID[Facing](g.Server),
		movingID: sightline.ComponentID[Moving](g.Server), gaitID: sightline.ComponentID[Gait](g.Server),
		walkerID: sightline.ComponentID[Walker](g.Server),
	}
}
