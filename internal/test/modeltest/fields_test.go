package modeltest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
)

// field is one member of a random type. Its value follows from a number, and changes smoothly or wildly as that counts up.
type field struct {
	typ reflect.Type
	tag string
	set func(to reflect.Value, n int64)
	// agrees reports whether a client may hold got where the server has want.
	agrees func(want, got reflect.Value) bool
}

// designer draws random fields and types.
type designer struct{ *rand.Rand }

func anyOf[T any](d designer, choices ...T) T { return choices[d.IntN(len(choices))] }

var (
	floatTypes   = []reflect.Type{reflect.TypeFor[float32](), reflect.TypeFor[float64]()}
	integerTypes = []reflect.Type{
		reflect.TypeFor[int8](), reflect.TypeFor[uint8](), reflect.TypeFor[int16](), reflect.TypeFor[uint16](),
		reflect.TypeFor[int32](), reflect.TypeFor[uint32](), reflect.TypeFor[int64](), reflect.TypeFor[uint64](),
	}
	steps = []float64{0.001, 0.01, 1.0 / 16, 0.05, 0.3, 0.5, 2}
)

func scramble(n int64) int64 { return int64(rand.NewPCG(uint64(n), uint64(n)).Uint64()) }

// curve is the course of a number. Some start just short of where an integer of 8 to 64 bits wraps.
func (d designer) curve() func(n int64) int64 {
	start := anyOf[int64](d, 0, 0, 0, -300, 1<<7-20, 1<<15-200, 1<<31-900, 1<<32-900, math.MaxInt64-900)
	size := anyOf[int64](d, 1, 1, -1, 3, -7, 40, 1000, 1<<20, -1<<28, 1<<40)
	salt := d.Int64()
	return anyOf(d,
		func(int64) int64 { return start },
		func(n int64) int64 { return start + size*n },
		func(n int64) int64 { return start + size*n/3 },
		func(n int64) int64 { return start + size*(n%64)*(n%64) },
		func(n int64) int64 { return start + int64(20*float64(size)*math.Sin(float64(n)/9)) },
		func(n int64) int64 { return start + scramble(salt+n/16)%(8*size) },
		func(n int64) int64 { return start + scramble(salt+n)%(8*size) },
		func(n int64) int64 { return scramble(salt+n) >> (n % 64) },
	)
}

// fold reflects a number into the range from 0 to most, so that a steady one bounces between the ends.
func fold(number, most int64) int64 {
	folded := int64(uint64(number) % uint64(2*most))
	return min(folded, 2*most-folded)
}

func (d designer) field() field {
	float := anyOf(d, floatTypes...)
	switch d.IntN(12) {
	case 0, 1:
		return d.quaternion(float)
	case 2, 3:
		return d.angle(float)
	case 4:
		return d.flag()
	case 5:
		return d.unsent()
	}
	number := anyOf(d, d.integer, d.rangedInteger, d.exactFloat, d.exactFloat, d.steppedFloat, d.steppedFloat, d.rangedFloat)(float)
	if d.IntN(2) == 0 {
		return arrayOf(2+d.IntN(3), number)
	}
	return number
}

func arrayOf(length int, element field) field {
	return field{
		reflect.ArrayOf(length, element.typ), element.tag,
		func(to reflect.Value, n int64) {
			for i := range length {
				element.set(to.Index(i), n/int64(1+i)+int64(37*i))
			}
		},
		func(want, got reflect.Value) bool {
			for i := range length {
				if !element.agrees(want.Index(i), got.Index(i)) {
					return false
				}
			}
			return true
		},
	}
}

func (d designer) flag() field {
	curve := d.curve()
	return field{reflect.TypeFor[bool](), "", func(to reflect.Value, n int64) { to.SetBool(curve(n)&4 != 0) }, reflect.Value.Equal}
}

func (d designer) unsent() field {
	f := d.integer(nil)
	f.tag, f.agrees = "-", func(_, got reflect.Value) bool { return got.IsZero() }
	return f
}

func setInteger(to reflect.Value, number int64) {
	if to.CanInt() {
		to.SetInt(number)
	} else {
		to.SetUint(uint64(number))
	}
}

func (d designer) integer(reflect.Type) field {
	curve := d.curve()
	return field{anyOf(d, integerTypes...), "", func(to reflect.Value, n int64) { setInteger(to, curve(n)) }, reflect.Value.Equal}
}

func (d designer) rangedInteger(reflect.Type) field {
	typ, curve := anyOf(d, integerTypes...), d.curve()
	low, span := d.Int64N(20), 1+d.Int64N(1<<min(typ.Bits()-2, 2+d.IntN(40)))
	if reflect.Zero(typ).CanInt() {
		low -= span / 2
	}
	set := func(to reflect.Value, n int64) { setInteger(to, low+fold(curve(n), span)) }
	return field{typ, fmt.Sprintf("min=%d,max=%d", low, low+span), set, reflect.Value.Equal}
}

