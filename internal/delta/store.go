package delta

import (
	"cmp"
	"math/bits"
	"reflect"
	"unsafe"

	"github.com/sightline/sightline/internal/codec"
	"github.com/sightline/sightline/internal/dense"
)

// Stores pairs some rows of a column with the game's values that they are to be written to.
type Stores struct {
	count  int
	values [BatchSize]unsafe.Pointer
	keys   [BatchSize]uint32
	starts [BatchSize]uint32
}

// Add reports whether there is room for another. The value must not move until Store.
func (s *Stores) Add(key uint32, value unsafe.Pointer) (room bool) {
	s.values[uint(s.count)%BatchSize], s.keys[uint(s.count)%BatchSize] = value, key
	s.count++
	return s.count < BatchSize
}

// Store does what the plan's Store would do for each pair, and empties the batch.
func (c *Column) Store(s *Stores) error { return c.storeWith(s, false) }

func (c *Column) storeWith(s *Stores, plainGo bool) (err error) {
	if s.count == 0 {
		return nil
	}
	cells := c.Rows.Locate(s.keys[:s.count], s.starts[:])
	var left uint64
	for i := range c.Layout.groups {
		switch g := &c.Layout.groups[i]; {
		case g.source == exactSource:
			left |= s.storeExact(c.Layout.Plan.Fields[g.first:][:g.count], cells[g.words:])
		case plainGo:
			left |= s.storeGo(g, cells[g.words:])
		default:
			left |= s.store(g, cells[g.words:])
		}
	}
	for n := range dense.Ones(left) {
		err = cmp.Or(err, c.Layout.Plan.Store(s.values[n], c.Layout.Words(cells[s.starts[n]:])))
	}
	s.count = 0
	return err
}

// storeExact, like the functions below, is given the cells from its group's first word on, and returns a bit for each
// row that it left to the plan.
func (s *Stores) storeExact(fields []codec.Field, words []uint64) (left uint64) {
	for i := range fields {
		switch f := &fields[i]; {
		case bits.UintSize < 64 && (f.Kind == reflect.Int || f.Kind == reflect.Uint): // it may not fit
			left = firstBits(s.count)
		case f.Kind == reflect.Float32:
			storeBits[uint32](s, f.Offset, words[i:])
		case f.Kind == reflect.Float64:
			storeBits[uint64](s, f.Offset, words[i:])
		default:
			for n, value := range s.values[:s.count] {
				f.Store(value, words[i+int(s.starts[n])])
			}
		}
	}
	return left
}

func storeBits[T uint32 | uint64](s *Stores, offset uintptr, words []uint64) {
	for n, value := range s.values[:s.count] {
		*(*T)(unsafe.Add(value, offset)) = T(words[s.starts[n]])
	}
}

func (s *Stores) storeGo(g *group, words []uint64) (left uint64) {
	switch g.source {
	case float32Source:
		return storeFloats[float32](s, g, dense.Uncheck(words))
	case float64Source:
		return storeFloats[float64](s, g, dense.Uncheck(words))
	case quaternion32Source:
		return storeQuaternions[float32](s, g, dense.Uncheck(words))
	}
	return storeQuaternions[float64](s, g, dense.Uncheck(words))
}

// isInside is false for the first and last words of a range. They stand for its ends, which the plan knows.
func (g *group) isInside(lane int, word int64) bool {
	return g.lowest[lane] < word && word < g.highest[lane]
}

func storeFloats[F float32 | float64](s *Stores, g *group, words dense.Unchecked[uint64]) (left uint64) {
	for lane := range g.count {
		lowest, highest, stepsPerUnit, offset := g.lowest[lane], g.highest[lane], g.stepsPerUnit[lane], g.offsets[lane]
		for n, value := range s.values[:s.count] {
			word := int64(*words.At(s.starts[n] + uint32(lane)))
			*(*F)(unsafe.Add(value, offset)) = F(float64(word) / stepsPerUnit)
			if word <= lowest || word >= highest {
				left |= 1 << n
			}
		}
	}
	return left
}

func storeQuaternions[F float32 | float64](s *Stores, g *group, words dense.Unchecked[uint64]) (left uint64) {
	for n, value := range s.values[:s.count] {
		row := words.From(s.starts[n])
		a, b, c := int64(*row.At(0)), int64(*row.At(1)), int64(*row.At(2))
		if !g.isInside(0, a) || !g.isInside(0, b) || !g.isInside(0, c) {
			left |= 1 << n
			continue
		}
		x, y, z, w := codec.FromRodrigues(float64(a)/g.stepsPerUnit[0], float64(b)/g.stepsPerUnit[0], float64(c)/g.stepsPerUnit[0])
		*(*F)(unsafe.Add(value, g.offsets[0])), *(*F)(unsafe.Add(value, g.offsets[1])) = F(x), F(y)
		*(*F)(unsafe.Add(value, g.offsets[2])), *(*F)(unsafe.Add(value, g.offsets[3])) = F(z), F(w)
	}
	return left
}
