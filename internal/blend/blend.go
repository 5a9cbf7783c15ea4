// Package blend interpolates between two values of a component. A client draws with it and a server rewinds with it, so
// both get the same bits. Products are converted before they are added, which forbids a fused multiply-add.
package blend

import (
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
	return form
}

// Words is how many hold one value.
func (f *Form) Words() int { return max(1, int(f.Size+7)/8) }

// New makes room for one value.
func (f *Form) New() unsafe.Pointer { return unsafe.Pointer(&make([]uint64, f.Words())[0]) }

// Bytes returns a value's memory.
func (f *Form) Bytes(value unsafe.Pointer) []byte { return unsafe.Slice((*byte)(value), f.Size) }

// Copy writes from to value.
func (f *Form) Copy(value, from unsafe.Pointer) { copy(f.Bytes(value), f.Bytes(from)) }

// Mix writes the value that lies a share of the way between two. It may be from, but not to.
func (f *Form) Mix(value, from, to unsafe.Pointer, share float64) {
	f.Copy(value, from)
	if share <= 0 {
		return
	}
	mixFloats[float32](f.narrow, value, to, share)
	mixFloats[float64](f.wide, value, to, share)
	for i := range f.quaternions {
		q := &f.quaternions[i]
		q.write(value, q.read(from).towards(q.read(to), share))
	}
	for _, angle := range f.angles {
		turnBy(angle, value, float64(shortWay(angle, value, to)*share))
	}
	for _, integer := range f.integers {
		start, _ := integer.Load(value)
		end, _ := integer.Load(to)
		integer.Store(value, start+uint64(int64(math.Round(float64(int64(end-start))*share))))
	}
}

func mixFloats[F float32 | float64](offsets []uintptr, value, to unsafe.Pointer, share float64) {
	for _, offset := range offsets {
		at := (*F)(unsafe.Add(value, offset))
		if way := float64(*(*F)(unsafe.Add(to, offset))) - float64(*at); isFinite(way) {
			*at = F(float64(*at) + float64(way*share))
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
