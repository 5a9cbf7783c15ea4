package codec

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/sightline/sightline/internal/wire"
)

// The limits of a rotation's precision, in degrees.
const (
	finestPrecision   = 0.001
	coarsestPrecision = 45
)

// precisionMargin makes steps a little finer than the precision needs, which leaves room for rounding to float32.
const precisionMargin = 1 + 1.0/32

// makeAngle divides a turn into the fewest steps, by powers of two, that keep the precision.
func (f *Field) makeAngle(t numberTag) {
	f.Width = wire.WidthFor(int(math.Ceil(180 / t.precision * precisionMargin)))
	steps := int64(1) << f.Width
	f.StepsPerUnit, f.Wraps, f.Bounded, f.Signed = float64(steps)/t.turn, true, true, !t.positive
	if f.Signed {
		f.Lowest = -steps / 2
	}
	f.Highest = f.Lowest + steps - 1
	f.Min, f.Max = float64(f.Lowest)/f.StepsPerUnit, float64(f.Highest)/f.StepsPerUnit
}

// Turn is a whole turn in the unit of a field that wraps.
func (f *Field) Turn() float64 { return float64(f.Highest-f.Lowest+1) / f.StepsPerUnit }

// wrap is Count for an angle outside the range in which it arrives.
func (f *Field) wrap(angle float64) (word uint64, finite bool) {
	if math.IsNaN(angle) || math.IsInf(angle, 0) {
		return 0, false
	}
	if math.Abs(angle*f.StepsPerUnit) > math.MaxInt32 {
		angle = math.Mod(angle, f.Turn())
	}
	steps := int64(math.RoundToEven(angle * f.StepsPerUnit))
	return uint64(f.Lowest + (steps-f.Lowest)&(f.Highest-f.Lowest)), true
}

// Quaternion is four floats that are sent as three fields: their modified Rodrigues parameters.
type Quaternion struct {
	// Offsets are those of x, y, z and w.
	Offsets [4]uintptr
	// parts are its three fields, which differ only in Part and Offset.
	parts [3]Field
	// order names the four floats as they are sent, since both sides must agree on it.
	order string
}

// Rodrigues is a rotation as its axis times the tangent of a quarter of its angle. Unlike a quaternion's three
// smallest parts, it changes smoothly during a turn, apart from one flip at the half turn.
type Rodrigues [3]float64

// SquaredLength is 0 for no rotation, and 1 for a half turn.
func (p Rodrigues) SquaredLength() float64 {
	// The conversions forbid a fused multiply-add, which would round differently on some machines.
	return float64(p[0]*p[0]) + float64(p[1]*p[1]) + float64(p[2]*p[2])
}

// PutBits fills three words with the bits of the parameters.
func (p Rodrigues) PutBits(words []uint64) {
	for i := range p {
		words[i] = math.Float64bits(p[i])
	}
}

// RodriguesFromBits undoes PutBits.
func RodriguesFromBits(words []uint64) Rodrigues {
	return Rodrigues{math.Float64frombits(words[0]), math.Float64frombits(words[1]), math.Float64frombits(words[2])}
}

// newQuaternion returns nil, and no error, without the tag, and for a container whose elements may be the quaternions.
func newQuaternion(path string, typ reflect.Type, t tag) (*Quaternion, error) {
	if !t.quaternion {
		return nil, nil
	}
	floats, err := flatten(path, typ)
	fields := floats.Fields
	unfit := func(f Field) bool { return !f.IsFloat() || f.Quantized() || f.Kind != fields[0].Kind }
	if err != nil || len(fields) != 4 || len(floats.Refs) > 0 || slices.ContainsFunc(fields, unfit) {
		if kind := typ.Kind(); kind == reflect.Array || kind == reflect.Slice || kind == reflect.Pointer || kind == reflect.Map {
			return nil, nil
		}
		return nil, fmt.Errorf("field %s: a quaternion is exactly four exported floats of one type, with no tags of their own", path)
	}
	if w := slices.IndexFunc(fields, isRealPart); w >= 0 {
		fields = slices.Concat(fields[:w], fields[w+1:], fields[w:w+1])
	}
	// A parameter that is off by d turns the rotation by at most 4d radians, and three round by at most √3/2 steps.
	steps := math.Ceil(2 * math.Sqrt(3) / (t.precision * math.Pi / 180) * precisionMargin)
	q := &Quaternion{}
	for i, f := range fields {
		q.Offsets[i] = f.Offset
		q.order += strings.TrimPrefix(f.Name, path)
	}
	for i := range q.parts {
		q.parts[i] = Field{
			Kind: fields[0].Kind, Width: wire.WidthFor(2*int(steps) + 1),
			StepsPerUnit: steps, Lowest: -int64(steps), Highest: int64(steps), Min: -1, Max: 1,
			Bounded: true, Signed: true, Part: i,
		}
	}
	return q.movedTo(path, 0), nil
}

