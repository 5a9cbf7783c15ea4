package blend

import "github.com/sightline/sightline/internal/codec"

// Offset is how the gliding floats of one value differ from another's.
type Offset struct {
	numbers   []float64
	rotations []rotation
}

// Fades reports whether a value has anything that an Offset can hold.
func (f *Form) Fades() bool { return len(f.floats)+len(f.quaternions) > 0 }

// Measure sets o to what takes from to to.
func (f *Form) Measure(o *Offset, from, to codec.Pointer) {
	o.numbers, o.rotations = o.numbers[:0], o.rotations[:0]
	for _, field := range f.floats {
		way := field.Float(to) - field.Float(from)
		if field.Wraps {
			way = shortWay(field, from, to)
		}
		if !isFinite(way) {
			way = 0
		}
		o.numbers = append(o.numbers, way)
	}
	for _, q := range f.quaternions {
		o.rotations = append(o.rotations, rotationIn(q, to).after(rotationIn(q, from).inverse()))
	}
}

// Shift adds a share of an offset to a value.
func (f *Form) Shift(value codec.Pointer, o *Offset, share float64) {
	for i, field := range f.floats {
		if by := o.numbers[i] * share; field.Wraps {
			turnBy(field, value, by)
		} else {
			field.SetFloat(value, field.Float(value)+by)
		}
	}
	for i, q := range f.quaternions {
		r := o.rotations[i].scaled(share).after(rotationIn(q, value))
		q.SetParts(value, [4]float64{r.x, r.y, r.z, r.w})
	}
}
