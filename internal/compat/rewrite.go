package compat

import (
	"encoding/binary"
	"fmt"

	"github.com/sightline/sightline/internal/codec"
)

// Append appends the converted value, which may have up to limit bytes.
func (c *Conversion) Append(to, value []byte, limit int) ([]byte, error) {
	if c == nil {
		return append(to, value...), nil
	}
	// A field is passed over once for each struct that it is in. Only a bad description needs more steps than these.
	const stepsPerByte, spareSteps = 256, 1 << 16
	w := rewriter{Conversion: c, Reader: codec.Reader{Rest: value}, out: to, end: len(to) + limit, limit: limit}
	w.steps = stepsPerByte*len(value) + spareSteps
	w.convert(pair{}, 0)
	if err := w.Finish(); err != nil {
		return to, fmt.Errorf("converting a value between two builds: %w", err)
	}
	return w.out, nil
}

type rewriter struct {
	*Conversion
	codec.Reader
	out               []byte
	end, limit, steps int
}

// step reports whether to go on.
func (w *rewriter) step(depth int) bool {
	w.steps--
	if w.steps < 0 || depth > maxNesting {
		w.Fail("it has too many parts, or nests too deeply")
	}
	return w.Err == nil
}

func (w *rewriter) write(bytes []byte) {
	if len(bytes) > w.end-len(w.out) {
		w.Fail(fmt.Sprintf("it would be past the limit of %d bytes", w.limit))
	} else {
		w.out = append(w.out, bytes...)
	}
}

// count reads how many elements a container has.
func (w *rewriter) count(shape *codec.SentShape) uint64 {
	if shape.Form == codec.ArrayForm {
		return uint64(shape.Length)
	}
	count := w.Uvarint()
	if count > codec.MaxValueSize {
		w.Fail("a length is past the limit")
	}
	return count
}

// skip passes over a value of the source, and returns its bytes.
func (w *rewriter) skip(place uint32, depth int) []byte {
	shape, start := &w.from[place], w.Rest
	if !w.step(depth) {
		return nil
	}
	switch shape.Form {
	case codec.StringForm:
		w.Blob()
	case codec.StructForm:
		for i := 0; i < len(shape.Fields) && w.Err == nil; i++ {
			w.skip(shape.Fields[i].Shape, depth+1)
		}
	case codec.ArrayForm, codec.SliceForm, codec.PointerForm, codec.MapForm:
		for left := w.count(shape); left > 0 && w.Err == nil; left-- {
			if shape.Form == codec.MapForm {
				w.skip(shape.Key, depth+1)
			}
			w.skip(shape.Elem, depth+1)
		}
	default:
		w.Take(uint64(shape.Bytes))
		for range shape.Varints {
			w.Uvarint()
		}
	}
	return start[:len(start)-len(w.Rest)]
}

func (w *rewriter) convert(p pair, depth int) {
	if !w.step(depth) {
		return
	}
	switch w.from[p.from].Form {
	case codec.StructForm:
		w.convertFields(p, depth)
	case codec.ArrayForm, codec.SliceForm, codec.PointerForm, codec.MapForm:
		w.convertElements(&w.from[p.from], &w.to[p.to], depth)
	default:
		w.write(w.skip(p.from, depth))
	}
}

func (w *rewriter) convertElements(from, to *codec.SentShape, depth int) {
	count := w.count(from)
	if from.Form != codec.ArrayForm {
		var length [binary.MaxVarintLen64]byte
		w.write(binary.AppendUvarint(length[:0], count))
	}
	for left := count; left > 0 && w.Err == nil; left-- {
		if from.Form == codec.MapForm {
			w.convert(pair{from.Key, to.Key}, depth+1)
		}
		w.convert(pair{from.Elem, to.Elem}, depth+1)
	}
}

// convertFields finds where each field starts, since the target may have them in another order.
func (w *rewriter) convertFields(p pair, depth int) {
	const usualFields = 16
	from, to := w.from[p.from].Fields, w.to[p.to].Fields
	starts := make([][]byte, 0, usualFields)
	for i := 0; i < len(from) && w.Err == nil; i++ {
		starts = append(starts, w.Rest)
		w.skip(from[i].Shape, depth+1)
	}
	after := w.Rest
	for i, at := range w.sources[p] {
		switch {
		case w.Err != nil:
			return
		case at < 0:
			w.fill(&to[i], depth+1)
		default:
			w.Rest = starts[at]
			w.convert(pair{from[at].Shape, to[i].Shape}, depth+1)
		}
	}
	w.Rest = after
}

// fill writes a field that the source lacks.
func (w *rewriter) fill(field *codec.SentField, depth int) {
	shape := &w.to[field.Shape]
	switch {
	case !w.step(depth):
	case field.Declared:
		w.write(field.Default)
	case shape.Form == codec.StructForm:
		for i := range shape.Fields {
			w.fill(&shape.Fields[i], depth+1)
		}
	case shape.Form == codec.ArrayForm:
		for left := shape.Length; left > 0 && w.Err == nil; left-- {
			w.fill(&codec.SentField{Shape: shape.Elem}, depth+1)
		}
	case shape.Zero != nil:
		w.write(shape.Zero)
	default: // a length of 0
		w.write([]byte{0})
	}
}
