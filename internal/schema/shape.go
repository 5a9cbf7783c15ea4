package schema

import (
	"encoding/binary"
	"fmt"
	"reflect"
	"strings"
)

// A shape is the compiled plan of a type whose size may vary.
type shape struct {
	typ       reflect.Type
	size      uintptr
	kind      reflect.Kind // Invalid for an entity reference
	field     Field        // of a scalar
	key, elem *shape
	// steps are a struct's fields, and for anything else the shape itself.
	steps []step
	// least and most bound the encoded size in bytes. most is unbounded unless the size is fixed by the type.
	least, most int
	// raw is set for a slice or array whose memory is its encoding.
	raw bool
}

const (
	unbounded = -1
	// refMax is the most bytes in a reference. Its blank takes one.
	refMax    = binary.MaxVarintLen32
	varintMax = binary.MaxVarintLen64
)

// quaternionKind borrows a kind that cannot be sent.
const quaternionKind = reflect.Complex128

type shapeCompiler struct {
	structs map[shapeKey]*shape // lets a type contain itself
	layout  strings.Builder
}

type shapeKey struct {
	typ    reflect.Type
	limits tag
}

func (c *shapeCompiler) compile(path string, typ reflect.Type, limits tag) (s *shape, err error) {
	if known := c.structs[shapeKey{typ, limits}]; known != nil {
		fmt.Fprint(&c.layout, path, "=", nameOf(typ))
		return known, nil
	}
	s = &shape{typ: typ, size: typ.Size(), kind: typ.Kind(), least: 1, most: unbounded}
	s.steps = []step{{op: opFor(typ, limits), shape: s}}
	fmt.Fprint(&c.layout, path, ":", s.kind, ";")
	quaternion, err := newQuaternion(path, typ, 0, limits)
	if err != nil {
		return nil, err
	}
	if quaternion != nil {
		s.kind, s.field, s.least, s.most = quaternionKind, quaternion.parts[0], 3, 3*varintMax
		c.layout.WriteString(s.field.layout())
		return s, nil
	}
	if isScalar(s.kind) {
		s.field, err = newField(path, typ, limits)
		if s.most = varintMax; s.kind == reflect.Int16 && !limits.ranged {
			s.field.Width, s.field.Lowest = 0, 0 // so that numbers near 0 take one byte
		}
		if size := s.field.fixedBytes(); size > 0 {
			s.least, s.most = size, size
		}
		c.layout.WriteString(s.field.layout())
		return s, err
	}
	c.structs[shapeKey{typ, limits}] = s
	switch s.kind {
	case reflect.String:
	case reflect.Struct:
		err = c.compileStruct(path, s, limits)
	case reflect.Array, reflect.Slice, reflect.Pointer, reflect.Map:
		err = c.compileContainer(path, s, limits)
	default:
		err = unsendable(path, typ)
	}
	return s, err
}

func (c *shapeCompiler) compileStruct(path string, s *shape, limits tag) error {
	if s.typ == entityType {
		s.kind, s.least, s.most = reflect.Invalid, 1, refMax
		return nil
	}
	list, err := members(path, s.typ, limits)
	if err != nil {
		return err
	}
	flat := shape{}
	for _, m := range list {
		inner, err := c.compile(m.path, m.Type, m.limits)
		if err != nil {
			return err
		}
		flat.addField(m.Offset, inner)
	}
	s.steps, s.least, s.most = flat.steps, flat.least, flat.most
	return nil
}

func (c *shapeCompiler) compileContainer(path string, s *shape, limits tag) (err error) {
	if s.elem, err = c.compile(path+"[]", s.typ.Elem(), limits); err != nil {
		return err
	}
	s.raw = s.elem.kind == reflect.Uint8 && !limits.ranged
	switch s.kind {
	case reflect.Array:
		fmt.Fprint(&c.layout, s.typ.Len())
		if s.least = s.typ.Len() * s.elem.least; s.elem.most != unbounded {
			s.most = s.typ.Len() * s.elem.most
		}
	case reflect.Slice:
		if s.elem.least == 0 {
			return fmt.Errorf("the elements of field %s hold nothing to send: use a count", path)
		}
	case reflect.Map:
		_, identity := findField(path, s.typ.Key(), func(t reflect.Type) bool { return t == entityType || t.Kind() == reflect.Pointer })
		if s.key, err = c.compile(path+"[key]", s.typ.Key(), tag{}); err == nil && (identity != nil || s.key.least == 0) {
			return fmt.Errorf("field %s: a map's key must hold data, and no pointer or entity, since hidden ones would all "+
				"read as the same empty key: use a slice", path)
		}
	default:
	}
	return err
}
