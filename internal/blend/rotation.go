package blend

import (
	"math"

	"github.com/sightline/sightline/internal/codec"
)

// A rotation is a unit quaternion.
type rotation struct{ x, y, z, w float64 }

var unturned = rotation{w: 1}

func rotationIn(q *codec.Quaternion, value codec.Pointer) rotation {
	parts := q.Parts(value)
	return rotation{parts[0], parts[1], parts[2], parts[3]}
}

// mixRotations goes the short way, along the chord.
func mixRotations[F float](pairs []Pair, parts *[4]codec.Slot[F]) {
	x, y, z, w := parts[0], parts[1], parts[2], parts[3]
	for i := range pairs {
		p := &pairs[i]
		a := rotation{float64(*x.In(p.From)), float64(*y.In(p.From)), float64(*z.In(p.From)), float64(*w.In(p.From))}
		b := rotation{float64(*x.In(p.To)), float64(*y.In(p.To)), float64(*z.In(p.To)), float64(*w.In(p.To))}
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
		*x.In(p.Into), *y.In(p.Into) = F(a.x), F(a.y)
		*z.In(p.Into), *w.In(p.Into) = F(a.z), F(a.w)
	}
}

// scaled is a share of a turn, taken as mixRotations takes it.
func (a rotation) scaled(share float64) rotation {
	signed := math.Copysign(share, a.w)
	a = rotation{a.x * signed, a.y * signed, a.z * signed, 1 - share + a.w*signed}
	if scale := 1 / math.Sqrt(a.dot(a)); isFinite(scale) && scale != 0 {
		return rotation{a.x * scale, a.y * scale, a.z * scale, a.w * scale}
	}
	return unturned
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
