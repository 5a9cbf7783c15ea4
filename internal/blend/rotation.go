package blend

import (
	"math"
	"reflect"
	"unsafe"

	"github.com/sightline/sightline/internal/codec"
)

// A rotation is a unit quaternion.
type rotation struct{ x, y, z, w float64 }

var unturned = rotation{w: 1}

// towards goes the short way, along the chord.
func (a rotation) towards(b rotation, share float64) rotation {
	if a == b {
		return a
	}
	rest, share := 1-share, math.Copysign(share, a.dot(b))
	mixed := rotation{
		float64(a.x*rest) + float64(b.x*share), float64(a.y*rest) + float64(b.y*share),
		float64(a.z*rest) + float64(b.z*share), float64(a.w*rest) + float64(b.w*share),
	}
	scale := 1 / math.Sqrt(mixed.dot(mixed))
	if !isFinite(scale) {
		return a
	}
	return rotation{mixed.x * scale, mixed.y * scale, mixed.z * scale, mixed.w * scale}
}

func (a rotation) dot(b rotation) float64 {
	return (float64(a.x*b.x) + float64(a.y*b.y)) + (float64(a.z*b.z) + float64(a.w*b.w))
}

// after turns by b, and then by a.
func (a rotation) after(b rotation) rotation {
	return rotation{
		a.dot(rotation{b.w, b.z, -b.y, b.x}), a.dot(rotation{-b.z, b.w, b.x, b.y}),
		a.dot(rotation{b.y, -b.x, b.w, b.z}), a.dot(b.inverse()),
	}
}

func (a rotation) inverse() rotation { return rotation{-a.x, -a.y, -a.z, a.w} }

func (a rotation) turn(v [3]float64) [3]float64 {
	turned := a.after(rotation{v[0], v[1], v[2], 0}).after(a.inverse())
	return [3]float64{turned.x, turned.y, turned.z}
}

// A quaternion is where a value has a rotation.
type quaternion struct {
	offsets [4]uintptr
	narrow  bool
}

func quaternionOf(f *codec.Field) quaternion {
	return quaternion{f.Quaternion.Offsets, f.Kind == reflect.Float32}
}

func (q *quaternion) read(value unsafe.Pointer) rotation {
	x, y, z, w := q.parts(value)
	if q.narrow {
		return rotation{float64(*(*float32)(x)), float64(*(*float32)(y)), float64(*(*float32)(z)), float64(*(*float32)(w))}
	}
	return rotation{*(*float64)(x), *(*float64)(y), *(*float64)(z), *(*float64)(w)}
}

func (q *quaternion) write(value unsafe.Pointer, r rotation) {
	x, y, z, w := q.parts(value)
	if q.narrow {
		*(*float32)(x), *(*float32)(y), *(*float32)(z), *(*float32)(w) = float32(r.x), float32(r.y), float32(r.z), float32(r.w)
	} else {
		*(*float64)(x), *(*float64)(y), *(*float64)(z), *(*float64)(w) = r.x, r.y, r.z, r.w
	}
}

func (q *quaternion) parts(value unsafe.Pointer) (x, y, z, w unsafe.Pointer) {
	return unsafe.Add(value, q.offsets[0]), unsafe.Add(value, q.offsets[1]), unsafe.Add(value, q.offsets[2]), unsafe.Add(value, q.offsets[3])
}
