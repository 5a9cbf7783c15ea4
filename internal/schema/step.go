package schema

import (
	"reflect"
	"unsafe"

	"github.com/sightline/sightline/internal/wire"
)

// A step is one field of a shape whose structs have been laid out flat. The loops over steps handle the common numbers
// themselves, which is what makes a long slice of items cheap.
type step struct {
	op     op
	offset uintptr
	// after is the least bytes that the steps after this one take.
	after int
	*shape
}

type op uint8

const (
	otherOp op = iota // goes by its shape
	byteOp
	uint16Op
	uint32Op
	uint64Op
	int32Op
	int64Op
)

func opFor(typ reflect.Type, limits tag) op {
	switch kind := typ.Kind(); {
	case limits != tag{}:
		return otherOp
	case kind == reflect.Uint8:
		return byteOp
	case kind == reflect.Uint16:
		return uint16Op
	case kind == reflect.Uint32:
		return uint32Op
	case kind == reflect.Int32:
		return int32Op
	case (kind == reflect.Uint64 || kind == reflect.Uint) && typ.Size() == 8:
		return uint64Op
	case (kind == reflect.Int64 || kind == reflect.Int) && typ.Size() == 8:
		return int64Op
	}
	return otherOp
}

// store takes the number as it was sent.
func (o op) store(at unsafe.Pointer, word uint64) {
	if o >= int32Op {
		word = uint64(wire.Unzigzag(word))
	}
	switch o {
	case byteOp:
		*(*uint8)(at) = uint8(word)
	case uint16Op:
		*(*uint16)(at) = uint16(word)
	case uint32Op, int32Op:
		*(*uint32)(at) = uint32(word)
	default:
		*(*uint64)(at) = word
	}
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
