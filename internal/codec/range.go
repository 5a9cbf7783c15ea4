package codec

import (
	"cmp"
	"fmt"
	"math"
	"math/bits"
	"reflect"
)

// mostSteps is where float64 stops telling one step from the next.
const mostSteps = 1 << 52

// Quantize gives a float with no range a step.
func (f *Field) Quantize(step float64) {
	f.StepsPerUnit, f.Signed, f.Width = 1/step, true, 0
	f.Bounded, f.Lowest, f.Highest = true, -mostSteps, mostSteps
	f.Max = min(mostSteps/f.StepsPerUnit, f.greatestFloat())
	f.Min = -f.Max
}

func (f *Field) greatestFloat() float64 {
	if f.Kind == reflect.Float32 {
		return math.MaxFloat32
	}
	return math.MaxFloat64
}

// setRange bounds a number. A float's words are whole steps from 0, so that 0 stays exact, and its first and last
// words stand for the two ends, wherever those lie.
func (f *Field) setRange(typ reflect.Type, t numberTag) error {
	scale := cmp.Or(f.StepsPerUnit, 1)
	low, high := math.Ceil(t.min), math.Floor(t.max)
	if f.IsFloat() {
		low, high = math.Floor(snapToWhole(t.min*scale)), math.Ceil(snapToWhole(t.max*scale))
	}
	if t.min >= t.max || low >= high || low < -mostSteps || high > mostSteps {
		return fmt.Errorf("field %s: want from 1 to 2^52 steps between min %v and max %v", f.Name, t.min, t.max)
	}
	if zero := reflect.Zero(typ); zero.CanInt() && (zero.OverflowInt(int64(low)) || zero.OverflowInt(int64(high))) ||
		zero.CanUint() && (low < 0 || zero.OverflowUint(uint64(high))) || max(-t.min, t.max) > f.greatestFloat() {
		return fmt.Errorf("field %s: a %v cannot hold all from min %v to max %v", f.Name, typ.Kind(), t.min, t.max)
	}
	f.Bounded, f.Lowest, f.Highest, f.Min, f.Max = true, int64(low), int64(high), t.min, t.max
	if f.Kind == reflect.Float32 {
		f.Min, f.Max = float64(float32(t.min)), float64(float32(t.max))
	}
	f.Width = uint(bits.Len64(uint64(f.Highest - f.Lowest)))
	f.layoutEnds = &[2]int64{int64(math.RoundToEven(t.min * scale)), int64(math.RoundToEven(t.max * scale))}
	return nil
}

// snapToWhole undoes the error of arithmetic by which 0.07 is a little more than 7 steps of 0.01.
func snapToWhole(steps float64) float64 {
	if whole := math.Round(steps); math.Abs(steps-whole) < 1e-6 {
		return whole
	}
	return steps
}

// Count is Load for a number, if the field is quantized. Half a step past an end is still in range, since arithmetic
// may overshoot.
func (f *Field) Count(number float64) (word uint64, inRange bool) {
	switch {
	case number > f.Min && number < f.Max:
		return uint64(int64(math.RoundToEven(number * f.StepsPerUnit))), true
	case f.Wraps:
		return f.wrap(number)
	case number <= f.Min:
		return uint64(f.Lowest), (f.Min-number)*f.StepsPerUnit <= 0.5
	case number >= f.Max:
		return uint64(f.Highest), (number-f.Max)*f.StepsPerUnit <= 0.5
	}
	word, _ = f.Count(0) // for NaN
	return word, false
}

// Number returns the float that a float field's word stands for.
func (f *Field) Number(word uint64) float64 {
	switch steps := int64(word); {
	case f.Kind == reflect.Float32 && !f.Quantized():
		return float64(math.Float32frombits(uint32(word)))
	case !f.Quantized():
		return math.Float64frombits(word)
	case steps <= f.Lowest:
		return f.Min
	case steps >= f.Highest:
		return f.Max
	default:
		return min(max(float64(steps)/f.StepsPerUnit, f.Min), f.Max)
	}
}

// check refuses a word that no client may send.
func (f *Field) check(word uint64) error {
	if f.Bounded && (int64(word) < f.Lowest || int64(word) > f.Highest) ||
		f.IsFloat() && (math.IsNaN(f.Number(word)) || math.IsInf(f.Number(word), 0)) {
		return fmt.Errorf("%s is NaN, infinite or out of its range", f.Name)
	}
	return nil
}

// checkFits refuses an int or uint from a 64-bit machine that this one cannot hold.
func (f *Field) checkFits(word uint64) error {
	if bits.UintSize < 64 && (f.Kind == reflect.Int && uint64(int(word)) != word || f.Kind == reflect.Uint && uint64(uint(word)) != word) {
		return fmt.Errorf("%s does not fit a 32-bit %v: declare it as %[2]v64", f.Name, f.Kind)
	}
	return nil
}
