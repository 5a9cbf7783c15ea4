package codec

import (
	"encoding"
	"fmt"
	"reflect"
	"unsafe"
)

type marshaler interface {
	encoding.BinaryMarshaler
	encoding.BinaryUnmarshaler
}

// marshalsItself is true of a struct whose fields mean nothing to another process or release, such as the monotonic
// clock in a time.Time. One that embeds such a struct has its methods too, but they would leave its other fields out.
func marshalsItself(typ reflect.Type) bool {
	if typ.Kind() != reflect.Struct {
		return false
	}
	for field := range typ.Fields() {
		if field.IsExported() || field.Anonymous {
			return false
		}
	}
	_, marshals := reflect.Zero(reflect.PointerTo(typ)).Interface().(marshaler)
	return marshals
}

// marshaled writes 0 for the zero value, and else 1 more than the length, and the bytes.
func (e *encoder) marshaled(n *node, at unsafe.Pointer) {
	value := reflect.NewAt(n.typ, at)
	if value.Elem().IsZero() {
		e.count(n, 0)
		return
	}
	data, err := value.Interface().(marshaler).MarshalBinary()
	if err != nil && e.err == nil {
		e.err = fmt.Errorf("field %s: %w", n.path, err)
	}
	e.count(n, 1+len(data))
	e.Bytes = append(e.Bytes, data...)
}

func (d *decoder) marshaled(n *node, at unsafe.Pointer) {
	value := reflect.NewAt(n.typ, at)
	value.Elem().SetZero()
	length := d.Uvarint()
	if length == 0 {
		return
	}
	data := d.Take(length - 1)
	if d.Err != nil {
		return
	}
	if err := value.Interface().(marshaler).UnmarshalBinary(data); err != nil {
		d.Fail(fmt.Sprintf("field %s: %v", n.path, err))
	}
}
