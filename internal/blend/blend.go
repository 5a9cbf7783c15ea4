// Package blend interpolates between two values of a component. A client draws with it and a server rewinds with it, so
// both get the same bits. Products are converted before they are added, which forbids a fused multiply-add.
package blend

import (
	"bytes"
	"math"
	"reflect"
	"unsafe"

	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/schema"
)

// Form lists the parts of a component that glide. All others step.
type Form struct {
	Size uintptr

	// narrow and wide are the offsets of the plain floats.
	narrow, wide     []uintptr
	angles, integers []*codec.Field
	quaternions      []quaternion
	// allFloats is set if the floats and quaternions are the whole value.
	allFloats bool
}

// NewForm takes a column that is not stored. Nothing glides in one that the game encodes itself.
func NewForm(column *schema.Column) *Form {
	form := &Form{Size: column.Type.Size()}
	for i := 0; column.Plan != nil && i < len(column.Plan.Fields); i++ {
		switch f := &column.Plan.Fields[i]; {
		case !f.Glides() || f.Part > 0:
		case f.Quaternion != nil:
			form.quaternions = append(form.quaternions, quaternionOf(f))
		case f.Wraps:
			form.angles = append(form.angles, f)
		case f.Kind == reflect.Float32:
			form.narrow = append(form.narrow, f.Offset)
		case f.Kind == reflect.Float64:
			form.wide = append(form.wide, f.Offset)
		default:
			form.integers = append(form.integers, f)
		}
	}
	floats := 4*len(form.narrow) + 8*len(form.wide)
	for _, q := range form.quaternions {
		floats += q.size()
	}
	form.allFloats = uintptr(floats) == form.Size
	return form
}

// New makes room for one value.
func (f *Form) New() unsafe.Pointer { return unsafe.Pointer(&make([]uint64, f.Size/8+1)[0]) }

// Equal reports whether two values have the same bytes.
func (f *Form) Equal(a, b unsafe.Pointer) bool { return bytes.Equal(f.bytes(a), f.bytes(b)) }

// bytes returns a value's memory.
func (f *Form) bytes(value unsafe.Pointer) []byte { return unsafe.Slice((*byte)(value), f.Size) }

// Copy writes from to value.
func (f *Form) Copy(value, from unsafe.Pointer) { copy(f.bytes(value), f.bytes(from)) }

// A Pair asks for the value that lies a share of the way between two. Into may be From, but not To. Share is above 0.
type Pair struct {
	Into, From, To unsafe.Pointer
	Share          float64
}

// Mix is MixAll for one pair, whose share may be 0.
func (f *Form) Mix(into, from, to unsafe.Pointer, share float64) {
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
	mixFloats[float32](pairs, f.narrow)
	mixFloats[float64](pairs, f.wide)
	for i := range f.quaternions {
		if q := &f.quaternions[i]; q.narrow {
			q.mixNarrow(pairs)
		} else {
			mixRotations[float64](pairs, &q.offsets)
		}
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

type float interface{ float32 | float64 }

func mixFloats[F float](pairs []Pair, offsets []uintptr) {
	for _, offset := range offsets {
		for i := range pairs {
			p := &pairs[i]
			mixed := *(*F)(unsafe.Add(p.From, offset))
			if way := float64(*(*F)(unsafe.Add(p.To, offset))) - float64(mixed); isFinite(way) {
				mixed = F(float64(mixed) + float64(way*p.Share))
			}
			*(*F)(unsafe.Add(p.Into, offset)) = mixed
		}
	}
}

func isFinite(number float64) bool { return number*0 == 0 }

func shortWay(angle *codec.Field, from, to unsafe.Pointer) float64 {
	way, turn := angle.Float(to)-angle.Float(from), angle.Turn()
	if math.Abs(way) > turn/2 {
		return math.Remainder(way, turn)
	}
	return way
}

// turnBy leaves an angle in the range in which it arrives.
func turnBy(angle *codec.Field, value unsafe.Pointer, by float64) {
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