// movedTo returns a copy for one place in a value.
func (q *Quaternion) movedTo(path string, offset uintptr) *Quaternion {
	moved := *q
	for i := range moved.Offsets {
		moved.Offsets[i] += offset
	}
	for i := range moved.parts {
		f := &moved.parts[i]
		f.Name, f.Offset, f.Quaternion = path, moved.Offsets[i], &moved
	}
	return &moved
}

// Parts reads x, y, z and w as they are.
func (q *Quaternion) Parts(value unsafe.Pointer) (parts [4]float64) {
	for i, offset := range q.Offsets {
		parts[i] = readFloat(q.parts[0].Kind, unsafe.Add(value, offset))
	}
	return parts
}

// Rotation reads the quaternion, unrounded. It is the same for q and -q. Zero, NaN and infinity give no rotation.
func (q *Quaternion) Rotation(value unsafe.Pointer) (p Rodrigues, finite bool) {
	parts := q.Parts(value)
	largest := max(math.Abs(parts[0]), math.Abs(parts[1]), math.Abs(parts[2]), math.Abs(parts[3]))
	finite = largest <= math.MaxFloat64
	if !finite || largest == 0 {
		return p, finite
	}
	if largest < 1e-100 || largest > 1e100 { // the squares would vanish or overflow
		for i := range parts {
			parts[i] /= largest
		}
	}
	v, w := Rodrigues(parts[:3]), parts[3]
	// At exactly a half turn, the first part that is not zero gives the sign.
	scale := math.Copysign(1/(math.Sqrt(v.SquaredLength()+float64(w*w))+math.Abs(w)), cmp.Or(w, v[0], v[1], v[2]))
	return Rodrigues{v[0] * scale, v[1] * scale, v[2] * scale}, true
}

// SetRotation writes a unit quaternion.
func (q *Quaternion) SetRotation(value unsafe.Pointer, p Rodrigues) {
	x, y, z, w := FromRodrigues(p[0], p[1], p[2])
	q.SetParts(value, [4]float64{x, y, z, w})
}

// SetParts undoes Parts.
func (q *Quaternion) SetParts(value unsafe.Pointer, parts [4]float64) {
	for i, part := range parts {
		writeFloat(q.parts[0].Kind, unsafe.Add(value, q.Offsets[i]), part)
	}
}

// FromRodrigues returns the unit quaternion with three parameters.
func FromRodrigues(a, b, c float64) (x, y, z, w float64) {
	squared := float64(a*a) + float64(b*b) + float64(c*c)
	sum := 1 + squared
	return 2 * a / sum, 2 * b / sum, 2 * c / sum, (1 - squared) / sum
}

// Rounded returns the rotation that three words stand for.
func (q *Quaternion) Rounded(words []uint64) Rodrigues {
	f := &q.parts[0]
	return Rodrigues{f.Number(words[0]), f.Number(words[1]), f.Number(words[2])}
}

// load fills three words.
func (q *Quaternion) load(value unsafe.Pointer, words []uint64) error {
	p, finite := q.Rotation(value)
	for i := range p {
		words[i], _ = q.parts[i].Count(p[i])
	}
	if !finite {
		return fmt.Errorf("%s is %v, but a quaternion must be finite", q.parts[0].Name, q.Parts(value))
	}
	return nil
}

func isRealPart(f Field) bool {
	return strings.HasSuffix(f.Name, ".W") || strings.HasSuffix(f.Name, ".Real")
}
