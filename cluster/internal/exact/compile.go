// Package exact turns Go values into bytes and back with nothing rounded, as state must pass between workers.
// Numbers keep their width and are little-endian, lengths are varints, and an entity is its 8-byte id in the cluster.
package exact

import (
	"encoding/binary"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/sightline/sightline/ecs"
)

// Codec is compiled once for a type.
type Codec struct {
	// Layout differs between two types unless each can read the other's bytes.
	Layout string
	// HasRefs is set if values may name entities, and Trimmed if some field was left out.
	HasRefs, Trimmed bool
	root             *plan
	// flat is the size of a type whose bytes are its memory, which needs no plan.
	flat uintptr
}

// A plan is a type laid out flat.
type plan struct {
	typ   reflect.Type
	steps []step
	least int // the fewest bytes that a value takes
}

type step struct {
	kind         reflect.Kind // Uint8 for a run of plain bytes, and Struct for an entity
	offset, size uintptr
	typ          reflect.Type
	path         string
	key, elem    *plan
}

// CheckMachine refuses one that keeps numbers in another order than the bytes do.
func CheckMachine() error {
	if binary.NativeEndian.Uint16([]byte{1, 0}) != 1 {
		return errors.New("a cluster needs little-endian machines")
	}
	return nil
}

// Compile takes every field, exported or not. With trim it leaves out those tagged `sightline:"-"`.
func Compile(typ reflect.Type, trim bool) *Codec {
	c := compiler{Codec: &Codec{}, trim: trim, plans: map[reflect.Type]*plan{}}
	c.root = c.plan(typ.Name(), typ)
	if c.Layout = c.layout.String(); c.root.isRun() {
		c.flat = typ.Size()
	}
	return c.Codec
}

type compiler struct {
	*Codec
	trim   bool
	plans  map[reflect.Type]*plan // lets a type contain itself
	layout strings.Builder
}

func (c *compiler) plan(path string, typ reflect.Type) *plan {
	if c.plans[typ] == nil {
		c.plans[typ] = &plan{typ: typ}
		c.add(c.plans[typ], path, typ, 0)
	} else {
		fmt.Fprint(&c.layout, path, "=", typ.Name(), ";")
	}
	return c.plans[typ]
}

func (c *compiler) add(p *plan, path string, typ reflect.Type, offset uintptr) {
	s := step{kind: typ.Kind(), offset: offset, size: typ.Size(), typ: typ, path: path}
	switch {
	case typ == reflect.TypeFor[ecs.Entity]():
		c.HasRefs = true
	case s.kind == reflect.Struct:
		c.addFields(p, path, typ, offset)
		return
	case s.kind == reflect.Array:
		for i := range uintptr(typ.Len()) {
			c.add(p, path+"[]", typ.Elem(), offset+i*typ.Elem().Size())
		}
		return
	case s.kind <= reflect.Complex128:
		s.kind = reflect.Uint8
	case s.kind == reflect.Map:
		s.key = c.plan(path+"[key]", typ.Key())
		fallthrough
	case s.kind == reflect.Slice, s.kind == reflect.Pointer:
		s.elem = c.plan(path+"[]", typ.Elem())
	}
	fmt.Fprint(&c.layout, path, ":", typ.Kind(), ";")
	p.append(s)
}

func (c *compiler) addFields(p *plan, path string, typ reflect.Type, offset uintptr) {
	for field := range typ.Fields() {
		if c.trim && field.Tag.Get("sightline") == "-" {
			c.Trimmed = true
		} else if field.Name != "_" {
			c.add(p, path+"."+field.Name, field.Type, offset+field.Offset)
		}
	}
}

func (p *plan) append(s step) {
	switch s.kind {
	case reflect.Uint8, reflect.Struct:
		p.least += int(s.size)
	case reflect.String, reflect.Slice, reflect.Pointer, reflect.Map:
		p.least++
	default:
	}
	if last := len(p.steps) - 1; last >= 0 && s.kind == reflect.Uint8 && p.steps[last].isRunTo(s.offset) {
		p.steps[last].size += s.size
	} else {
		p.steps = append(p.steps, s)
	}
}

func (s *step) isRunTo(offset uintptr) bool {
	return s.kind == reflect.Uint8 && s.offset+s.size == offset
}

// isRun reports that a slice of this type is one run of bytes.
func (p *plan) isRun() bool {
	return len(p.steps) == 1 && p.steps[0].offset == 0 && p.steps[0].isRunTo(p.typ.Size())
}
