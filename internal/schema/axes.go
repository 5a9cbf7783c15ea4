package schema

import (
	"math"
	"reflect"
	"unsafe"
)

// Axes reads a position that is nothing but two or three floats of one type, with one step and no range.
// It is Field.Load for that most common case, without the branches.
type Axes struct {
	Offsets [3]uintptr
	// Narrow axes are float32.
	Narrow, HasHeight bool
	// Farthest is the distance from the origin at which the range ends.
	Farthest     float64
	stepsPerUnit float64
}

func newAxes(plan *Plan, count int) *Axes {
	if len(plan.Fields) != count || len(plan.Refs) > 0 {
		return nil
	}
	a := &Axes{stepsPerUnit: plan.Fields[0].StepsPerUnit, Narrow: plan.Fields[0].Kind == reflect.Float32, HasHeight: count > 2}
	a.Farthest = 1 << 50 / a.stepsPerUnit
	for i, f := range plan.Fields {
		if !f.Quantized() || f.Width != 0 || f.StepsPerUnit != a.stepsPerUnit || f.Kind != plan.Fields[0].Kind {
			return nil
		}
		a.Offsets[i] = f.Offset
	}
	return a
}

// Read returns the axes as the game wrote them.
func (a *Axes) Read(value unsafe.Pointer) (x, y, height float64) {
	if a.Narrow {
		if a.HasHeight {
			height = float64(*(*float32)(unsafe.Add(value, a.Offsets[2])))
		}
		return float64(*(*float32)(unsafe.Add(value, a.Offsets[0]))), float64(*(*float32)(unsafe.Add(value, a.Offsets[1]))), height
	}
	if a.HasHeight {
		height = *(*float64)(unsafe.Add(value, a.Offsets[2]))
	}
	return *(*float64)(unsafe.Add(value, a.Offsets[0])), *(*float64)(unsafe.Add(value, a.Offsets[1])), height
}

// Numbers returns the axes that a position's words stand for.
func (a *Axes) Numbers(words []uint64) (x, y, height float64) {
	if a.HasHeight {
		height = float64(int64(words[2])) / a.stepsPerUnit
	}
	return float64(int64(words[0])) / a.stepsPerUnit, float64(int64(words[1])) / a.stepsPerUnit, height
}

// Write is Field.Store for all the axes.
func (a *Axes) Write(value unsafe.Pointer, words []uint64) {
	x, y, height := a.Numbers(words)
	if a.Narrow {
		*(*float32)(unsafe.Add(value, a.Offsets[0])), *(*float32)(unsafe.Add(value, a.Offsets[1])) = float32(x), float32(y)
		if a.HasHeight {
			*(*float32)(unsafe.Add(value, a.Offsets[2])) = float32(height)
		}
		return
	}
	*(*float64)(unsafe.Add(value, a.Offsets[0])), *(*float64)(unsafe.Add(value, a.Offsets[1])) = x, y
	if a.HasHeight {
		*(*float64)(unsafe.Add(value, a.Offsets[2])) = height
	}
}

// Adding rounder to a float of less than 2^51 rounds it to the even integer, and leaves that in the low bits.
const (
	rounder     = 3 << 51
	rounderBits = 0x4338 << 48
)

// InRange reports whether Step.Count can take these. It is false for NaN.
func (a *Axes) InRange(x, y, height float64) bool {
	return x*x+y*y+height*height < a.Farthest*a.Farthest
}

// Step is a precision, as steps in a unit.
type Step float64

// Step returns the axes' own.
func (a *Axes) Step() Step { return Step(a.stepsPerUnit) }

// Count returns the word of an axis that is in range.
func (s Step) Count(axis float64) uint64 {
	// The conversion forbids a fused multiply-add, which would round differently on some machines.
	return math.Float64bits(float64(axis*float64(s))+rounder) - rounderBits
}
