package codec

import (
	"cmp"
	"encoding/binary"
	"reflect"
)

// A program is how a node is written and read.
type program struct {
	// steps are a struct's fields, laid out flat, and for anything else the node itself.
	steps []step
	// least and most bound the encoded size in bytes. most is unbounded unless the size is fixed by the type.
	least, most int
	// raw is set if the value's memory is its encoding.
	raw bool
}

const (
	unbounded = -1
	// refMax is the most bytes in a reference. Its blank takes one.
	refMax    = binary.MaxVarintLen32
	varintMax = binary.MaxVarintLen64
)

// A step is one field. The loops in rows.go handle the common kinds themselves, which makes a long slice cheap.
type step struct {
	op op
	// length is the bytes of a copyOp, which may span several fields.
	length uint32
	offset uintptr
	// after is the least bytes that the steps after this one take.
	after int
	*node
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
	otherOp // goes by its node
	copyOp  // only in an Exact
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

func (n *node) op(exact bool) op {
	switch kind := n.typ.Kind(); {
	case exact && n.raw:
		return copyOp
	case n.tag.numberTag != numberTag{} || n.maxLength > 0:
		return otherOp
	case kind == reflect.Uint && n.size == 8:
		return uint64Op
	case kind == reflect.Int && n.size == 8:
		return int64Op
	}
	return cmp.Or(ops[n.typ.Kind()], otherOp)
}

func (n *node) compileAll(exact bool) {
	for _, each := range n.reachable() {
		each.compile(exact)
	}
}

// compile descends only into what a value holds in its own memory, where there is no cycle.
func (n *node) compile(exact bool) {
	if n.steps != nil {
		return
	}
	switch {
	case n.local:
		n.least = int(n.size)
	case n.kind == structKind:
		n.steps = []step{}
		for _, m := range n.members {
			m.compile(exact)
			n.addMember(m)
		}
		n.raw = len(n.steps) == 1 && n.steps[0].op == copyOp && uintptr(n.steps[0].length) == n.size
		return
	case n.kind == arrayKind:
		n.elem.compile(exact)
		n.least, n.most, n.raw = n.typ.Len()*n.elem.least, max(n.typ.Len()*n.elem.most, unbounded), n.elem.raw && n.size > 0
	case exact && (n.kind == numberKind || n.kind == entityKind):
		n.least, n.raw = int(n.size), n.kind == numberKind
	case n.kind == numberKind:
		n.compileNumber()
	case n.kind == quaternionKind:
		n.least, n.most = 3, 3*varintMax
	case n.kind == entityKind:
		n.least, n.most = 1, refMax
	case n.kind != opaqueKind:
		n.least, n.most = 1, unbounded
	}
	n.steps = []step{{op: n.op(exact), node: n}}
	if n.steps[0].op == copyOp {
		n.steps[0].length = uint32(n.size)
	}
}

func (n *node) compileNumber() {
	if n.field.Kind == reflect.Int16 && !n.tag.ranged {
		n.field.Width, n.field.Lowest = 0, 0 // so that numbers near 0 take one byte
	}
	n.least, n.most, n.raw = 1, varintMax, n.field.Kind == reflect.Uint8 && !n.tag.ranged
	if size := n.field.fixedBytes(); size > 0 {
		n.least, n.most = size, size
	}
}

// addMember appends the steps of a struct's next field.
func (p *program) addMember(m member) {
	for i := range p.steps {
		p.steps[i].after += m.least
	}
	for _, next := range m.steps {
		next.offset += m.Offset
		if last := len(p.steps) - 1; last >= 0 && p.steps[last].adjoins(next) {
			p.steps[last].length += next.length
		} else {
			p.steps = append(p.steps, next)
		}
	}
	p.least += m.least
	if p.most == unbounded || m.most == unbounded {
		p.most = unbounded
	} else {
		p.most += m.most
	}
}

// adjoins reports whether one copy can do the work of both steps.
func (s *step) adjoins(next step) bool {
	return s.op == copyOp && next.op == copyOp && s.offset+uintptr(s.length) == next.offset
}
