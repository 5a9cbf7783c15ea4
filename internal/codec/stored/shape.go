package stored

import (
	"fmt"

	"github.com/sightline/sightline/internal/codec"
)

// The limits of a description, which bound the work that each byte of a value can cause.
const (
	maxShapes = 1 << 16
	maxFields = 1 << 13
	maxSize   = 1 << 28
	// maxDepth counts structs and arrays too, so it is past what package codec can write.
	maxDepth = 1000
)

// A shape is one of a description that has been checked, and linked to those inside it.
type shape struct {
	codec.Shape
	key, elem *shape
	fields    []*shape
	// least is the bytes in the zero value, which are all 0. If fixed is set, every value has that many.
	least int
	fixed bool

	measuring, measured bool
}

func malformed(why string) error { return fmt.Errorf("%w: %s", codec.ErrMalformed, why) }

// link returns a description's first shape.
func link(description codec.Description) (*shape, error) {
	if len(description) == 0 || len(description) > maxShapes {
		return nil, malformed(fmt.Sprint("it must have from 1 to ", maxShapes, " parts"))
	}
	shapes, valid := make([]shape, len(description)), true
	at := func(place uint32) *shape {
		valid = valid && place < uint32(len(shapes))
		return &shapes[place%uint32(len(shapes))]
	}
	for i, described := range description {
		s := &shapes[i]
		s.Shape, s.key, s.elem = described, at(described.Key), at(described.Elem)
		for _, field := range described.Fields {
			s.fields = append(s.fields, at(field.Shape))
		}
	}
	for i := range shapes {
		if !valid || !shapes[i].measure(0) {
			return nil, malformed("it is too large, or is of no possible type")
		}
	}
	return &shapes[0], nil
}

// measure reports whether a type could have the shape.
func (s *shape) measure(depth int) bool {
	if s.measured || s.measuring || depth > maxDepth || len(s.fields) > maxFields {
		return s.measured
	}
	s.measuring = true
	least, valid := uint64(0), true
	switch s.Form {
	case codec.BoolForm:
		least, s.fixed, valid = 1, true, s.Size == 1
	case codec.IntForm, codec.UintForm:
		least, s.fixed, valid = uint64(s.Size), true, s.Size == 1 || s.Size == 2 || s.Size == 4 || s.Size == 8
	case codec.FloatForm:
		least, s.fixed, valid = uint64(s.Size), true, s.Size == 4 || s.Size == 8
	case codec.ComplexForm:
		least, s.fixed, valid = uint64(s.Size), true, s.Size == 8 || s.Size == 16
	case codec.EntityForm:
		least, s.fixed = 8, true
	case codec.NilForm:
		s.fixed = true
	case codec.ArrayForm:
		valid = s.elem.measure(depth+1) && s.Size <= maxSize
		least, s.fixed = uint64(s.Size)*uint64(s.elem.least), s.elem.fixed || s.Size == 0
	case codec.StructForm:
		s.fixed = true
		for _, field := range s.fields {
			valid = valid && field.measure(depth+1)
			least, s.fixed = least+uint64(field.least), s.fixed && field.fixed
		}
	default:
		least, valid = 1, s.Form < codec.NilForm
	}
	s.least, s.measured = int(min(least, maxSize)), valid && least <= maxSize
	return s.measured
}

func (s *shape) isNumber() bool { return s.Form >= codec.IntForm && s.Form <= codec.FloatForm }

func (s *shape) isList() bool { return s.Form == codec.ArrayForm || s.Form == codec.SliceForm }

// padding is the byte that an element of a slice or map takes if it holds nothing.
func (s *shape) padding() int {
	if s.Form == codec.SliceForm && s.elem.least == 0 || s.Form == codec.MapForm && s.key.least+s.elem.least == 0 {
		return 1
	}
	return 0
}

// count reads how many elements an array, slice, pointer or map has.
func (s *shape) count(r *codec.Reader) int {
	if s.Form == codec.ArrayForm {
		return int(s.Size)
	}
	count := r.Uvarint()
	if s.Form == codec.PointerForm && count > 1 || s.Form != codec.PointerForm && count > uint64(len(r.Rest)) {
		r.Fail("a length is more than the bytes left could hold")
		return 0
	}
	return int(count)
}

// take returns the bytes of the next value.
func (s *shape) take(r *codec.Reader, depth int) []byte {
	start := r.Rest
	switch {
	case depth > maxDepth:
		r.Fail("a value nests too deeply")
	case s.fixed:
		r.Take(uint64(s.least))
	case s.Form == codec.StringForm:
		r.Blob()
	case s.Form == codec.MarshaledForm:
		r.Take(max(r.Uvarint(), 1) - 1)
	case s.Form == codec.StructForm:
		for i := 0; i < len(s.fields) && r.Err == nil; i++ {
			s.fields[i].take(r, depth+1)
		}
	default:
		for left := s.count(r); left > 0 && r.Err == nil; left-- {
			s.takeElement(r, depth+1)
		}
	}
	return start[:len(start)-len(r.Rest)]
}

// takeElement returns no key unless the shape is a map.
func (s *shape) takeElement(r *codec.Reader, depth int) (key, value []byte) {
	if s.Form == codec.MapForm {
		key = s.key.take(r, depth)
	}
	value = s.elem.take(r, depth)
	r.Take(uint64(s.padding()))
	return key, value
}

// split appends the bytes of each field of a struct.
func (s *shape) split(to [][]byte, data []byte) [][]byte {
	r := codec.Reader{Rest: data}
	for _, field := range s.fields {
		to = append(to, field.take(&r, 0))
	}
	return to
}

func (s *shape) String() string {
	name := [...]string{"bool", "int", "uint", "float", "complex", "entity", "string", "marshaled value", "struct", "array",
		"slice", "pointer", "map", "function or interface"}[s.Form]
	if s.isNumber() || s.Form == codec.ComplexForm {
		return fmt.Sprint(name, 8*s.Size)
	}
	return name
}
