package blend

import "unsafe"

// Offset is how the gliding floats of one value differ from another's.
type Offset struct {
	numbers   []float64
	rotations []rotation
}

// Fades reports whether a value has anything that an Offset can hold.
func (f *Form) Fades() bool { return len(f.narrow)+len(f.wide)+len(f.angles)+len(f.quaternions) > 0 }

// Measure sets o to what takes from to to.
func (f *Form) Measure(o *Offset, from, to unsafe.Pointer) {
	o.numbers = appendWays[float32](o.numbers[:0], f.narrow, from, to)
	o.numbers = appendWays[float64](o.numbers, f.wide, from, to)
	for _, angle := range f.angles {
		o.numbers = append(o.numbers, shortWay(angle, from, to))
	}
	for i, way := range o.numbers {
		if !isFinite(way) {
			o.numbers[i] = 0
		}
	}
	o.rotations = o.rotations[:0]
	for _, q := range f.quaternions {
		o.rotations = append(o.rotations, q.read(to).after(q.read(from).inverse()))
	}
}

func appendWays[F float](ways []float64, offsets []uintptr, from, to unsafe.Pointer) []float64 {
	for _, offset := range offsets {
		ways = append(ways, float64(*(*F)(unsafe.Add(to, offset)))-float64(*(*F)(unsafe.Add(from, offset))))
	}
	return ways
}

// Shift adds a share of an offset to a value.
func (f *Form) Shift(value unsafe.Pointer, o *Offset, share float64) {
	ways := shiftFloats[float32](o.numbers, f.narrow, value, share)
	ways = shiftFloats[float64](ways, f.wide, value, share)
	for i, angle := range f.angles {
		turnBy(angle, value, ways[i]*share)
	}
	for i, q := range f.quaternions {
		q.write(value, unturned.towards(o.rotations[i], share).after(q.read(value)))
	}
}

func shiftFloats[F float](ways []float64, offsets []uintptr, value unsafe.Pointer, share float64) (rest []float64) {
	for i, offset := range offsets {
		*(*F)(unsafe.Add(value, offset)) += F(ways[i] * share)
	}
	return ways[len(offsets):]
}
