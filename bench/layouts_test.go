package bench

import (
	"testing"

	"github.com/sightline/sightline"
	"github.com/sightline/sightline/bench/workload"
)

type (
	vec3   = workload.Vec3
	quat   = workload.Quat
	none   = workload.None
	walker = workload.Walker

	vec3Double      struct{ X, Y, Z float64 }
	doubleTransform struct {
		Pos vec3Double
		Rot struct{ X, Y, Z, W float64 } `sightline:"quaternion,precision=0.3"`
	}
	doubleMotion struct {
		Velocity vec3Double `sightline:"step=0.05"`
	}

	body struct {
		Pos      vec3
		Rot      quat `sightline:"quaternion,precision=0.3"`
		Velocity vec3 `sightline:"step=0.05"`
	}

	position struct{ Pos vec3 }
	rotation struct {
		Rot quat `sightline:"quaternion,precision=0.3"`
	}

	rangedTransform struct {
		Pos vec3 `sightline:"min=0,max=2048,step=0.01"`
		Rot quat `sightline:"quaternion,precision=0.3"`
	}
	rangedMotion struct {
		Velocity vec3 `sightline:"min=-8,max=8,step=0.05"`
	}

	scaledTransform struct {
		Rot   [4]float32 `sightline:"quaternion,precision=0.3"`
		Scale vec3
		Pos   vec3
	}

	angledTransform struct {
		Pos        vec3
		Yaw, Pitch float32 `sightline:"angle=degrees,precision=0.3"`
	}

	exactTransform struct {
		Pos vec3
		Rot quat
	}
	exactMotion struct{ Velocity vec3 }
)

// transformOf makes T the transform, with its positions as exact as its tags leave them.
func transformOf[T any](more ...sightline.SchemaOption) []sightline.SchemaOption {
	return append(more, sightline.Transform[T]("Pos.X", "Pos.Z", "Pos.Y"))
}

var centimetres = sightline.Precision(workload.PositionStep)

// layouts are other ways for a game to keep the state of the 3d form.
var layouts = []struct {
	name   string
	layout workload.Layout
}{
	{"standard", workload.Arena3D.Layout},
	{"float64", &workload.Components[doubleTransform, none, doubleMotion]{
		Options: transformOf[doubleTransform](centimetres),
		Write: func(w *walker, t *doubleTransform, _ *none, m *doubleMotion) {
			x, y, z := w.Position()
			t.Pos = vec3Double{float64(x), float64(y), float64(z)}
			x, y, z, scalar := w.Rotation()
			t.Rot.X, t.Rot.Y, t.Rot.Z, t.Rot.W = float64(x), float64(y), float64(z), float64(scalar)
			x, y, z = w.Velocity()
			m.Velocity = vec3Double{float64(x), float64(y), float64(z)}
		},
	}},
	{"wide", &workload.Components[body, none, none]{
		Options: transformOf[body](centimetres),
		Write: func(w *walker, b *body, _, _ *none) {
			b.Pos.X, b.Pos.Y, b.Pos.Z = w.Position()
			b.Rot.X, b.Rot.Y, b.Rot.Z, b.Rot.W = w.Rotation()
			b.Velocity.X, b.Velocity.Y, b.Velocity.Z = w.Velocity()
		},
	}},
	{"split", &workload.Components[position, rotation, workload.Motion]{
		Options: transformOf[position](centimetres),
		Write: func(w *walker, p *position, r *rotation, m *workload.Motion) {
			p.Pos.X, p.Pos.Y, p.Pos.Z = w.Position()
			r.Rot.X, r.Rot.Y, r.Rot.Z, r.Rot.W = w.Rotation()
			m.Velocity.X, m.Velocity.Y, m.Velocity.Z = w.Velocity()
		},
	}},
	{"ranges", &workload.Components[rangedTransform, none, rangedMotion]{
		Options: transformOf[rangedTransform](),
		Write: func(w *walker, t *rangedTransform, _ *none, m *rangedMotion) {
			t.Pos.X, t.Pos.Y, t.Pos.Z = w.Position()
			t.Rot.X, t.Rot.Y, t.Rot.Z, t.Rot.W = w.Rotation()
			m.Velocity.X, m.Velocity.Y, m.Velocity.Z = w.Velocity()
		},
	}},
	{"scaled", &workload.Components[scaledTransform, none, workload.Motion]{
		Options: transformOf[scaledTransform](centimetres),
		Write: func(w *walker, t *scaledTransform, _ *none, m *workload.Motion) {
			t.Rot[0], t.Rot[1], t.Rot[2], t.Rot[3] = w.Rotation()
			t.Scale = vec3{X: 1, Y: 1, Z: 1}
			t.Pos.X, t.Pos.Y, t.Pos.Z = w.Position()
			m.Velocity.X, m.Velocity.Y, m.Velocity.Z = w.Velocity()
		},
	}},
	{"angles", &workload.Components[angledTransform, none, workload.Motion]{
		Options: transformOf[angledTransform](centimetres),
		Write: func(w *walker, t *angledTransform, _ *none, m *workload.Motion) {
			t.Pos.X, t.Pos.Y, t.Pos.Z = w.Position()
			t.Yaw, t.Pitch = w.Angles()
			m.Velocity.X, m.Velocity.Y, m.Velocity.Z = w.Velocity()
		},
	}},
	{"exact", &workload.Components[exactTransform, none, exactMotion]{
		Options: transformOf[exactTransform](),
		Write: func(w *walker, t *exactTransform, _ *none, m *exactMotion) {
			t.Pos.X, t.Pos.Y, t.Pos.Z = w.Position()
			t.Rot.X, t.Rot.Y, t.Rot.Z, t.Rot.W = w.Rotation()
			m.Velocity.X, m.Velocity.Y, m.Velocity.Z = w.Velocity()
		},
	}},
}

// BenchmarkLayouts is BenchmarkFarTick for each layout.
func BenchmarkLayouts(b *testing.B) {
	for _, w := range []workload.Workload{workload.Arena3D, workload.MMO3D, workload.Crowd3D} {
		for _, l := range layouts {
			w.Layout = l.layout
			b.Run(w.Name+"/"+l.name, func(b *testing.B) { measure(b, w, workload.Far) })
		}
	}
}

func TestEveryLayoutHasThePeersPairs(t *testing.T) {
	for _, l := range layouts {
		w := workload.Arena3D
		w.Layout = l.layout
		t.Run(l.name, func(t *testing.T) { assertPeersPairs(t, w) })
	}
}
