package codec

import (
	"fmt"
	"reflect"
	"unsafe"

	"github.com/sightline/sightline/internal/wire"
)

// Field is one number or bool inside a value. On the wire and in the snapshot it is a word: an integer as it is,
// an exact float as its bits, and a quantized float as a count of steps.
type Field struct {
	Name   string
	Offset uintptr
	Kind   reflect.Kind
	// Width is the bits of a whole word, or 0 if small words take fewer.
	Width uint
	// StepsPerUnit is 0 unless the field is a quantized float.
	StepsPerUnit float64
	// Lowest and Highest are the ends of the word, if it is Bounded.
	Lowest, Highest int64
	Bounded, Signed bool
	// Min and Max are the numbers that a quantized float's Lowest and Highest stand for, and that it never passes.
	Min, Max float64
	// Wraps is set for an angle. Its 2^Width words make one turn, so Lowest follows Highest.
	Wraps bool
	// Quaternion is set for each of the three consecutive fields of one, and Part says which this is.
	// They are loaded and stored only together, by their Plan.
	Quaternion *Quaternion
	Part       int

	// layoutEnds are a tagged range's ends as a layout has them: rounded to the nearest step.
	layoutEnds *[2]int64
	drawing    drawing
}

func isScalar(kind reflect.Kind) bool {
	return kind >= reflect.Bool && kind <= reflect.Float64 && kind != reflect.Uintptr
}

func isFloat(kind reflect.Kind) bool { return kind == reflect.Float32 || kind == reflect.Float64 }

func newField(name string, typ reflect.Type, limits numberTag) (Field, error) {
	f := Field{Name: name, Kind: typ.Kind(), Signed: typ.Kind() >= reflect.Int && typ.Kind() <= reflect.Int64}
	switch {
	case f.Kind == reflect.Bool && limits != numberTag{}:
		return f, fmt.Errorf("field %s: a bool takes no min, max, step or angle", name)
	case !isFloat(f.Kind) && limits.turn != 0:
		return f, fmt.Errorf("field %s: only a float can be an angle", name)
	case limits.turn != 0:
		f.makeAngle(limits)
	case !isFloat(f.Kind) && limits.step != 0:
		return f, fmt.Errorf("field %s: only a float takes a step", name)
	case isFloat(f.Kind) && limits.ranged && limits.step == 0:
		return f, fmt.Errorf("field %s: a float with a min and max needs a step too", name)
	case limits.step != 0:
		f.Quantize(limits.step)
	case f.Kind == reflect.Bool:
		f.Width = 1
	case isFloat(f.Kind) || typ.Size() <= 2:
		f.Width = uint(typ.Bits())
		if f.Signed {
			f.Lowest = -1 << (f.Width - 1)
		}
	}
	if !limits.ranged {
		return f, nil
	}
	err := f.setRange(typ, limits)
	return f, err
}

// Float reads a float field as the game wrote it.
func (f *Field) Float(value unsafe.Pointer) float64 {
	return readFloat(f.Kind, unsafe.Add(value, f.Offset))
}

// SetFloat writes a float field.
func (f *Field) SetFloat(value unsafe.Pointer, number float64) {
	writeFloat(f.Kind, unsafe.Add(value, f.Offset), number)
}

func readFloat(kind reflect.Kind, at unsafe.Pointer) float64 {
	if kind == reflect.Float32 {
		return float64(*(*float32)(at))
	}
	return *(*float64)(at)
}

func writeFloat(kind reflect.Kind, at unsafe.Pointer, number float64) {
	if kind == reflect.Float32 {
		*(*float32)(at) = float32(number)
	} else {
		*(*float64)(at) = number
	}
}

// IsFloat reports whether the field is a float, exact or quantized.
func (f *Field) IsFloat() bool { return isFloat(f.Kind) }

// Glides reports whether the field is interpolated between two updates. For a quaternion, ask its first part.
func (f *Field) Glides() bool {
	return f.drawing == glide && f.Kind != reflect.Bool || f.drawing != discrete && f.IsFloat()
}

