package predict

import (
	"math"

	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/schema"
)

// rotationError is roundingError for the three fields of a quaternion, of which f is the first.
func rotationError(f *codec.Field, recorded, words []uint64) (by codec.Rodrigues, rounding bool) {
	sent := f.Quaternion.Rounded(words)
	off, step := difference(sent, nearestForm(codec.RodriguesFromBits(recorded), sent)), 1/f.StepsPerUnit
	for i := range off {
		if math.Abs(off[i]) > (0.5+slack)*step {
			by[i] = off[i] - math.Copysign(step/2, off[i])
		}
	}
	// The client's start and the server's word may each be off by the precision. As a distance between parameters, that
	// is √3/2 steps at no rotation, and grows to twice as many at a half turn.
	allowed := (math.Sqrt(3) + slack) * step * (1 + sent.SquaredLength())
	return by, off.SquaredLength() <= allowed*allowed
}

// nearestForm returns the parameters of q or those of -q, whichever lie nearer to others. Near a half turn, the
// least difference decides which of the two a side has.
func nearestForm(p, to codec.Rodrigues) codec.Rodrigues {
	squared := p.SquaredLength()
	other := codec.Rodrigues{-p[0] / squared, -p[1] / squared, -p[2] / squared}
	if squared > 0 && difference(other, to).SquaredLength() < difference(p, to).SquaredLength() {
		return other
	}
	return p
}

func difference(a, b codec.Rodrigues) codec.Rodrigues {
	return codec.Rodrigues{a[0] - b[0], a[1] - b[1], a[2] - b[2]}
}

// nudgeRotation is nudge for a quaternion, whose correction was found at the rotation sent. It waits while the entity
// turns fast, since the same correction would then point another way.
func (h *history) nudgeRotation(t *tracked, column *schema.Column, field int, sent, by codec.Rodrigues) {
	const farthest = 1.0 / 8 // from 14 to 28 degrees
	value, quaternion := h.valueOf(t.entity, column), column.Plan.Fields[field].Quaternion
	if value == nil {
		return
	}
	now, _ := quaternion.Rotation(value)
	if difference(nearestForm(now, sent), sent).SquaredLength() > farthest*farthest {
		return
	}
	nudged := func(rotation codec.Rodrigues) codec.Rodrigues {
		rotation = nearestForm(rotation, sent)
		return codec.Rodrigues{rotation[0] + by[0], rotation[1] + by[1], rotation[2] + by[2]}
	}
	for tick := h.mirror.Tick(); t.at(tick) != nil; tick++ {
		if words := h.wordsOf(t.at(tick), column); words != nil {
			nudged(codec.RodriguesFromBits(words[field:])).PutBits(words[field:])
		}
	}
	quaternion.SetRotation(value, nudged(now))
}
