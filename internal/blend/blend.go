// Package blend interpolates between two values of a component. A client draws with it and a server rewinds with it, so
// both get the same bits. Products are converted before they are added, which forbids a fused multiply-add.
package blend

import (
	"math"

	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/schema"
)

// Form lists the parts of a component that glide. All others step.
type Form struct {
	Size uintptr

	// floats are the plain ones and the angles.
	floats, angles, integers []*codec.Field
	quaternions              []*codec.Quaternion
	narrow                   slots[float32]
	wide                     slots[float64]
	// allFloats is set if those slots are the whole value.
	allFloats bool
}

type float interface{ float32 | float64 }

// slots are where a value has the plain floats and the quaternions of one width.
type slots[F float] struct {
	floats    []codec.Slot[F]
	rotations [][4]codec.Slot[F]
}

// fill returns how many floats it found.
func (s *slots[F]) fill(form *Form) int {
	for _, f := range form.floats {
		if slot, is := codec.FloatSlot[F](f); is && !f.Wraps {
			s.floats = append(s.floats, slot)
		}
	}
	for _, q := range form.quaternions {
		if parts, is := codec.QuaternionSlots[F](q); is {
			s.rotations = append(s.rotations, parts)
		}
	}
	return len(s.floats) + 4*len(s.rotations)
}

// NewForm takes a column that is not stored. Nothing glides in one that the game encodes itself.
func NewForm(column *schema.Column) *Form {
	form := &Form{Size: column.Type.Size()}
	for i := 0; column.Plan != nil && i < len(column.Plan.Fields); i++ {
		switch f := &column.Plan.Fields[i]; {
		case !f.Glides() || f.Part > 0:
		case f.Quaternion != nil:
			form.quaternions = append(form.quaternions, f.Quaternion)
		case f.Wraps:
			form.floats, form.angles = append(form.floats, f), append(form.angles, f)
		case f.IsFloat():
			form.floats = append(form.floats, f)
		default:
			form.integers = append(form.integers, f)
		}
	}
	form.allFloats = uintptr(4*form.narrow.fill(form)+8*form.wide.fill(form)) == form.Size
	return form
}

// Copy writes from to value.
func (f *Form) Copy(value, from codec.Pointer) { codec.CopyPlain(value, from, f.Size) }

// A Pair asks for the value that lies a share of the way between two. Into may be From, but not To. Share is above 0.
type Pair struct {
	Into, From, To codec.Pointer
	Share          float64
}

// Mix is MixAll for one pair, whose share may be 0.
func (f *Form) Mix(into, from, to codec.Pointer, share float64) {
	if share > 0 {
		f.MixAll([]Pair{{into, from, to, share}})
	} else {
		f.Copy(into, from)
	}
}

// MixAll takes one part of all the pairs at a time, so that its loops are short and call nothing.
func (f *Form) MixAll(pairs []Pair) {
	for i := 0; i < len(pairs) && !f.allFloats; i++ {
		f.Copy(pairs[i].Into, pairs[i].From)
	}
	mixFloats(pairs, f.narrow.floats)
	mixFloats(pairs, f.wide.floats)
	for i := range f.narrow.rotations {
		mixNarrow(pairs, &f.narrow.rotations[i])
	}
	for i := range f.wide.rotations {
		mixRotations(pairs, &f.wide.rotations[i])
	}
	for _, angle := range f.angles {
		for _, p := range pairs {
			turnBy(angle, p.Into, float64(shortWay(angle, p.Into, p.To)*p.Share))
		}
	}
	for _, integer := range f.integers {
		for _, p := range pairs {
			start, _ := integer.Load(p.Into)
			end, _ := integer.Load(p.To)
			integer.Store(p.Into, start+uint64(int64(math.Round(float64(int64(end-start))*p.Share))))
		}
	}
}

func mixFloats[F float](pairs []Pair, floats []codec.Slot[F]) {
	for _, slot := range floats {
		for i := range pairs {
			p := &pairs[i]
			mixed := *slot.In(p.From)
			if way := float64(*slot.In(p.To)) - float64(mixed); isFinite(way) {
				mixed = F(float64(mixed) + float64(way*p.Share))
			}
			*slot.In(p.Into) = mixed
		}
	}
}

func isFinite(number float64) bool { return number*0 == 0 }

func shortWay(angle *codec.Field, from, to codec.Pointer) float64 {
	way, turn := angle.Float(to)-angle.Float(from), angle.Turn()
	if math.Abs(way) > turn/2 {
		return math.Remainder(way, turn)
	}
	return way
}

// turnBy leaves an angle in the range in which it arrives.
func turnBy(angle *codec.Field, value codec.Pointer, by float64) {
	turned, turn := angle.Float(value)+by, angle.Turn()
	angle.SetFloat(value, turned-float64(turn*math.Floor((turned-angle.Min)/turn)))
}

// Share is how far, at a moment before its tick, a change has come that takes so many ticks.
func Share(moment float64, tick uint64, took uint8) float64 {
	if early := float64(int64(tick)) - moment; early < float64(took) {
		return 1 - early/float64(took)
	}
	return 0
}
