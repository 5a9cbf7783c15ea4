package schema

import (
	"cmp"
	"reflect"
)

// A step is one field of a shape whose structs have been laid out flat. The loops in rows.go handle the common
// kinds themselves, which is what makes a long slice of items cheap.
type step struct {
	op     op
	offset uintptr
	// after is the least bytes that the steps after this one take.
	after int
	*shape
}

type op uint8

const (
	boolOp op = 1 + iota
	byteOp
	uint16Op
	uint32Op
	uint64Op
	int32Op
	int64Op
	// A client's floats must be checked, and one of its strings must not keep all the others alive.
	float32Op
	float64Op
	stringOp
	otherOp // goes by its shape
)

// plainFrom returns the first of the ops that must go the plain way.
func plainFrom(fromClient bool) op {
	if fromClient {
		return float32Op
	}
	return otherOp
}

var ops = map[reflect.Kind]op{
	reflect.Bool: boolOp, reflect.Uint8: byteOp, reflect.Uint16: uint16Op, reflect.Uint32: uint32Op, reflect.Uint64: uint64Op,
	reflect.Int32: int32Op, reflect.Int64: int64Op, reflect.Float32: float32Op, reflect.Float64: float64Op, reflect.String: stringOp,
}

func opFor(typ reflect.Type, limits tag) op {
	switch kind := typ.Kind(); {
	case limits != tag{}:
		return otherOp
	case kind == reflect.Uint && typ.Size() == 8:
		return uint64Op
	case kind == reflect.Int && typ.Size() == 8:
		return int64Op
	}
	return cmp.Or(ops[typ.Kind()], otherOp)
}

// addField appends the steps of a struct's next field.
func (s *shape) addField(offset uintptr, field *shape) {
	for i := range s.steps {
		s.steps[i].after += field.least
	}
	for _, st := range field.steps {
		st.offset += offset
		s.steps = append(s.steps, st)
	}
	if s.least += field.least; s.most == unbounded || field.most == unbounded {
		s.most = unbounded
	} else {
		s.most += field.most
	}
}