// within allows half a step and the float's own rounding. With no step, not a bit may differ.
func within(step float64) func(want, got reflect.Value) bool {
	return func(want, got reflect.Value) bool {
		if step == 0 {
			return math.Float64bits(want.Float()) == math.Float64bits(got.Float())
		}
		rounding := 0x1p-51
		if want.Kind() == reflect.Float32 {
			rounding = 0x1p-23
		}
		return math.Abs(want.Float()-got.Float()) <= step/2+(math.Abs(want.Float())+step)*rounding
	}
}

var oddFloats = []float64{
	0, math.Copysign(0, -1), math.SmallestNonzeroFloat32, -math.MaxFloat32, math.MaxFloat64, math.Inf(-1), math.NaN(),
}

func (d designer) exactFloat(float reflect.Type) field {
	curve, scale, hasOdd := d.curve(), anyOf(d, 1, 0.1, 1.0/1024, 1e-9), d.IntN(3) == 0
	return field{float, "", func(to reflect.Value, n int64) {
		to.SetFloat(float64(curve(n)) * scale)
		if hasOdd && n%8 < 2 {
			to.SetFloat(oddFloats[n/8%int64(len(oddFloats))])
		}
	}, within(0)}
}

func (d designer) steppedFloat(float reflect.Type) field {
	curve, step, scale := d.curve(), anyOf(d, steps...), anyOf(d, 1, 0.5, 0.37)
	set := func(to reflect.Value, n int64) { to.SetFloat(float64(curve(n)%(1<<45)) * scale * step) }
	return field{float, fmt.Sprint("step=", step), set, within(step)}
}

func (d designer) rangedFloat(float reflect.Type) field {
	curve, step, span := d.curve(), anyOf(d, steps...), 1+d.Int64N(1<<(1+d.IntN(18)))
	low := float64(-d.Int64N(span+1)) * step
	high := low + float64(span)*step
	set := func(to reflect.Value, n int64) { to.SetFloat(low + float64(fold(curve(n), 3*span))/3*step) }
	return field{float, fmt.Sprintf("min=%v,max=%v,step=%v", low, high, step), set, within(step)}
}

// turning is an angle in degrees, which goes far past a whole turn in either direction.
func (d designer) turning() func(n int64) float64 {
	curve, scale := d.curve(), anyOf(d, 0.1, 0.7, 5, 45)
	return func(n int64) float64 { return float64(curve(n)%1000) * scale }
}

func (d designer) precision() float64 { return anyOf(d, 0.02, 0.3, 0.3, 1, 20) }

func (d designer) angle(float reflect.Type) field {
	turning, precision := d.turning(), d.precision()
	unit, perDegree := "degrees", 1.0
	if d.IntN(2) == 0 {
		unit, perDegree = "radians", math.Pi/180
	}
	return field{
		float, fmt.Sprintf("angle=%s,precision=%v%s", unit, precision, anyOf(d, "", ",positive")),
		func(to reflect.Value, n int64) { to.SetFloat(turning(n) * perDegree) },
		func(want, got reflect.Value) bool {
			return math.Abs(math.Remainder((want.Float()-got.Float())/perDegree, 360)) <= precision
		},
	}
}

// quaternion is an array or a struct, and now and then changes to its negative.
func (d designer) quaternion(float reflect.Type) field {
	yaw, pitch, precision := d.turning(), d.turning(), d.precision()
	typ, part := reflect.ArrayOf(4, float), reflect.Value.Index
	if d.IntN(2) == 0 {
		var members []reflect.StructField
		for _, name := range anyOf(d, "XYZW", "WXYZ") {
			members = append(members, reflect.StructField{Name: string(name), Type: float})
		}
		typ, part = reflect.StructOf(members), reflect.Value.Field
	}
	set := func(to reflect.Value, n int64) {
		sinY, cosY := math.Sincos(yaw(n) * math.Pi / 360)
		sinP, cosP := math.Sincos(pitch(n) * math.Pi / 360)
		for i, number := range [...]float64{cosY * sinP, sinY * cosP, -sinY * sinP, cosY * cosP} {
			part(to, i).SetFloat(number * float64(1-n/11%2*2))
		}
	}
	agrees := func(want, got reflect.Value) bool {
		var apart, opposite float64
		for i := range 4 {
			a, b := part(want, i).Float(), part(got, i).Float()
			apart, opposite = apart+(a-b)*(a-b), opposite+(a+b)*(a+b)
		}
		return 4*math.Asin(math.Sqrt(min(apart, opposite))/2)*180/math.Pi <= precision
	}
	return field{typ, fmt.Sprint("quaternion,precision=", precision), set, agrees}
}
