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

// mixRotations goes the short way, along the chord. The parts of each quaternion lie at offsets.
func mixRotations[F float](pairs []Pair, offsets *[4]uintptr) {
	x, y, z, w := offsets[0], offsets[1], offsets[2], offsets[3]
	for i := range pairs {
		p := &pairs[i]
		a := rotation{float64(*(*F)(unsafe.Add(p.From, x))), float64(*(*F)(unsafe.Add(p.From, y))),
			float64(*(*F)(unsafe.Add(p.From, z))), float64(*(*F)(unsafe.Add(p.From, w)))}
		b := rotation{float64(*(*F)(unsafe.Add(p.To, x))), float64(*(*F)(unsafe.Add(p.To, y))),
			float64(*(*F)(unsafe.Add(p.To, z))), float64(*(*F)(unsafe.Add(p.To, w)))}
		if a != b {
			rest, share := 1-p.Share, p.Share
			if a.dot(b) < 0 {
				share = -share
			}
			mixed := rotation{
				float64(a.x*rest) + float64(b.x*share), float64(a.y*rest) + float64(b.y*share),
				float64(a.z*rest) + float64(b.z*share), float64(a.w*rest) + float64(b.w*share),
			}
			if scale := 1 / math.Sqrt(mixed.dot(mixed)); isFinite(scale) && scale != 0 {
				a = rotation{mixed.x * scale, mixed.y * scale, mixed.z * scale, mixed.w * scale}
			}
		}
		*(*F)(unsafe.Add(p.Into, x)), *(*F)(unsafe.Add(p.Into, y)) = F(a.x), F(a.y)
		*(*F)(unsafe.Add(p.Into, z)), *(*F)(unsafe.Add(p.Into, w)) = F(a.z), F(a.w)
	}
}

// towards is mixRotations for one pair.
func (a rotation) towards(b rotation, share float64) rotation {
	mixRotations[float64]([]Pair{{unsafe.Pointer(&a), unsafe.Pointer(&a), unsafe.Pointer(&b), share}}, &[4]uintptr{0, 8, 16, 24})
	return a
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

func (q *quaternion) size() int {
	if q.narrow {
		return 4 * 4
	}
	return 4 * 8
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