// Quantized reports whether the word counts steps.
func (f *Field) Quantized() bool { return f.StepsPerUnit != 0 }

// Load returns the field's word. A number out of range gives the nearest word in range, and NaN that nearest to 0:
// never an earlier value, which the receiver might not be meant to know.
func (f *Field) Load(value unsafe.Pointer) (word uint64, inRange bool) {
	if f.Quantized() {
		return f.Count(f.Float(value))
	}
	word = f.loadExact(unsafe.Add(value, f.Offset))
	switch {
	case !f.Bounded:
		return word, true
	case !f.Signed && int64(word) < 0:
		return uint64(f.Highest), false
	}
	clamped := uint64(min(max(int64(word), f.Lowest), f.Highest))
	return clamped, clamped == word
}

func (f *Field) loadExact(at unsafe.Pointer) uint64 {
	switch f.Kind {
	case reflect.Bool, reflect.Uint8:
		return uint64(*(*uint8)(at))
	case reflect.Int8:
		return uint64(*(*int8)(at))
	case reflect.Uint16:
		return uint64(*(*uint16)(at))
	case reflect.Int16:
		return uint64(*(*int16)(at))
	case reflect.Uint32, reflect.Float32:
		return uint64(*(*uint32)(at))
	case reflect.Int32:
		return uint64(*(*int32)(at))
	case reflect.Uint:
		return uint64(*(*uint)(at))
	case reflect.Int:
		return uint64(*(*int)(at))
	}
	return *(*uint64)(at)
}

// Store undoes Load.
func (f *Field) Store(value unsafe.Pointer, word uint64) {
	if f.Quantized() {
		f.SetFloat(value, f.Number(word))
		return
	}
	switch at := unsafe.Add(value, f.Offset); f.Kind {
	case reflect.Bool:
		*(*bool)(at) = word != 0
	case reflect.Uint8, reflect.Int8:
		*(*uint8)(at) = uint8(word)
	case reflect.Uint16, reflect.Int16:
		*(*uint16)(at) = uint16(word)
	case reflect.Uint32, reflect.Int32, reflect.Float32:
		*(*uint32)(at) = uint32(word)
	case reflect.Uint, reflect.Int:
		*(*uint)(at) = uint(word)
	default:
		*(*uint64)(at) = word
	}
}

// pack turns a word into the number that is sent: small and not negative.
func (f *Field) pack(word uint64) uint64 {
	if f.Width == 0 && f.Signed {
		return wire.Zigzag(int64(word))
	}
	return word - uint64(f.Lowest)
}

func (f *Field) unpack(packed uint64) uint64 {
	if f.Width == 0 && f.Signed {
		return uint64(wire.Unzigzag(packed))
	}
	return packed + uint64(f.Lowest)
}

// WriteWhole appends a word for a reader who knows nothing of it.
func (f *Field) WriteWhole(w *wire.Writer, word uint64) {
	if f.Width == 0 {
		w.Uint(f.pack(word))
	} else {
		w.Bits(f.pack(word), f.Width)
	}
}

// ReadWhole reads what WriteWhole wrote.
func (f *Field) ReadWhole(r *wire.Reader) uint64 {
	if f.Width == 0 {
		return f.unpack(r.Uint())
	}
	return f.unpack(r.Bits(f.Width))
}

// RangeError says why Load found the field out of range.
func (f *Field) RangeError(value unsafe.Pointer) error {
	if f.Wraps {
		return fmt.Errorf("%s is %v, but an angle must be finite", f.Name, f.Float(value))
	}
	if f.Quantized() {
		return fmt.Errorf("%s is %v, outside its range of %v to %v", f.Name, f.Float(value), f.Min, f.Max)
	}
	return fmt.Errorf("%s is %d, outside its range of %d to %d", f.Name,
		int64(f.loadExact(unsafe.Add(value, f.Offset))), f.Lowest, f.Highest)
}
